package expression

import (
	"cmp"
	"errors"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// side is one of two untyped cells that are compared.
type side struct {
	*work
	text string
}

func compareCells(x, y value, holds func(x, y side) bool) eval[bool] {
	left, right := evalOf[string](x), evalOf[string](y)
	return func(f *frame) []bool {
		xs, ys, wx, wy := left(f), right(f), f.work(&x), f.work(&y)
		flags, mx, my := engine.MakeDirty[bool](f.batch.Arena, f.len), mask(xs), mask(ys)
		for i := range flags {
			wx.row, wy.row = i, i
			flags[i] = holds(side{wx, xs[i&mx]}, side{wy, ys[i&my]})
		}
		return flags
	}
}

// ofCells compares in natural order.
func (wanted outcomes) ofCells(x, y side) bool {
	if m, _, err := scalar.ParseNumber(x.text, scalar.UnknownMark); err == nil {
		if m.IsEmpty() {
			return false
		}
		if n, _, err := scalar.ParseNumber(y.text, scalar.UnknownMark); err == nil {
			return !n.IsEmpty() && wanted[m.Cmp(n)+1]
		}
	}
	// Alone, 20260105 counts as a number, and so would come before every date.
	if (len(x.text) == 8 || len(y.text) == 8) && scalar.IsDate(x.text) && scalar.IsDate(y.text) {
		return wanted[x.compareDates(x.date(x.text), y.date(y.text))+1]
	}
	return !scalar.IsMissing(y.text) && wanted[cmp.Compare(x.naturalKey(), y.naturalKey())+1]
}

// naturalKey returns text that is valid until the side's next row.
func (s side) naturalKey() string {
	key, err := s.source().in(s.batch).AppendNatural(s.Bytes, s.batchRow(s.row), s.text, s.zone)
	if err != nil {
		s.stop(func() error { return err })
	}
	return mem.View(key)
}

// equalCells compares text, and fails where reading the cells as numbers or dates would give another answer.
func equalCells(x, y side) bool {
	if x.text == y.text {
		return true
	}
	read := ""
	switch {
	case mayBeEqual(x.text, y.text, scalar.ParseNumber, scalar.Number.Cmp, scalar.Point, scalar.Comma) &&
		x.number(x.text).Cmp(y.number(y.text)) == 0:
		read = "num"
	case mayBeEqual(x.text, y.text, scalar.ParseDate, x.compareDates, scalar.DayFirst, scalar.MonthFirst) &&
		x.compareDates(x.date(x.text), y.date(y.text)) == 0:
		read = "date"
	default:
		return false
	}
	x.failf("%s and %s differ only in spelling; "+
		"write %s(%s) == %s to compare values, or str(%[4]s) == %[5]s to compare text",
		phrase.Quote(x.text), phrase.Quote(y.text), read, x.subject.nameOr("a"), y.subject.nameOr("b"))
	return false
}

func (w *work) compareDates(x, y scalar.Date) int { return x.Cmp(y, w.zone) }

// mayBeEqual reports whether two cells have one value under any notation. Only then are their own notations worth asking.
func mayBeEqual[T, Notation comparable](
	x, y string, parse func(string, Notation) (T, Notation, error), compare func(x, y T) int, one, other Notation,
) bool {
	var empty T
	readings := func(text string) [2]T {
		v, _, err := parse(text, *new(Notation))
		if err == nil || !errors.Is(err, scalar.ErrDoubtful) {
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
