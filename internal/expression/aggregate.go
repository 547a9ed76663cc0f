package expression

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/syntax"
)

// aggregateFunctions are those that give one value for a group of rows.
var aggregateFunctions = []function{
	{usage: "sum(x)", summary: "The exact total of a group's numbers."},
	{usage: "count(x?)", summary: "How many of a group's values are not empty; `count()` is the number of its rows."},
	{usage: "avg(x)", summary: "The mean of a group's numbers, to 12 places."},
	{usage: "min(x)", summary: "A group's lowest value, in natural order. Within a row, use `least`."},
	{usage: "max(x)", summary: "A group's highest value, in natural order. Within a row, use `greatest`."},
	{usage: "median(x)", summary: "The middle one of a group's numbers, or the mean of the middle two."},
	{usage: "first(x)", summary: "A group's first value that is not empty."},
	{usage: "last(x)", summary: "A group's last value that is not empty."},
	{usage: "count_distinct(x)", summary: "How many different values a group has, not counting the empty one."},
	{usage: "list(x, separator?)", summary: "A group's values as one text, by default with a comma and a space between them."},
}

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

// calls gathers the aggregates and window functions of some formulas, which then read each call's result as a column.
type calls struct {
	// Calls are those in the formulas so far.
	Calls []Aggregate

	rows  engine.Header // what their arguments read
	all   engine.Header // what the formulas run on
	scope *Scope
}

// Grouping binds expressions that give one value for each group of some rows.
type Grouping struct {
	calls
	keys engine.Header
}

// NewGrouping returns a grouping of rows by some of their columns.
func NewGrouping(rows, keys engine.Header, scope *Scope) *Grouping {
	return &Grouping{calls{rows: rows, all: slices.Clone(keys), scope: scope}, keys}
}

// Bind is [Bind] for batches whose columns are the keys, and then one for each of the calls.
func (g *Grouping) Bind(root *syntax.Node) (*Program, error) {
	b := newBinder(root, g.all, g.scope)
	b.column = func(name string, at diagnostic.Span) value { return g.key(b, name, at) }
	b.aggregate = func(n *syntax.Node) value {
		if functionNamed(n.Text).family == WindowFunctions {
			return b.refuseAggregate(n)
		}
		return g.add(b, n)
	}
	return b.program(b.bind(root)), b.errors.Err()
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

// add binds a call's argument to the rows, and returns the new column of its result.
func (c *calls) add(b *binder, n *syntax.Node) value {
	inner := newBinder(n, c.rows, c.scope)
	call, name := inner.aggregateCall(n)
	if b.errors = append(b.errors, inner.errors...); len(inner.errors) > 0 {
		return value{}
	}
	c.Calls, c.all = append(c.Calls, call), append(c.all, call.Field(name))
	b.header = c.all
	return b.columnAt(len(c.all) - 1).named(name)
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
	if functionNamed(n.Text).family == WindowFunctions {
		return b.errorf(n.At, "%s looks at a row's neighbours, and only in window; "+
			`write window(order = "Column", {New} = %s)`, n.Text, n.Span().Text())
	}
	instead := map[string]string{
		"min": "least(a, b)", "max": "greatest(a, b)", "sum": "num(a) + b", "first": "list[0]", "last": "list[-1]",
		"count": "len(list)", "list": "[a, b]",
	}[n.Text]
	return b.errorf(n.At, "%s takes one value from each row of a group, and only in aggregate, pivot and window; "+
		"within a row, write %s", n.Text, cmp.Or(instead, "the arithmetic out"))
}
