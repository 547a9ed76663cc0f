package expression

import (
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression/pattern"
	"github.com/weft/weft/internal/expression/strftime"
	"github.com/weft/weft/internal/scalar"
)

// argument converts v, in place, to what a parameter of type T takes.
func argument[T comparable](b *binder, v *value) eval[T] {
	switch any(*new(T)).(type) {
	case string:
		*v = b.asText(*v)
	case scalar.Number:
		*v = b.asNumber(*v)
	case int:
		*v = b.ints(*v)
	case scalar.Date:
		*v = b.asDate(*v)
	case list:
		*v = b.asList(*v)
		return any(recast[list](evalOf[string](*v))).(eval[T])
	case *pattern.Pattern:
		*v = prepared(b, *v, pattern.Compile)
	case *strftime.Input:
		*v = prepared(b, *v, strftime.NewInput)
	case *strftime.Output:
		*v = prepared(b, *v, strftime.NewOutput)
	case *time.Location:
		*v = prepared(b, *v, parseZone)
	case *unit:
		*v = prepared(b, *v, parseUnit)
	case *jsonPath:
		*v = prepared(b, *v, parseJSONPath)
	case *utmTag:
		*v = prepared(b, *v, parseUTMTag)
	}
	return evalOf[T](*v)
}

func recast[To, From ~string](e eval[From]) eval[To] {
	return func(f *frame) []To {
		from := e(f)
		to := engine.MakeDirty[To](f.batch.Arena, len(from))
		for i, text := range from {
			to[i] = To(text)
		}
		return to
	}
}

// prepared reads text as something that is costly to make: now if it is constant, else once per batch for each text.
func prepared[T any](b *binder, v value, prepare func(string) (*T, error)) value {
	v = b.asText(v)
	if text, ok := v.constantText(); ok {
		made, err := prepare(text)
		if err != nil {
			return b.errorf(v.at, "%v", err)
		}
		return constant(kindText, made)
	}
	texts := evalOf[string](v)
	return b.derive(kindText, eval[*T](func(f *frame) []*T {
		out, w, known := results[*T](f), f.work(&v), map[string]*T{"": nil}
		for i, text := range spread(f, texts(f)) {
			if _, ok := known[text]; !ok {
				made, err := prepare(strings.Clone(text))
				if err != nil {
					w.row = i
					w.failWith(err)
					continue
				}
				known[text] = made
			}
			out[i] = known[text]
		}
		return out
	}), v)
}

// filledRows returns the rows in which no argument is empty.
func filledRows(f *frame, args ...interface{ flagEmpty([]bool) }) []int32 {
	empty := results[bool](f)
	for _, arg := range args {
		arg.flagEmpty(empty)
	}
	return engine.Where(f.batch.Arena, empty, false)
}

// vector is the values of an argument.
type vector[T comparable] []T

func (values vector[T]) flagEmpty(flags []bool) {
	var empty T
	switch p := any(&empty).(type) {
	case *string, *list:
		return
	case *int:
		*p = noInt
	}
	if !slices.Contains(values, empty) {
		return
	}
	for i := range flags {
		flags[i] = flags[i] || values[i&mask(values)] == empty
	}
}
