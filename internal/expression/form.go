package expression

import (
	"github.com/weft/weft/internal/scalar"
)

// form is how a function is bound. Most come from fn1 to fn4, which take the logic for one row and run it by column.
// The Go types of that logic say how to read each argument, and the type of the result:
//
//	string         any value, as it prints; an empty one is ""
//	scalar.Number  a number
//	int            a whole number, as an argument only
//	scalar.Date    a date
//	bool           a condition, as a result only
//	list           a list of texts
//	a pointer      text that is prepared once, such as a pattern or a time zone; [argument] lists them
//
// A row in which an argument of any type but string and list is empty has an empty result.
type form struct {
	least, most int // arguments
	bind        func(b *binder, args []value) value
}

// omitted is a default that tells a function that the argument was left out. No text equals it, as it is not UTF-8.
const omitted = "\xfe"

// or gives defaults, each an int or a string, for the last arguments. None asks for the default too.
func (f form) or(defaults ...any) form {
	first := f.most - len(defaults)
	return form{first, f.most, func(b *binder, args []value) value {
		all := make([]value, f.most)
		copy(all, args)
		for i, fallback := range defaults {
			if arg := &all[first+i]; first+i >= len(args) || arg.kind == kindNil {
				if n, ok := fallback.(int); ok {
					*arg = constant(kindNumber, whole(n))
				} else {
					*arg = constant(kindText, fallback.(string))
				}
			}
		}
		return f.bind(b, all)
	}}
}

// respells marks a function whose result is not spelled by the notations of the file that its first argument is from.
func (f form) respells() form {
	return f.from(func([]value) eval[columnRef] { return nil })
}

// inserts marks a function that puts an argument into its first, as replace({Cost}, ",", ".") does.
func (f form) inserts(arg int) form {
	return f.from(func(args []value) eval[columnRef] { return sourceOfPieces(args[0], args[arg]) })
}

func (f form) from(source func(args []value) eval[columnRef]) form {
	return form{f.least, f.most, func(b *binder, args []value) value {
		v := f.bind(b, args)
		if v.column != 0 {
			v.source = source(args)
		}
		return v
	}}
}

// plain is fn1 for logic that neither builds text nor fails.
func plain[A, R comparable](do func(A) R) form {
	return fn1(func(_ *work, a A) R { return do(a) })
}

// plain2 is plain for two arguments.
func plain2[A, B, R comparable](do func(A, B) R) form {
	return fn2(func(_ *work, a A, b B) R { return do(a, b) })
}

func fn1[A, R comparable](do func(*work, A) R) form {
	return form{1, 1, func(b *binder, args []value) value {
		first := argument[A](b, &args[0])
		return result(b, args, func(w *work, out []R) {
			as := first(w.frame)
			ma := mask(as)
			for _, row := range filledRows(w.frame, vector[A](as)) {
				w.row = int(row)
				out[row] = do(w, as[w.row&ma])
			}
		})
	}}
}

func fn2[A, B, R comparable](do func(*work, A, B) R) form {
	return form{2, 2, func(b *binder, args []value) value {
		first, second := argument[A](b, &args[0]), argument[B](b, &args[1])
		return result(b, args, func(w *work, out []R) {
			as, bs := first(w.frame), second(w.frame)
			ma, mb := mask(as), mask(bs)
			for _, row := range filledRows(w.frame, vector[A](as), vector[B](bs)) {
				w.row = int(row)
				out[row] = do(w, as[w.row&ma], bs[w.row&mb])
			}
		})
	}}
}

func fn3[A, B, C, R comparable](do func(*work, A, B, C) R) form {
	four := fn4(func(w *work, a A, b B, c C, _ string) R { return do(w, a, b, c) })
	return form{3, 3, four.or("").bind}
}

func fn4[A, B, C, D, R comparable](do func(*work, A, B, C, D) R) form {
	return form{4, 4, func(b *binder, args []value) value {
		first, second := argument[A](b, &args[0]), argument[B](b, &args[1])
		third, fourth := argument[C](b, &args[2]), argument[D](b, &args[3])
		return result(b, args, func(w *work, out []R) {
			as, bs, cs, ds := first(w.frame), second(w.frame), third(w.frame), fourth(w.frame)
			ma, mb, mc, md := mask(as), mask(bs), mask(cs), mask(ds)
			for _, row := range filledRows(w.frame, vector[A](as), vector[B](bs), vector[C](cs), vector[D](ds)) {
				w.row = int(row)
				out[row] = do(w, as[w.row&ma], bs[w.row&mb], cs[w.row&mc], ds[w.row&md])
			}
		})
	}}
}

// result returns the value whose rows fill works out. Text from text keeps the source of the first argument.
func result[R comparable](b *binder, args []value, fill func(w *work, out []R)) value {
	var e evaluator = eval[R](func(f *frame) []R {
		out := results[R](f)
		fill(f.work(&args[0]), out)
		return out
	})
	k := kindText
	switch typed := e.(type) {
	case eval[scalar.Number]:
		k = kindNumber
	case eval[scalar.Date]:
		k = kindDate
	case eval[bool]:
		k = kindBool
	case eval[list]:
		k, e = kindList, recast[string](typed)
	}
	v := b.derive(k, e, args...)
	if v.column != 0 && (k == kindText || k == kindList) {
		v.source, v.fromCells = args[0].source, args[0].fromCells
	}
	return v
}
