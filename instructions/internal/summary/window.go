package summary

import (
	"encoding/binary"
	"math"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/expression"
)

// Window adds columns that are worked out from the other rows of each row's group.
//
// The rows are read twice. The first time, aggregates over whole groups go to the accumulators that aggregate
// uses, and the other calls to a [sequence]. The second time, the rows get the results of both.
type Window struct {
	Keys []int
	// Order is that within a group. It may have no columns.
	Order orderby.Order
	// Last is what the aggregates cover. The zero value is the whole group.
	Last     expression.Distance
	Formulas *expression.Window
	// Header describes the input's columns, followed by the new ones.
	Header engine.Header
}

// Dated reports whether days are counted, in the first column of the order.
func (w *Window) Dated() bool {
	dated := w.Last.Days
	for _, call := range w.Formulas.Calls {
		dated = dated || call.Distance.Days
	}
	return dated
}

func (w *Window) coversGroup(call expression.Aggregate) bool {
	return w.Last.N == 0 && !call.IsWindowFunction()
}

// Apply returns the rows, in their order, with the new columns.
func (w *Window) Apply(in engine.Rows) engine.Rows {
	step := groupby.Step{Keys: w.Keys, Header: w.Header, GroupBytes: countBytes, Rereads: true}
	arguments := make([]argument, len(w.Formulas.Calls))
	for i, call := range w.Formulas.Calls {
		arguments[i] = argument{call.Argument, functions[call.Function].reads, in.Header, w.Order.Zone}
		if w.coversGroup(call) {
			step.GroupBytes += functions[call.Function].groupBytes
		}
	}
	step.Check = func(b *engine.Batch) error {
		_, _, err := w.read(b, arguments)
		return err
	}
	step.Run = func(g *groupby.Groups) error { return w.run(g, arguments) }
	return groupby.Apply(in, step)
}

func (w *Window) run(g *groupby.Groups, arguments []argument) error {
	calls := w.Formulas.Calls
	whole, ordered := make(accumulators, len(calls)), &sequence{Window: w, groups: g}
	for i, call := range calls {
		if w.coversGroup(call) {
			whole[i] = functions[call.Function].start(setup{g, call, len(calls)})
		} else {
			ordered.calls = append(ordered.calls, orderedCall{call, arguments[i], i})
		}
	}
	defer whole.free()
	ordered.start()
	defer ordered.free()
	held, err := g.Hold(func(rows *groupby.Rows) error {
		all, order, err := w.read(rows.Batch, arguments)
		if err == nil {
			err = whole.add(rows, all)
		}
		if err != nil {
			return err
		}
		return ordered.add(rows, all, order)
	})
	defer held.Free()
	if err == nil {
		err = whole.finish()
	}
	if err == nil {
		err = ordered.finish()
	}
	if err != nil {
		return err
	}
	held.SkipGroups = len(ordered.calls) == len(calls)
	return held.Map(func(rows *groupby.Rows) error {
		columns, err := whole.results(rows.Batch, rows.Groups)
		if err == nil {
			err = ordered.attach(rows.Batch, columns)
		}
		if err != nil {
			return err
		}
		return w.Formulas.Complete(rows.Batch, columns)
	})
}

// read returns the arguments, and the key of each row in the order, if there is one.
func (w *Window) read(b *engine.Batch, arguments []argument) (all []values, order []string, err error) {
	if all, err = readAll(b, arguments); err != nil || len(w.Order.Columns) == 0 {
		return all, nil, err
	}
	if order, err = w.Order.Keys(b); err == nil && w.Dated() {
		err = w.putDaysFirst(b, order)
	}
	for i := range all {
		all[i].order = order
	}
	return all, order, err
}

// In a key, a day is four bytes that rise by one from day to day in the direction of the order.
const (
	dayKeySize = 4
	noDay      = math.MaxUint32
)

// putDaysFirst starts each key with the row's day, so that a day's rows are together however they spell it.
func (w *Window) putDaysFirst(b *engine.Batch, keys []string) error {
	dates, err := b.Dates(w.Order.Columns[0], w.Header[w.Order.Columns[0]].Name)
	builder := b.Arena.Builder()
	for row, date := range dates {
		day := uint32(date.Days() + math.MaxInt32)
		if date.IsEmpty() {
			day = noDay
		} else if w.Order.Reverse[0] {
			day = ^day
		}
		builder.Bytes = append(binary.BigEndian.AppendUint32(builder.Bytes, day), keys[row]...)
		keys[row] = builder.Done()
	}
	return err
}
