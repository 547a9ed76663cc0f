package expression

import (
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/syntax"
)

// Cell is a constant without a type, such as a parameter. Like a cell, it is read as its use asks.
type Cell string

// Expression is a parsed expression. It may be bound any number of times. The errors of binding are a
// [diagnostic.List]; an error in the data is a [*engine.DataError].
type Expression struct{ Root *syntax.Node }

// New returns the expression of a node. One that is [syntax.Broken] binds without an error, so that the rest of a script
// can be checked.
func New(root *syntax.Node) *Expression { return &Expression{root} }

// ColumnName returns the name if the expression is just {Name} or col("Name").
func (e *Expression) ColumnName() (string, bool) {
	n := e.Root
	if n.Kind == syntax.Call && n.Text == "col" && len(n.Args) == 1 && n.Args[0].Kind == syntax.Text {
		return n.Args[0].Text, true
	}
	if n.Kind == syntax.Column {
		return n.Text, true
	}
	return "", false
}

// Constant works out an expression that names no column. The result is nil, a bool, a string, a [Cell], a
// [scalar.Number], a [scalar.Date], or a []any of these.
func (e *Expression) Constant(scope *Scope) (any, error) {
	b := newBinder(e.Root, nil, scope)
	b.column = func(name string, at diagnostic.Span) value {
		return b.errorf(at, "this value is worked out once, so it cannot read a cell; to name the column, write %q", name)
	}
	v := b.bind(e.Root)
	if err := b.errors.Err(); err != nil {
		return nil, err
	}
	if v.kind == kindUnknown {
		return nil, diagnostic.List{} // under AnyParam there may be no value, and yet nothing to report
	}
	return v.export(), nil
}

// Check reports the errors that can be found while the table's columns are not known.
func (e *Expression) Check(scope *Scope) error {
	b := newBinder(e.Root, nil, scope)
	b.column = func(string, diagnostic.Span) value { return value{} }
	b.aggregate = func(n *syntax.Node) value {
		b.bindAll(n.Args)
		return value{}
	}
	b.bind(e.Root)
	return b.errors.Err()
}

// Bind checks the expression against a table's columns. Even with an error it returns a program, whose type fits
// every use, so that the rest of a script can be checked.
func (e *Expression) Bind(header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(e.Root, header, scope)
	return b.program(b.bind(e.Root)), b.errors.Err()
}

// BindCondition is [Expression.Bind] for [Program.Holds].
func (e *Expression) BindCondition(header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(e.Root, header, scope)
	if b.testsQuotedName(e.Root) {
		return b.program(value{}), b.errors.Err()
	}
	return b.program(b.asCondition(b.bind(e.Root))), b.errors.Err()
}

// BindNumber is [Expression.Bind] for [Program.Numbers].
func (e *Expression) BindNumber(header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(e.Root, header, scope)
	return b.program(b.asOperand(b.bind(e.Root))), b.errors.Err()
}
