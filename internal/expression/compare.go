package expression

import (
	"fmt"
	"strings"
	"time"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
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

func isEmptyLiteral(v value) bool {
	return v.kind == kindNil && v.folded || v.kind == kindText && v.constant == ""
}

// isDateLiteral reports whether v is text such as "2026-01-31", with or without a time.
func isDateLiteral(v value) bool {
	text, _ := v.constantText()
	day := text[:min(len(text), len(time.DateOnly))]
	if v.kind != kindText || !scalar.HasDayShape(day) {
		return false
	}
	// A day that does not exist is a mistake to report, not text to compare with.
	return text == day || scalar.IsDate(text)
}

// spellsDate is [isDateLiteral] for any spelling, such as "31.01.2026". Text is rightly equal to such a literal or not,
// but nobody means to order dates by their first character.
func spellsDate(v value) bool {
	text, _ := v.constantText()
	return v.kind == kindText && (isDateLiteral(v) || scalar.IsDate(text))
}

// orderedAs is [comparedAs] for <, <=, > and >=.
func orderedAs(x, y value) (kind, bool) {
	readsDate := func(v, literal value) bool {
		return (v.kind == kindCell || v.kind == kindText && !v.folded) && spellsDate(literal)
	}
	if readsDate(x, y) || readsDate(y, x) {
		return kindDate, true
	}
	return comparedAs(x, y)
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

func (b *binder) incomparable(at diagnostic.Span, x, y value) value {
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
	case gives[bool](v):
		return b.isEmpty(b.asText(v))
	}
	return b.derive(kindBool, v.eval.isEmpty(), v)
}

func (b *binder) equal(at diagnostic.Span, x, y value) value {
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
		return b.derive(kindBool, compareRows(x, y, equalCells), x, y)
	}
	x, y = b.as(k, x), b.as(k, y)
	left, right := evalOf[string](x), evalOf[string](y)
	return b.derive(kindBool, eval[bool](func(f *frame) []bool {
		xs, ys := left(f), right(f)
		if len(xs) < len(ys) {
			xs, ys = ys, xs
		}
		flags := engine.MakeDirty[bool](f.batch.Arena, len(xs))
		if len(ys) == 1 && len(ys[0]) <= 8 {
			flagShortText(flags, xs, ys[0])
			return flags
		}
		for i, my := 0, mask(ys); i < len(flags); i++ {
			flags[i] = xs[i] == ys[i&my]
		}
		return flags
	}), x, y)
}

// flagShortText compares texts with one of at most eight bytes, without a branch that the processor must guess.
func flagShortText(flags []bool, texts []string, wanted string) {
	head := mem.Head(wanted)
	for i, text := range texts {
		flags[i] = mem.Head(text)^head|uint64(len(text)^len(wanted)) == 0
	}
}

func (b *binder) order(at diagnostic.Span, wanted outcomes, x, y value) value {
	k, ok := orderedAs(x, y)
	if !ok {
		return b.incomparable(at, x, y)
	}
	x, y = b.as(k, x), b.as(k, y)
	switch k {
	case kindBool:
		return b.errorf(at, "conditions have no order; compare them with == or !=")
	case kindNumber:
		return b.derive(kindBool, orderedNumbers(x, y, wanted), x, y)
	case kindDate:
		return b.derive(kindBool, compareRows(x, y, wanted.ofDates), x, y)
	case kindCell:
		return b.derive(kindBool, compareRows(x, y, wanted.ofCellsOrDates), x, y)
	}
	return b.derive(kindBool, compareRows(x, y, wanted.ofTexts), x, y)
}

func (b *binder) compareDates() func(x, y scalar.Date) int {
	zone := b.scope.Zone
	return func(x, y scalar.Date) int { return x.Cmp(y, zone) }
}

// orderedNumbers has a shortcut for numbers of one scale, which is what most filters compare.
func orderedNumbers(x, y value, wanted outcomes) eval[bool] {
	left, right := evalOf[scalar.Number](x), evalOf[scalar.Number](y)
	return func(f *frame) []bool {
		xs, ys := left(f), right(f)
		flags, mx, my := engine.MakeDirty[bool](f.batch.Arena, f.len), mask(xs), mask(ys)
		for i := 0; i < len(flags); i++ {
			if i = wanted.ofAlike(flags, xs, ys, i); i < len(flags) {
				flags[i] = holds(wanted, xs[i&mx], ys[i&my], scalar.Number.Cmp)
			}
		}
		return flags
	}
}

// ofAlike sets the flags from first on, and returns the row at which the numbers stop being alike.
func (wanted outcomes) ofAlike(flags []bool, xs, ys []scalar.Number, first int) int {
	mx, my := mask(xs), mask(ys)
	for i := first; i < len(flags); i++ {
		a, b, alike := xs[i&mx].UnitsWith(&ys[i&my])
		if !alike {
			return i
		}
		flags[i] = wanted[bit(a >= b)+bit(a > b)]
	}
	return len(flags)
}

// bit turns a condition into 1 or 0 without a branch.
func bit(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func (wanted outcomes) ofTexts(x, y side[string]) bool {
	return holds(wanted, x.value, y.value, strings.Compare)
}

// ofDates stops the run where the answer depends on whether a day is its first moment or all of it, as that of
// 2026-01-31T10:00 <= 2026-01-31 does.
func (wanted outcomes) ofDates(x, y side[scalar.Date]) bool {
	answer, day, moment := holds(wanted, x.value, y.value, x.compareDates), x.value, y.value
	if moment.IsDay() {
		day, moment = moment, day
	}
	if answer != wanted[1] && day.IsDay() && !moment.IsDay() && !moment.IsEmpty() &&
		scalar.DayOf(moment.Time(x.zone).In(x.zone)) == day {
		x.stop(func() error {
			return fmt.Errorf(`the time %s lies within the day %s, so it is unclear how they compare; `+
				`write date_trunc(time, "day") to compare days, or give the day a time`, moment, day)
		})
	}
	return answer
}

// holds compares two values. An empty one equals another, and is neither less nor greater than anything.
func holds[T comparable](wanted outcomes, x, y T, compare func(x, y T) int) bool {
	if empty := *new(T); x == empty || y == empty {
		return x == y && wanted == outcomes{false, true, false}
	}
	return wanted[compare(x, y)+1]
}
