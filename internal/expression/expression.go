package expression

import (
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/syntax"
)

// Cell is a constant without a type, such as a parameter. Like a cell, it is read as its use asks.
type Cell string

// Constant works out an expression that names no column. The result is nil, a bool, a string, a [Cell], a
// [scalar.Number], a [scalar.Date], or a []any of these.
func Constant(root *syntax.Node, scope *Scope) (any, error) {
	b := newBinder(root, nil, scope)
	b.column = func(name string, at diagnostic.Span) value {
		return b.errorf(at, "this value is worked out once, so it cannot read a cell; to name the column, write %q", name)
	}
	v := b.bind(root)
	if err := b.errors.Err(); err != nil {
		return nil, err
	}
	if v.kind == kindUnknown {
		return nil, diagnostic.List{} // under AnyParam there may be no value, and yet nothing to report
	}
	return v.export(), nil
}

// Check reports the errors that can be found while the table's columns are not known.
func Check(root *syntax.Node, scope *Scope) error {
	b := newBinder(root, nil, scope)
	b.column = func(string, diagnostic.Span) value { return value{} }
	b.aggregate = func(n *syntax.Node) value {
		b.bindAll(n.Args)
		return value{}
	}
	b.bind(root)
	return b.errors.Err()
}

// Bind checks the expression against a table's columns. Even with an error it returns a program, whose type fits
// every use, so that the rest of a script can be checked. For the same reason a [syntax.Broken] node is no error.
//
// A tree may be bound any number of times. The errors of binding are a [diagnostic.List]; an error in the data is a
// [*engine.DataError].
func Bind(root *syntax.Node, header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(root, header, scope)
	return b.program(b.bind(root)), b.errors.Err()
}

// BindCondition is [Bind] for [Program.Holds].
func BindCondition(root *syntax.Node, header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(root, header, scope)
	if b.testsQuotedName(root) {
		return b.program(value{}), b.errors.Err()
	}
	return b.program(b.asCondition(b.bind(root))), b.errors.Err()
}

// BindNumber is [Bind] for [Program.Numbers].
func BindNumber(root *syntax.Node, header engine.Header, scope *Scope) (*Program, error) {
	b := newBinder(root, header, scope)
	return b.program(b.asOperand(b.bind(root))), b.errors.Err()
}
