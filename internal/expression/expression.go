package expression

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression/internal/parse"
)

// Error is a fault in an expression: a Message, and a byte Offset into the source. Several come joined by
// [errors.Join]. A fault in the data is a [*engine.DataError] instead.
type Error = parse.Error

// Cell is a constant without a type, such as a parameter. Like a cell, it is read as its use asks.
type Cell string

// Expression is a parsed expression. It may be bound any number of times.
type Expression struct{ root *parse.Node }

// Parse reads an expression, which may hold line breaks and # comments. With an error it returns a stand-in that
// binds without a fault, so that the rest of a script can be checked.
func Parse(source string) (*Expression, error) {
	root, err := parse.Parse(source)
	if err != nil {
		return &Expression{&parse.Node{Kind: parse.Broken}}, err
	}
	return &Expression{root}, nil
}

// ColumnName returns the name if the expression is just {Name} or col("Name").
func (e *Expression) ColumnName() (string, bool) {
	n := e.root
	if n.Kind == parse.Call && n.Text == "col" && len(n.Args) == 1 && n.Args[0].Kind == parse.Text {
		return n.Args[0].Text, true
	}
	if n.Kind == parse.Column {
		return n.Text, true
	}
	return "", false
}

// Items returns the elements of a list that is written out, and whether the expression is one.
func (e *Expression) Items() ([]Expression, bool) {
	if e.root.Kind != parse.List {
		return nil, false
	}
	items := make([]Expression, len(e.root.Args))
	for i, n := range e.root.Args {
		items[i].root = n
	}
	return items, true
}

// Offset returns where the expression starts in the source.
func (e *Expression) Offset() int {
	at := e.root.At
	for n := e.root; len(n.Args) > 0; n = n.Args[0] {
		at = min(at, n.Args[0].At)
	}
	return at
}

// Constant works out an expression that names no column. The result is nil, a bool, a string, a [Cell], a
// [scalar.Number], a [scalar.Date], or a []any of these.
func (e *Expression) Constant(scope *Scope) (any, error) {
	b := newBinder(nil, scope)
	b.column = func(name string, at int) value {
		return b.errorf(at, "this value is worked out once, so it cannot read a cell; to name the column, write %q", name)
	}
	v := b.bind(e.root)
	if err := b.err(); err != nil {
		return nil, err
	}
	return v.export(), nil
}

// Check reports the faults that can be found while the table's columns are not known.
func (e *Expression) Check(scope *Scope) error {
	b := newBinder(nil, scope)
	b.column = func(string, int) value { return value{} }
	b.aggregate = func(n *parse.Node) value {
		b.bindAll(n.Args)
		return value{}
	}
	b.bind(e.root)
	return b.err()
}

// Bind checks the expression against a table's columns. Even with an error it returns a program, whose type fits
// every use, so that the rest of a script can be checked.
func (e *Expression) Bind(header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(header, scope)
	return b.program(b.bind(e.root)), b.err()
}

// BindCondition is [Expression.Bind] for [Program.Holds].
func (e *Expression) BindCondition(header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(header, scope)
	if b.testsQuotedName(e.root) {
		return b.program(value{}), b.err()
	}
	return b.program(b.asCondition(b.bind(e.root))), b.err()
}

// BindNumber is [Expression.Bind] for [Program.Numbers].
func (e *Expression) BindNumber(header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(header, scope)
	return b.program(b.asOperand(b.bind(e.root))), b.err()
}
