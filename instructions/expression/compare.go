package expression

import (
	"cmp"
	"errors"
	"strings"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/expression/internal/parse"
)

// outcomes says whether a comparison holds if its left side is less, the same, or greater.
type outcomes [3]bool

var orderings = map[string]outcomes{
	"<":  {true, false, false},
	"<=": {true, true, false},
	"==": {false, true, false},
	">=": {false, true, true},
	">":  {false, false, true},
}

func (b *binder) compare(n *parse.Node, x, y value) value {
	switch n.Text {
	case "==":
		return b.equal(n.At, x, y)
	case "!=":
		return b.not(b.equal(n.At, x, y))
	}
	return b.order(n.At, orderings[n.Text], x, y)
}

func isEmptyLiteral(v value) bool {
	return v.kind == kindNil && v.folded || v.kind == kindText && v.constant == ""
}

// isDateLiteral reports whether v is text such as "2026-01-31", with or without a time.
func isDateLiteral(v value) bool {
	text, _ := v.constantText()
	if v.kind != kindText || len(text) < len("2026-01-31") || text[4] != '-' || text[7] != '-' {
		return false
	}
	if len(text) == len("2026-01-31") {
		// A day that does not exist is a mistake to report, not text to compare with.
		return strings.Trim(text, "0123456789-") == ""
	}
	_, _, err := table.ParseDate(text, table.UnknownOrder)
	return err == nil
}

// comparedAs returns the kind that a comparison reads its sides as.
func comparedAs(x, y value) (kind, bool) {
	if x.kind > y.kind {
		x, y = y, x
	}
	if x.kind == kindCell && isDateLiteral(y) || x.kind == kindText && x.folded && y.kind == kindDate {
		return kindDate, true
	}
	k, ok := commonKind(x.kind, y.kind)
	return k, ok && k != kindList
}

func (b *binder) incomparable(at int, x, y value) value {
	if x.kind > y.kind {
		x, y = y, x
	}
	fix := "make them alike with str(...)"
	switch {
	case y.kind == kindList:
		fix = "write x in [...] to look for an item"
	case x.kind == kindText && y.kind == kindNumber:
		fix = "write num(" + x.nameOr("text") + "), or str(" + y.nameOr("number") + ")"
	case y.kind == kindDate:
		fix = "write date(" + x.nameOr("...") + ")"
	case y.kind == kindBool:
		fix = "compare with True or False"
	}
	return b.errorf(at, "%s cannot be compared with %s; %s", x.kind, y.kind, fix)
}

func (b *binder) isEmpty(v value) value {
	switch {
	case v.kind == kindUnknown:
		return v
	case v.kind == kindList:
		v = b.asList(v)
		return b.derive(kindBool, evalOf[string](v).isEmpty(), v)
	case gives[bool](v):
		return b.isEmpty(b.asText(v))
	}
	return b.derive(kindBool, v.eval.isEmpty(), v)
}

func (b *binder) equal(at int, x, y value) value {
	k, ok := comparedAs(x, y)
	switch {
	case isEmptyLiteral(y):
		return b.isEmpty(x)
	case isEmptyLiteral(x):
		return b.isEmpty(y)
	case !ok:
		return b.incomparable(at, x, y)
	case k == kindNumber || k == kindDate:
		return b.order(at, orderings["=="], x, y)
	case k == kindCell:
		return b.derive(kindBool, compareCells(x, y, equalCells), x, y)
	}
	x, y = b.as(k, x), b.as(k, y)
	left, right := evalOf[string](x), evalOf[string](y)
	return b.derive(kindBool, eval[bool](func(f *frame) []bool {
		xs, ys := left(f), right(f)
		flags, mx, my := table.MakeDirty[bool](f.batch.Arena, f.len), mask(xs), mask(ys)
		for i := range flags {
			flags[i] = xs[i&mx] == ys[i&my]
		}
		return flags
	}), x, y)
}

func (b *binder) order(at int, wanted outcomes, x, y value) value {
	k, ok := comparedAs(x, y)
	if !ok {
		return b.incomparable(at, x, y)
	}
	x, y = b.as(k, x), b.as(k, y)
	switch k {
	case kindBool:
		return b.errorf(at, "conditions have no order; compare them with == or !=")
	case kindNumber:
		return b.derive(kindBool, ordered(x, y, wanted, table.Number.Cmp), x, y)
	case kindDate:
		return b.derive(kindBool, ordered(x, y, wanted, b.compareDates()), x, y)
	case kindCell:
		return b.derive(kindBool, compareCells(x, y, wanted.ofCells), x, y)
	}
	return b.derive(kindBool, ordered(x, y, wanted, strings.Compare), x, y)
}

func (b *binder) compareDates() func(x, y table.Date) int {
	zone := b.scope.Zone
	return func(x, y table.Date) int { return x.Cmp(y, zone) }
}

func ordered[T comparable](x, y value, wanted outcomes, compare func(x, y T) int) eval[bool] {
	left, right, isEquality := evalOf[T](x), evalOf[T](y), wanted == orderings["=="]
	return func(f *frame) []bool {
		var empty T
		xs, ys := left(f), right(f)
		flags, mx, my := table.MakeDirty[bool](f.batch.Arena, f.len), mask(xs), mask(ys)
		for i := range flags {
			if x, y := xs[i&mx], ys[i&my]; x == empty || y == empty {
				flags[i] = isEquality && x == y
			} else {
				flags[i] = wanted[compare(x, y)+1]
			}
		}
		return flags
	}
}

// side is one of two untyped cells that are compared.
type side struct {
	*work
	text string
}

func compareCells(x, y value, holds func(x, y side) bool) eval[bool] {
	left, right := evalOf[string](x), evalOf[string](y)
	return func(f *frame) []bool {
		xs, ys, wx, wy := left(f), right(f), f.work(&x), f.work(&y)
		flags, mx, my := table.MakeDirty[bool](f.batch.Arena, f.len), mask(xs), mask(ys)
		for i := range flags {
			wx.row, wy.row = i, i
			flags[i] = holds(side{wx, xs[i&mx]}, side{wy, ys[i&my]})
		}
		return flags
	}
}

// ofCells compares in natural order.
func (wanted outcomes) ofCells(x, y side) bool {
	if m, _, err := table.ParseNumber(x.text, table.UnknownMark); err == nil {
		if m.IsEmpty() {
			return false
		}
		if n, _, err := table.ParseNumber(y.text, table.UnknownMark); err == nil {
			return !n.IsEmpty() && wanted[m.Cmp(n)+1]
		}
	}
	return !isBlank(y.text) && wanted[cmp.Compare(x.naturalKey(), y.naturalKey())+1]
}

// isBlank reports whether a cell stands for no value, as "--" and "n/a" do.
func isBlank(text string) bool {
	n, _, err := table.ParseNumber(text, table.UnknownMark)
	return err == nil && n.IsEmpty()
}

// naturalKey returns text that is valid until the side's next row.
func (s side) naturalKey() string {
	key, err := s.source().in(s.batch).AppendNatural(s.Bytes, s.batchRow(s.row), s.text, s.zone)
	if err != nil {
		s.stop(func() error { return err })
	}
	return table.View(key)
}

// equalCells compares text, and fails where reading the cells as numbers or dates would give another answer.
func equalCells(x, y side) bool {
	if x.text == y.text {
		return true
	}
	read := ""
	switch {
	case mayBeEqual(x.text, y.text, table.ParseNumber, table.Number.Cmp, table.Point, table.Comma) &&
		x.number(x.text).Cmp(y.number(y.text)) == 0:
		read = "num"
	case mayBeEqual(x.text, y.text, table.ParseDate, x.compareDates, table.DayFirst, table.MonthFirst) &&
		x.compareDates(x.date(x.text), y.date(y.text)) == 0:
		read = "date"
	default:
		return false
	}
	x.failf("%s and %s differ only in spelling; write %s(%s) == %s to compare values, or str(%[4]s) == %[5]s to compare text",
		table.Quote(x.text), table.Quote(y.text), read, x.subject.nameOr("a"), y.subject.nameOr("b"))
	return false
}

func (w *work) compareDates(x, y table.Date) int { return x.Cmp(y, w.zone) }

// mayBeEqual reports whether two cells have one value under any habit. Only then are their own habits worth asking.
func mayBeEqual[T, Habit comparable](
	x, y string, parse func(string, Habit) (T, Habit, error), compare func(x, y T) int, one, other Habit,
) bool {
	var empty T
	readings := func(text string) [2]T {
		v, _, err := parse(text, *new(Habit))
		if err == nil || !errors.Is(err, table.ErrDoubtful) {
			return [2]T{v}
		}
		v, _, _ = parse(text, one)
		w, _, _ := parse(text, other)
		return [2]T{v, w}
	}
	xs := readings(x)
	if xs == [2]T{} {
		return false
	}
	for _, y := range readings(y) {
		for _, x := range xs {
			if x != empty && y != empty && compare(x, y) == 0 {
				return true
			}
		}
	}
	return false
}
