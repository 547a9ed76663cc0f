package expression

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/syntax"
)

// Aggregates describes the functions that give one value for a group of rows. They have no example of their own.
func Aggregates() []FunctionDoc {
	doc := func(name, arguments, summary string) FunctionDoc {
		return FunctionDoc{Name: name, Usage: name + arguments, Family: "Aggregates", Summary: summary}
	}
	return []FunctionDoc{
		doc("sum", "(x)", "The exact total of a group's numbers."),
		doc("count", "(x?)", "How many of a group's values are not empty; `count()` is the number of its rows."),
		doc("avg", "(x)", "The mean of a group's numbers, to 12 places."),
		doc("min", "(x)", "A group's lowest value, in natural order. Within a row, use `least`."),
		doc("max", "(x)", "A group's highest value, in natural order. Within a row, use `greatest`."),
		doc("median", "(x)", "The middle one of a group's numbers, or the mean of the middle two."),
		doc("first", "(x)", "A group's first value that is not empty."),
		doc("last", "(x)", "A group's last value that is not empty."),
		doc("count_distinct", "(x)", "How many different values a group has, not counting the empty one."),
		doc("list", "(x, separator?)", "A group's values as one text, by default with a comma and a space between them."),
	}
}

var aggregateNames = sync.OnceValue(func() (names []string) {
	for _, f := range append(Aggregates(), WindowFunctions()...) {
		names = append(names, f.Name)
	}
	return names
})

// Aggregate is a call such as sum({Spend}), which the caller works out for each group.
type Aggregate struct {
	Function string
	// Argument is bound to the rows of the group. It is nil for count() and the ranks.
	Argument *Program
	// Separator goes between the items of list.
	Separator string
	// Distance is how far lag or lead goes.
	Distance Distance
}

// Columns returns the columns that the argument reads.
func (a Aggregate) Columns() []int {
	if a.Argument == nil {
		return nil
	}
	return a.Argument.Columns()
}

// Field describes the call's result as a column of a name.
func (a Aggregate) Field(name string) engine.Field {
	switch a.Function {
	case "min", "max", "first", "last", "lag", "lead":
		return engine.Field{Name: name, Type: a.Argument.Type(), FromCells: a.Argument.Field(name).FromCells}
	case "list":
		return engine.Field{Name: name, Type: engine.TextType}
	}
	return engine.Field{Name: name, Type: engine.NumberType}
}

// Grouping binds expressions that give one value for each group of some rows.
type Grouping struct {
	// Calls are the aggregates in the expressions so far.
	Calls []Aggregate

	rows, keys engine.Header
	groups     engine.Header // the keys, and then a column for each call
	scope      *Scope
}

// NewGrouping returns a grouping of rows by some of their columns.
func NewGrouping(rows, keys engine.Header, scope *Scope) *Grouping {
	return &Grouping{rows: rows, keys: keys, groups: slices.Clone(keys), scope: scope}
}

// Bind is [Expression.Bind] for batches whose columns are the keys, and then one for each of the calls.
func (g *Grouping) Bind(e *Expression) (*Program, error) {
	b := newBinder(e.root, g.groups, g.scope)
	b.column = func(name string, at diagnostic.Span) value { return g.key(b, name, at) }
	b.aggregate = func(n *syntax.Node) value { return g.call(b, n) }
	return b.program(b.bind(e.root)), b.errors.Err()
}

func (g *Grouping) key(b *binder, name string, at diagnostic.Span) value {
	position, err := g.rows.Find(name)
	if err != nil {
		return b.errorf(at, "%v", err)
	}
	if key := g.keys.Exact(g.rows[position].Name); key >= 0 {
		return b.columnAt(key)
	}
	return b.errorf(at, "{%s} has many values in a group; write sum({%[1]s}) or first({%[1]s}), or group by it", name)
}

func (g *Grouping) call(b *binder, n *syntax.Node) value {
	if (Aggregate{Function: n.Text}).IsWindowFunction() {
		return b.refuseAggregate(n)
	}
	call, v := b.callColumn(n, g.rows, &g.groups)
	if call.Function != "" {
		g.Calls = append(g.Calls, call)
	}
	return v
}

// callColumn binds a call's argument to some rows, and adds a column for its result to the binder's header. After an
// error it returns zero values.
func (b *binder) callColumn(n *syntax.Node, rows engine.Header, header *engine.Header) (Aggregate, value) {
	inner := newBinder(n, rows, &b.scope)
	call, name := inner.aggregateCall(n)
	if len(inner.errors) > 0 {
		b.errors = append(b.errors, inner.errors...)
		return Aggregate{}, value{}
	}
	*header = append(*header, call.Field(name))
	b.header = *header
	v := b.columnAt(len(b.header) - 1)
	v.name = name
	return call, v
}

// aggregateCall also returns how messages name the call.
func (b *binder) aggregateCall(n *syntax.Node) (call Aggregate, name string) {
	b.aggregate = func(inner *syntax.Node) value {
		if len(inner.Args) > 1 {
			return b.refuseAggregate(inner)
		}
		return b.errorf(inner.At, "%s cannot be used inside %s; aggregate in two steps", inner.Text, n.Text)
	}
	call.Function = n.Text
	args := b.bindAll(n.Args)
	switch {
	case call.IsWindowFunction():
		return b.windowCall(n, args), n.Text + "(...)"
	case n.Text == "count" && len(args) == 0:
		return call, "count()"
	case len(args) > 0 && b.refuseQuotedName(n.Args[0]):
		return call, ""
	case n.Text == "list" && len(args) == 1:
		call.Separator = ", "
	case n.Text == "list" && len(args) == 2:
		var ok bool
		if call.Separator, ok = args[1].constantText(); !ok {
			b.errorf(args[1].at, `the separator must be the same for every row; write list({Name}, "; ")`)
		}
	case len(args) != 1:
		b.refuseAggregate(n)
		return call, ""
	}
	arg := args[0]
	if n.Text == "sum" || n.Text == "avg" || n.Text == "median" {
		arg = b.asOperand(arg)
	}
	if n.Text == "count" && arg.kind == kindBool && !arg.bare {
		b.errorf(arg.at, "count would count false as well as true; write sum(int(condition))")
	}
	call.Argument = b.program(arg)
	return call, n.Text + "(" + args[0].nameOr("...") + ")"
}

// refuseAggregate answers an aggregate call that is out of place, or is meant as Python's function of that name.
func (b *binder) refuseAggregate(n *syntax.Node) value {
	if (Aggregate{Function: n.Text}).IsWindowFunction() {
		return b.errorf(n.At, "%s looks at a row's neighbours, and only in window; "+
			`write window(order = "Column", {New} = %s)`, n.Text, n.Span().Text())
	}
	instead, ok := map[string]string{
		"min": "least(a, b)", "max": "greatest(a, b)", "sum": "num(a) + b", "first": "list[0]", "last": "list[-1]",
		"count": "len(list)", "list": "[a, b]",
	}[n.Text]
	if !ok {
		instead = "the arithmetic out"
	}
	return b.errorf(n.At, "%s takes one value from each row of a group, and only in aggregate, pivot and window; "+
		"within a row, write %s", n.Text, instead)
}
