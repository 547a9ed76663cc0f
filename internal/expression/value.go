package expression

import (
	"cmp"
	"slices"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// kind is the type of a value.
type kind uint8

const (
	kindUnknown kind = iota // of a part with an error; it fits everywhere, so that one error gives one message
	kindNil
	kindCell
	kindText
	kindNumber
	kindDate
	kindBool
	kindList
)

func (k kind) String() string {
	return [...]string{"a value", "None", "a cell", "text", "a number", "a date", "a condition", "a list"}[k]
}

// unknownType is that of a column whose formula has an error. It keeps the statements that follow from adding to it.
const unknownType engine.Type = "unknown"

var columnTypes = [kindList + 1]engine.Type{
	kindUnknown: unknownType,
	kindText:    engine.TextType, kindNumber: engine.NumberType, kindDate: engine.DateType, kindBool: engine.BoolType,
}

func kindOfColumn(t engine.Type) kind {
	if t == engine.Untyped {
		return kindCell
	}
	return kind(slices.Index(columnTypes[:], t))
}

// commonKind returns the kind that values of two kinds can both be read as.
func commonKind(a, b kind) (kind, bool) {
	a, b = min(a, b), max(a, b)
	if a == kindUnknown {
		return a, true
	}
	return b, a == b || a == kindNil || a == kindCell && b != kindList
}

// value is a bound part of an expression. The zero value is a part with an error.
type value struct {
	kind   kind
	folded bool      // it is the same in every row
	bare   bool      // it is a column, untouched
	column columnRef // the first one it reads

	// eval gives the kind's own Go type, or strings. A cell, a typed column and a condition that may be empty come
	// as their text; a list comes packed, unless it is written out and so has items instead.
	eval     evaluator
	constant any // a string, Number, Date or bool, if folded
	// source gives the column that each row's text comes from, and with it the notation that reads 1.234 and
	// 01/05/2026. It is nil for text of the script's own making.
	source eval[columnRef]
	// fromCells is [engine.Field.FromCells].
	fromCells bool

	places int // the decimal places that round has left it with

	json *value // the JSON text of a cell or a list that comes out of fromJSON
	item kind   // of a packed list's items, if that is known to be other than text
	// Where JSON text comes from, so that a [predicate] can check a list and find its items' fields in one pass.
	unparsed *value     // the argument of fromJSON
	itemOf   *predicate // whose current item it is

	items []value
	count int     // of the items, with those of the lists among them
	parts []value // what a concatenation joins, so that a + b + c is one pass
	// choices are the two cells of a ?? b. Read as a number or a date, a is also empty if it is dashes or n/a.
	choices *[2]value

	size int             // how many operations it takes
	at   diagnostic.Span // where an error about it points
	name string          // how the script writes it, if that is short
}

// columnRef is a column's position counted from 1, or 0 for none. As the column that a value reads, -n stands for the
// item of the nth enclosing [predicate].
type columnRef int32

// or returns the first that is a column, or else the outer of two items.
func (c columnRef) or(other columnRef) columnRef {
	switch {
	case c > 0 || other == 0:
		return c
	case c == 0:
		return other
	}
	return max(c, other)
}

func (c columnRef) index() int { return int(c) - 1 }

var noColumn = engine.PlainColumn(nil)

func (c columnRef) in(b *engine.Batch) engine.Column {
	if c <= 0 {
		return noColumn
	}
	return b.Columns[c.index()]
}

func constant[T comparable](k kind, c T) value {
	return value{kind: k, eval: always(c), folded: true, constant: c}
}

func none() value { return constant(kindNil, "") }

// constantText returns the text of a constant, if it has one.
func (v value) constantText() (string, bool) {
	text, ok := v.constant.(string)
	return text, ok && v.kind != kindList
}

func (v value) sourceOrNone() eval[columnRef] {
	if v.source == nil {
		return always(columnRef(0))
	}
	return v.source
}

// nameOr returns the value as the script writes it, for the fix that ends a message.
func (v value) nameOr(standIn string) string { return cmp.Or(v.name, standIn) }

func (v value) named(name string) value {
	v.name = name
	return v
}

// export returns a folded value in the form of [Constant].
func (v value) export() any {
	switch {
	case v.kind == kindList:
		items := make([]any, len(v.items))
		for i, item := range v.items {
			items[i] = item.export()
		}
		return items
	case v.kind == kindCell:
		return Cell(v.constant.(string))
	case v.kind == kindText:
		return v.constant
	case v.constant == "" || v.constant == scalar.Number{} || v.constant == scalar.Date{}:
		return nil
	case v.kind == kindBool:
		return v.constant == true || v.constant == "true"
	}
	return v.constant
}
