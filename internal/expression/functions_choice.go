package expression

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

func choiceFunctions() []function {
	return []function{{
		usage:   "coalesce(a, b, ...)",
		summary: "The first value that is not empty, like `a ?? b`.",
		example: `coalesce("", None, "other")`, result: "other",
		form: variadic((*binder).coalesce),
	}, {
		usage:   "try(value, fallback)",
		summary: "The value, or the fallback in rows where working it out fails.",
		example: `try(num("about 4"), 0)`, result: "0",
		form: form{2, 2, func(b *binder, args []value) value { return b.try(args[0], args[1]) }},
	}, {
		usage:   "least(a, b, ...)",
		summary: "The lowest value that is not empty.",
		example: "least(3, None, 2.5)", result: "2.5",
		form: extreme(orderings["<"]),
	}, {
		usage:   "greatest(a, b, ...)",
		summary: "The highest value that is not empty.",
		example: "greatest(-4, 0)", result: "0",
		form: extreme(orderings[">"]),
	}}
}

// variadic combines two or more arguments by halves. Every argument has a say in how the cells among them are read.
func variadic(combine func(b *binder, x, y value) value) form {
	var halves func(b *binder, args []value) value
	halves = func(b *binder, args []value) value {
		if len(args) == 1 {
			return args[0]
		}
		return combine(b, halves(b, args[:len(args)/2]), halves(b, args[len(args)/2:]))
	}
	return form{2, math.MaxInt, func(b *binder, args []value) value {
		k, args := b.unify(args...)
		if k == kindUnknown {
			return value{}
		}
		for i := range args {
			args[i].kind = k
		}
		return halves(b, args)
	}}
}

func extreme(better outcomes) form {
	pairwise := variadic(func(b *binder, x, y value) value {
		switch x.kind {
		case kindNumber:
			return keepBetter(b, x, y, better, scalar.Number.Cmp)
		case kindDate:
			return keepBetter(b, x, y, better, b.compareDates())
		case kindCell:
			isBetter := b.derive(kindBool, compareRows(y, x, better.ofCells), y, x)
			return b.choose(b.or(plain(scalar.IsMissing).bind(b, []value{x}), isBetter), y, x)
		}
		return b.choose(b.or(b.isEmpty(x), b.order(y.at, better, y, x)), y, x)
	})
	return form{2, math.MaxInt, func(b *binder, args []value) value {
		// As in a comparison, a literal such as "2026-01-31" makes dates of cells.
		if i := slices.IndexFunc(args, spellsDate); i >= 0 {
			args[i] = b.asDate(args[i])
		}
		return pairwise.bind(b, args)
	}}
}

func keepBetter[T comparable](b *binder, x, y value, better outcomes, compare func(x, y T) int) value {
	left, right := evalOf[T](x), evalOf[T](y)
	return b.derive(x.kind, eval[T](func(f *frame) []T {
		var empty T
		xs, ys := left(f), right(f)
		best, mx, my := engine.MakeDirty[T](f.batch.Arena, f.len), mask(xs), mask(ys)
		for i := range best {
			x, y := xs[i&mx], ys[i&my]
			if x == empty || y != empty && better[compare(y, x)+1] {
				x = y
			}
			best[i] = x
		}
		return best
	}), x, y)
}
