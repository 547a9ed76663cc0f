package expression

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// side is one of two values that are compared.
type side[T any] struct {
	*work
	value T
}

func compareRows[T comparable](x, y value, holds func(x, y side[T]) bool) eval[bool] {
	left, right := evalOf[T](x), evalOf[T](y)
	return func(f *frame) []bool {
		xs, ys, wx, wy := left(f), right(f), f.work(&x), f.work(&y)
		flags, mx, my := engine.MakeDirty[bool](f.batch.Arena, f.len), mask(xs), mask(ys)
		for i := range flags {
			wx.row, wy.row = i, i
			flags[i] = holds(side[T]{wx, xs[i&mx]}, side[T]{wy, ys[i&my]})
		}
		return flags
	}
}

// ofCellsOrDates is ofCells for an operator, which must not guess how a day compares with a time within it.
func (wanted outcomes) ofCellsOrDates(x, y side[string]) bool {
	if max(len(x.value), len(y.value)) > len(time.DateOnly) && strings.Contains(x.value, ":") != strings.Contains(y.value, ":") &&
		scalar.IsDate(x.value) && scalar.IsDate(y.value) {
		return wanted.ofDates(side[scalar.Date]{x.work, x.date(x.value)}, side[scalar.Date]{y.work, y.date(y.value)})
	}
	return wanted.ofCells(x, y)
}

// ofCells compares in natural order.
func (wanted outcomes) ofCells(x, y side[string]) bool {
	if m, _, err := scalar.ParseNumber(x.value, scalar.UnknownMark); err == nil {
		if m.IsEmpty() {
			return false
		}
		if n, _, err := scalar.ParseNumber(y.value, scalar.UnknownMark); err == nil {
			return !n.IsEmpty() && wanted[m.Cmp(n)+1]
		}
	}
	// Alone, 20260105 counts as a number, and so would come before every date.
	if (len(x.value) == 8 || len(y.value) == 8) && scalar.IsDate(x.value) && scalar.IsDate(y.value) {
		return wanted[x.compareDates(x.date(x.value), y.date(y.value))+1]
	}
	return !scalar.IsMissing(y.value) && wanted[cmp.Compare(naturalKey(x), naturalKey(y))+1]
}

// naturalKey returns text that is valid until the side's next row.
func naturalKey(s side[string]) string {
	key, err := s.source().in(s.batch).AppendNatural(s.Bytes, s.batchRow(s.row), s.value, s.zone)
	if err != nil {
		s.stop(func() error { return err })
	}
	return mem.View(key)
}

// equalCells compares text, and fails where reading the cells as numbers or dates would give another answer.
func equalCells(x, y side[string]) bool {
	if x.value == y.value {
		return true
	}
	read := ""
	switch {
	case mayBeEqual(x.value, y.value, scalar.ParseNumber, scalar.Number.Cmp, scalar.Point, scalar.Comma) &&
		x.number(x.value).Cmp(y.number(y.value)) == 0:
		read = "num"
	case mayBeEqual(x.value, y.value, scalar.ParseDate, x.compareDates, scalar.DayFirst, scalar.MonthFirst) &&
		x.compareDates(x.date(x.value), y.date(y.value)) == 0:
		read = "date"
	default:
		return false
	}
	x.failf("%s and %s differ only in spelling; "+
		"write %s(%s) == %s to compare values, or str(%[4]s) == %[5]s to compare text",
		phrase.Quote(x.value), phrase.Quote(y.value), read, x.subject.nameOr("a"), y.subject.nameOr("b"))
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
		if err == nil || !errors.Is(err, scalar.ErrAmbiguous) {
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
