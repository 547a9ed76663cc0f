package expression

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

// binder turns a tree into values, from the leaves up. Each node gets a type and a function that works it out for a
// batch; one that reads no column is worked out at once. A node with an error gets the zero value, which fits every use,
// so that binding goes on and reports each error once.
type binder struct {
	root   *syntax.Node
	header engine.Header
	scope  *Scope
	// column and aggregate bind a column's name and an aggregate call, which depend on where the expression stands.
	column    func(name string, at diagnostic.Span) value
	aggregate func(*syntax.Node) value

	read       []int
	variables  []variable
	predicates int                    // how many enclose the current node
	bound      map[*syntax.Node]value // of the shared nodes, and of those that are bound ahead
	forgiving  bool                   // a constant that fails is left to the run, which may never need it
	scratch    engine.Arena
	errors     diagnostic.List
}

type variable struct {
	name string
	// in is the text that sees it: a definition and its caller do not see each other's.
	in    *diagnostic.Source
	value value
}

func newBinder(root *syntax.Node, header engine.Header, scope *Scope) *binder {
	b := &binder{root: root, header: header, scope: scope, bound: map[*syntax.Node]value{}}
	b.column, b.aggregate = b.findColumn, b.refuseAggregate
	return b
}

func (b *binder) errorf(at diagnostic.Span, format string, args ...any) value {
	// A value that the binder made up, such as a default, has no place of its own.
	b.errors = append(b.errors, diagnostic.Errorf(cmp.Or(at, b.root.Span()), format, args...))
	return value{}
}

// forgive makes the binder forgiving, if wanted, until the result is called.
func (b *binder) forgive(wanted bool) (restore func()) {
	before := b.forgiving
	b.forgiving = before || wanted
	return func() { b.forgiving = before }
}

func (b *binder) bind(n *syntax.Node) value {
	if v, ok := b.bound[n]; ok {
		return v
	}
	if n.Kind == syntax.Broken || len(b.errors) > diagnostic.Max {
		return value{}
	}
	v := b.fold(b.bindNode(n))
	v.at = n.At
	if n.Shared {
		b.bound[n] = v
	}
	return v
}

func (b *binder) bindAll(nodes []*syntax.Node) []value {
	values := make([]value, len(nodes))
	for i, n := range nodes {
		values[i] = none()
		if n != nil {
			values[i] = b.bind(n)
		}
	}
	return values
}

func (b *binder) bindNode(n *syntax.Node) value {
	switch n.Kind {
	case syntax.Number:
		return b.numberLiteral(n)
	case syntax.Text:
		return constant(kindText, n.Text).named(phrase.Quote(n.Text))
	case syntax.Column:
		return b.column(n.Text, n.At)
	case syntax.Name:
		return b.name(n)
	case syntax.Field:
		return b.field(n)
	case syntax.List:
		return b.listOf(n.At, b.bindAll(n.Args))
	case syntax.Operator:
		return b.operator(n)
	case syntax.Choice:
		return b.choice(n)
	case syntax.Index:
		return b.index(n)
	case syntax.Slice:
		return b.slice(n)
	case syntax.Let:
		return b.let(n)
	case syntax.Method:
		return b.method(n)
	}
	return b.call(n)
}

func (b *binder) numberLiteral(n *syntax.Node) value {
	number, _, err := scalar.ParseNumber(n.Text, scalar.Point)
	if err != nil {
		return b.errorf(n.At, "%s cannot be used as a number; write one of at most 1,000 digits", phrase.Quote(n.Text))
	}
	return constant(kindNumber, number).named(n.Text)
}

func (b *binder) operator(n *syntax.Node) value {
	switch n.Text {
	case "and", "or":
		return b.logic(n)
	case "??":
		b.allowUnset(n.Args)
		return b.coalesce(b.bind(n.Args[0]), b.bind(n.Args[1]))
	case "in":
		return b.membership(n)
	}
	operands := b.bindAll(n.Args)
	switch n.Text {
	case "not":
		return b.not(b.asCondition(operands[0]))
	case "==":
		return b.equal(n.At, operands[0], operands[1])
	case "!=":
		return b.not(b.equal(n.At, operands[0], operands[1]))
	case "<", "<=", ">", ">=":
		return b.order(n.At, orderings[n.Text], operands[0], operands[1])
	case "contains", "startsWith", "endsWith", "matches":
		return b.apply(n, functionNamed(n.Text), operands)
	case "..":
		return b.errorf(n.At, "a range can only follow `in`, as in {Hour} in 9..17")
	}
	if len(operands) == 1 {
		operands = []value{constant(kindNumber, whole(0)), b.asOperand(operands[0])}
	}
	return b.arithmetic(n, operands[0], operands[1])
}

func (b *binder) findColumn(name string, at diagnostic.Span) value {
	position, err := b.scope.Columns.Find(b.header, name)
	switch {
	case err == nil:
		return b.columnAt(position)
	case strings.HasPrefix(name, `"`), strings.HasPrefix(name, "'"):
		return b.errorf(at, "braces hold a column's name without quotes, as in {Cost}; "+
			"for a set write a list, and for a dictionary use the map instruction")
	}
	return b.errorf(at, "%v", err)
}

func (b *binder) columnAt(position int) value {
	b.read = append(b.read, position)
	field, column := b.header[position], columnRef(position+1)
	if field.Type == unknownType {
		return value{}
	}
	v := value{kind: kindOfColumn(field.Type), column: column, bare: true, size: 1}
	v.eval = eval[string](func(f *frame) []string { return f.only(column).Texts(0) })
	v.name = "{" + field.Name + "}"
	if strings.ContainsAny(field.Name, "}\n") {
		v.name = fmt.Sprintf("col(%q)", field.Name)
	}
	if v.kind == kindCell || v.kind == kindText {
		v.source, v.fromCells = always(v.column), field.HasNotation()
	}
	return v
}

// derive returns the value that e works out from args.
func (b *binder) derive(k kind, e evaluator, args ...value) value {
	v := value{kind: k, eval: e, size: 1, at: args[0].at}
	for _, arg := range args {
		if arg.kind == kindUnknown {
			return value{}
		}
		v.column, v.size = v.column.or(arg.column), v.size+arg.size
	}
	if v.size > syntax.MaxOperations {
		return b.errorf(v.at, "%v", syntax.ErrTooLarge)
	}
	return b.fold(v)
}

// fold works a value out now, if it reads no column.
func (b *binder) fold(v value) value {
	if v.folded || v.column != 0 || v.eval == nil {
		return b.foldItems(v)
	}
	defer b.scratch.Reset()
	f := newFrame(engine.NewBatch(&b.scratch, 1), nil, b.scope.Zone)
	c := v.eval.first(f)
	if f.failure.err != nil {
		if b.forgiving {
			return v
		}
		return b.errorf(v.at, "%v", f.failure.err)
	}
	if text, ok := c.(string); ok {
		c = strings.Clone(text)
	}
	if v.kind == kindList {
		return textList(slices.Collect(list(c.(string)).all))
	}
	return value{kind: v.kind, eval: v.eval.constant(c), folded: true, constant: c, at: v.at, name: v.name}
}

// foldItems folds the items that were forgiven, once their list turns out to be needed.
func (b *binder) foldItems(v value) value {
	if b.forgiving || v.items == nil || v.size == 0 {
		return v
	}
	items := make([]value, len(v.items))
	for i, item := range v.items {
		items[i] = b.fold(item)
	}
	v.items = items
	return v
}
