package expression

import "github.com/weft/weft/internal/engine"

// eval works a value out for the rows of a frame. It returns one value per row, or a single one for all of them.
// The caller must not change the result.
type eval[T comparable] func(*frame) []T

// evaluator is an eval of any type.
type evaluator interface {
	first(*frame) any
	constant(any) evaluator
	isEmpty() eval[bool]
	where(holds eval[bool], otherwise evaluator) evaluator
	orElse(fallback evaluator) evaluator
	try(fallback evaluator) evaluator
	fails() eval[bool]
}

func always[T comparable](c T) eval[T] {
	values := []T{c}
	return func(*frame) []T { return values }
}

func (e eval[T]) first(f *frame) any       { return e(f)[0] }
func (e eval[T]) constant(c any) evaluator { return always(c.(T)) }

// evalOf returns the eval of a value that has been converted to T.
func evalOf[T comparable](v value) eval[T] {
	if v.kind == kindUnknown {
		return always(*new(T))
	}
	return v.eval.(eval[T])
}

func gives[T comparable](v value) bool {
	_, ok := v.eval.(eval[T])
	return ok
}

// mask returns m such that values[row&m] is a row's value, also if there is just one for all rows.
func mask[T any](values []T) int {
	if len(values) == 1 {
		return 0
	}
	return -1
}

// spread returns one value per row.
func spread[T any](f *frame, values []T) []T {
	if len(values) == f.len {
		return values
	}
	all := engine.MakeDirty[T](f.batch.Arena, f.len)
	for i := range all {
		all[i] = values[0]
	}
	return all
}

// each maps every value, empty or not.
func each[A, R comparable](v value, do func(*work, A) R) eval[R] {
	arg := evalOf[A](v)
	return func(f *frame) []R {
		in, out, w := spread(f, arg(f)), engine.MakeDirty[R](f.batch.Arena, f.len), f.work(&v)
		for i, a := range in {
			w.row = i
			out[i] = do(w, a)
		}
		return out
	}
}

// fill evaluates e on some rows only, and puts the results in their places.
func (e eval[T]) fill(f *frame, all []T, rows []int32) {
	if len(rows) == 0 {
		return
	}
	values := e(f.take(rows))
	m := mask(values)
	for i, row := range rows {
		all[row] = values[i&m]
	}
}

// replace is fill on a copy.
func (e eval[T]) replace(f *frame, all []T, rows []int32) []T {
	if len(rows) == 0 {
		return all
	}
	changed := engine.MakeDirty[T](f.batch.Arena, f.len)
	copy(changed, all)
	e.fill(f, changed, rows)
	return changed
}

func (e eval[T]) where(holds eval[bool], otherwise evaluator) evaluator {
	return eval[T](func(f *frame) []T {
		flags, all := spread(f, holds(f)), engine.MakeDirty[T](f.batch.Arena, f.len)
		e.fill(f, all, engine.Where(f.batch.Arena, flags, true))
		otherwise.(eval[T]).fill(f, all, engine.Where(f.batch.Arena, flags, false))
		return all
	})
}

func (e eval[T]) isEmpty() eval[bool] {
	return func(f *frame) []bool { return emptyFlags(f, e(f)) }
}

func emptyFlags[T comparable](f *frame, values []T) []bool {
	var empty T
	flags := engine.MakeDirty[bool](f.batch.Arena, len(values))
	for i, v := range values {
		flags[i] = v == empty
	}
	return flags
}

func (e eval[T]) orElse(fallback evaluator) evaluator {
	return eval[T](func(f *frame) []T {
		values := spread(f, e(f))
		return fallback.(eval[T]).replace(f, values, engine.Where(f.batch.Arena, emptyFlags(f, values), true))
	})
}

// attempt evaluates e, and says which rows failed instead of reporting them.
func (e eval[T]) attempt(f *frame) (values []T, failed []bool) {
	inner := *f
	inner.caught = engine.Make[bool](f.batch.Arena, f.batch.Len)
	values, failed = spread(f, e(&inner)), results[bool](f)
	for i := range failed {
		failed[i] = inner.caught[f.batchRow(i)]
	}
	return values, failed
}

func (e eval[T]) try(fallback evaluator) evaluator {
	return eval[T](func(f *frame) []T {
		values, failed := e.attempt(f)
		return fallback.(eval[T]).replace(f, values, engine.Where(f.batch.Arena, failed, true))
	})
}

func (e eval[T]) fails() eval[bool] {
	return func(f *frame) []bool {
		_, failed := e.attempt(f)
		return failed
	}
}
