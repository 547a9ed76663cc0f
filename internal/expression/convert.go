package expression

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// as reads a value as a kind. Whatever the value, the result's eval is of one Go type, which for a condition is
// its text, as it may be empty.
func (b *binder) as(k kind, v value) value {
	switch k {
	case kindNumber:
		return b.asNumber(v)
	case kindDate:
		return b.asDate(v)
	case kindList:
		return b.asList(v)
	case kindBool:
		if v.kind == kindCell {
			return b.derive(kindBool, each(v, (*work).boolText), v)
		}
	}
	return b.asText(v)
}

// asText reads a value as it prints.
func (b *binder) asText(v value) value {
	if v.kind == kindList {
		return b.errorf(v.at, `a list cannot stand here; pick an item with [0], or write join(list, ", ")`)
	}
	switch e := v.eval.(type) {
	case eval[scalar.Number]:
		return b.derive(kindText, eval[string](func(f *frame) []string { return engine.NumberTexts(f.batch.Arena, e(f)) }), v)
	case eval[scalar.Date]:
		return b.derive(kindText, each(v, func(w *work, d scalar.Date) string {
			w.Bytes = d.Append(w.Bytes)
			return w.Done()
		}), v)
	case eval[bool]:
		return b.derive(kindText, each(v, func(_ *work, holds bool) string { return strconv.FormatBool(holds) }), v)
	}
	return v
}

// asOperand is asNumber for arithmetic, where text is a mistake: Python would repeat or format it.
func (b *binder) asOperand(v value) value {
	if v.kind == kindText {
		return b.errorf(v.at, "this is text, where a number is needed; write num(%s)", v.nameOr("..."))
	}
	return b.asNumber(v)
}

func (b *binder) asNumber(v value) value {
	switch {
	case v.kind == kindUnknown || gives[scalar.Number](v):
		return v
	case v.kind == kindBool:
		return b.errorf(v.at, "this is a condition, where a number is needed; write int(...) for 1 or 0")
	case v.kind == kindDate:
		return b.errorf(v.at, "this is a date, where a number is needed; use date_add, date_diff, or a part such as year")
	case v.kind == kindList:
		return b.errorf(v.at, "this is a list, where a number is needed; pick an item with [0], or write len(...)")
	case v.choices != nil && !v.folded:
		return b.coalesce(b.asNumber(v.choices[0]), b.asNumber(v.choices[1]))
	}
	return b.derive(kindNumber, readNumbers(v), v).named(v.name)
}

// readNumbers is each for [work.number], and leaves to that only the texts that are not plain numbers.
func readNumbers(v value) eval[scalar.Number] {
	return func(f *frame) []scalar.Number {
		var texts []string
		if v.bare {
			column := f.only(v.column)
			if numbers := column.StoredNumbers(0); numbers != nil {
				return numbers
			}
			texts = column.Encoded(0) // a plain number has no quotes, so only the other cells are decoded
		} else {
			texts = spread(f, evalOf[string](v)(f))
		}
		w, numbers := f.work(&v), engine.MakeDirty[scalar.Number](f.batch.Arena, f.len)
		for ; ; w.row++ {
			if w.row += scalar.ParsePlainNumbers(numbers[w.row:], texts[w.row:], w.mark()); w.row == f.len {
				return numbers
			}
			text := texts[w.row]
			if v.bare {
				text = w.Decode(text)
			}
			numbers[w.row] = w.number(text)
		}
	}
}

// noInt is the empty int.
const noInt = math.MinInt

func whole(n int) scalar.Number { return scalar.NewNumber(int64(n), 0) }

// ints reads a value as a count or position.
func (b *binder) ints(v value) value {
	v = b.asNumber(v)
	return b.derive(kindNumber, each(v, func(w *work, n scalar.Number) int {
		i, ok := n.Int()
		if ok && -math.MaxInt32 <= i && i <= math.MaxInt32 {
			return int(i)
		}
		if !n.IsEmpty() {
			w.failf("%s cannot be used as a count or position; give a whole number of at most 9 digits", n)
		}
		return noInt
	}), v)
}

func (b *binder) asDate(v value) value {
	switch {
	case v.kind == kindUnknown || gives[scalar.Date](v):
		return v
	case v.kind > kindText && v.kind != kindDate:
		return b.errorf(v.at, `this is %s, where a date is needed; write date(...), or a day such as "2026-01-31"`, v.kind)
	case v.choices != nil && !v.folded:
		return b.coalesce(b.asDate(v.choices[0]), b.asDate(v.choices[1]))
	}
	return b.derive(kindDate, each(v, (*work).date), v)
}

func (b *binder) asCondition(v value) value {
	switch {
	case v.kind == kindUnknown || gives[bool](v):
		return v
	case v.kind == kindText && strings.HasPrefix(v.name, `"`) && strings.Contains(v.name, "{"):
		return b.errorf(v.at, "this is text, where a condition is needed; write the condition without the outer quotes")
	case v.kind == kindText || v.kind == kindDate:
		return b.errorf(v.at, "this is %s, where a condition is needed; "+
			"compare it, as in %s is not None, or give a fallback with ??", v.kind, v.nameOr("x"))
	case v.kind == kindNumber:
		return b.errorf(v.at, "this is a number, where a condition is needed; "+
			"compare it, as in %s != 0, or give a fallback with ??", v.nameOr("x"))
	case v.kind == kindList:
		return b.errorf(v.at, "this is a list, where a condition is needed; write x in [...], or len(...) > 0")
	}
	return b.derive(kindBool, each(v, (*work).condition), v)
}

func (w *work) condition(text string) bool {
	holds, err := scalar.ParseBool(text)
	if err != nil {
		w.failf("%s is not true, yes, 1, false, no or 0; compare it, as in %s is not None, or give a fallback with ??",
			phrase.Quote(text), w.subject.nameOr("x"))
	}
	return holds
}

// boolText reads a cell as "true", "false" or empty.
func (w *work) boolText(text string) string {
	if text == "" {
		return ""
	}
	return strconv.FormatBool(w.condition(text))
}

// unify reads values as the kind that they all can take. Nothing but that kind's Go type may come of them, since
// they are to fill the rows of one result.
func (b *binder) unify(values ...value) (kind, []value) {
	k, allBools := kindNil, true
	values = b.adaptLiterals(values)
	for _, v := range values {
		common, ok := commonKind(k, v.kind)
		if !ok {
			b.errorf(v.at, "this is %s, but the other choice is %s; "+
				"make them alike with str(...), num(...) or date(...)", v.kind, k)
		}
		if !ok || common == kindUnknown {
			return kindUnknown, nil
		}
		k, allBools = common, allBools && gives[bool](v)
	}
	if allBools {
		return k, values
	}
	read := make([]value, len(values))
	for i, v := range values {
		if read[i] = b.as(k, v); read[i].kind == kindUnknown {
			return kindUnknown, nil
		}
	}
	return k, read
}

// adaptLiterals lets "" stand for an empty value of any kind, and "2026-01-31" for a date among dates.
func (b *binder) adaptLiterals(values []value) []value {
	k := slices.MaxFunc(values, func(x, y value) int { return cmp.Compare(x.kind, y.kind) }).kind
	adapted := slices.Clone(values)
	for i, v := range values {
		if k > kindText && isEmptyLiteral(v) {
			adapted[i].kind = kindNil
		} else if k == kindDate && isDateLiteral(v) {
			adapted[i] = b.asDate(v)
		}
	}
	return adapted
}
