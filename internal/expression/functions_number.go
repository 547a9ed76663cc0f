package expression

import "github.com/weft/weft/internal/scalar"

func numberFunctions() []function {
	return []function{{
		usage: "num(x)", aliases: "float",
		summary: "Reads a cell or text as an exact number. A condition gives 1 or 0.",
		example: `num("1,234.50 €")`, result: "1234.5",
		form: form{1, 1, func(b *binder, args []value) value { return b.toNumber(args[0]) }},
	}, {
		usage:   "int(x)",
		summary: "Like `num`, and then drops the fraction.",
		example: "int(-2.7)", result: "-2",
		form: form{1, 1, func(b *binder, args []value) value {
			return plain(truncate).bind(b, []value{b.toNumber(args[0])})
		}},
	}, {
		usage:   "round(x, places?)",
		summary: "Rounds half away from zero. Negative places round to tens, hundreds and so on.",
		example: "round(2.345, 2)", result: "2.35",
		form: form{2, 2, bindRound}.or(0),
	}, {
		usage:   "floor(x)",
		summary: "Rounds down to a whole number.",
		example: "floor(-2.1)", result: "-3",
		form: plain(scalar.Number.Floor),
	}, {
		usage:   "ceil(x)",
		summary: "Rounds up to a whole number.",
		example: "ceil(2.1)", result: "3",
		form: plain(scalar.Number.Ceil),
	}, {
		usage:   "abs(x)",
		summary: "The number without its sign.",
		example: "abs(-4.5)", result: "4.5",
		form: plain(scalar.Number.Abs),
	}, {
		usage:   "fixed(x, places)",
		summary: "The number as text, rounded or padded to exactly that many places.",
		example: "fixed(1.5, 2)", result: "1.50",
		form: fn2(fixed),
	}}
}

func (b *binder) toNumber(v value) value {
	if v.kind != kindBool {
		return b.asNumber(v)
	}
	counts := plain(func(flag string) scalar.Number {
		if flag == "" {
			return scalar.Number{}
		}
		return whole(bit(flag == "true"))
	})
	return counts.bind(b, []value{v})
}

func truncate(n scalar.Number) scalar.Number {
	if n.Sign() < 0 {
		return n.Ceil()
	}
	return n.Floor()
}

// bindRound also records constant places, which prorata splits the result into.
func bindRound(b *binder, args []value) value {
	args[1] = b.fold(b.asNumber(args[1]))
	n, isConstant := args[1].constant.(scalar.Number)
	v := plain2(round).bind(b, args)
	if isConstant {
		places, _ := n.Int()
		v.places = int(min(max(places, 0), scalar.MaxDigits))
	}
	return v
}

func round(n scalar.Number, places int) scalar.Number {
	return n.Round(max(min(places, scalar.MaxDigits), -scalar.MaxDigits-1))
}

func fixed(w *work, n scalar.Number, places int) string {
	if places < 0 || places > scalar.MaxDigits {
		w.failf("fixed cannot show %d places; give from 0 to %d", places, scalar.MaxDigits)
		return ""
	}
	w.Bytes = n.AppendFixed(w.Bytes, places)
	return w.Done()
}
