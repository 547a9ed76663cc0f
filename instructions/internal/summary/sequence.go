package summary

import (
	"cmp"
	"context"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/expression"
)

// sequence works out the calls of a window that depend on a row's neighbours.
//
// Only their arguments are sorted, by group and then in the window's order, each row with its number. A [scan] walks
// through them and adds the results to a [rowResults], which brings them back into the order of the input.
type sequence struct {
	*Window
	groups *groupby.Groups
	calls  []orderedCall

	counts    groupby.PerGroup[int] // of rows
	added     int                   // guarded by the turn of counts
	arguments *orderby.Sorter
	results   *rowResults
}

type orderedCall struct {
	expression.Aggregate
	argument argument
	index    int // among all calls
}

const (
	countBytes    = 8
	rowNumberWord = 0
)

func (s *sequence) start() {
	width := 0
	for _, call := range s.calls {
		if call.Argument != nil {
			width++
		}
	}
	s.arguments = orderby.NewSorter(s.groups.Run(), make(engine.Header, width))
}

func (s *sequence) free() {
	s.arguments.Free()
	if s.results != nil {
		s.results.free()
	}
}

func (s *sequence) add(rows *groupby.Rows, all []values, order []string) error {
	if len(s.calls) == 0 {
		return nil
	}
	var first int
	err := s.counts.Update(rows, func(counts []*int) error {
		for _, count := range counts {
			*count++
		}
		first, s.added = s.added, s.added+rows.Len
		return nil
	})
	if err != nil {
		return err
	}
	narrow := *rows.Batch
	narrow.Columns = nil
	for _, call := range s.calls {
		if v := all[call.index]; v.numbers != nil {
			narrow.Add(narrow.NumberColumn(v.numbers))
		} else if call.Argument != nil {
			narrow.Add(v.column)
		}
	}
	numbers := engine.MakeDirty[uint64](rows.Arena, rows.Len)
	for row := range numbers {
		numbers[row] = uint64(first + row)
	}
	return s.arguments.Add(&narrow, groupKeys(rows, engine.Sequence(rows.Arena, 0, rows.Len), order), numbers)
}

// finish works out the results. Each task takes a batch's worth of whole groups, or one larger group.
func (s *sequence) finish() error {
	if s.added == 0 {
		return nil
	}
	sorted, err := s.arguments.Sorted()
	if err != nil {
		return err
	}
	run := s.groups.Run()
	s.results = newRowResults(run, s.added, len(s.calls))
	readers, size := make([]*reader, run.Workers), min(sorted.BatchRows(), run.BatchRows())
	group, position := 0, 0
	err = run.Produce(nil, func(a *engine.Arena) (engine.Task, error) {
		if position == s.added {
			return nil, nil
		}
		firstGroup, lo := group, position
		for position == lo || position < s.added && position+s.counts.At(group)-lo <= size {
			group, position = group+1, position+s.counts.At(group)
		}
		hi := position
		return func() (*engine.Batch, error) {
			own := &readers[engine.NewBatch(a, 0).Worker()]
			if *own == nil {
				*own = &reader{sorted: sorted, calls: s.calls, dated: s.Dated(), size: size}
			}
			(*own).start(lo, hi)
			return nil, s.scan(a, *own, firstGroup)
		}, nil
	})
	s.arguments.Free()
	if err == nil {
		err = s.results.seal()
	}
	return err
}

// scan works out the calls for the rows of a reader, which start with those of a group.
func (s *sequence) scan(a *engine.Arena, r *reader, group int) error {
	scans := make([]scan, len(s.calls))
	for i := range s.calls {
		scans[i] = s.newScan(r, i)
	}
	here, bounds := cursor{reader: r}, stretch{r.lo, r.lo}
	for lo := r.lo; lo < r.hi; lo += r.size {
		a.Reset()
		here.seek(lo)
		if err := cmp.Or(r.err, context.Cause(s.groups.Run().Context())); err != nil {
			return err
		}
		rows := here.chunk
		groups, numbers := engine.MakeDirty[stretch](a, rows.Len), engine.MakeDirty[int](a, rows.Len)
		for row, record := range rows.records {
			if lo+row == bounds.hi {
				bounds, group = stretch{bounds.hi, bounds.hi + s.counts.At(group)}, group+1
			}
			groups[row], numbers[row] = bounds, int(*record.Word(rowNumberWord))
		}
		out := engine.NewBatch(a, rows.Len)
		for _, scan := range scans {
			column, err := scan.next(out, rows, groups)
			if err := cmp.Or(r.err, err); err != nil {
				return err
			}
			out.Add(column)
		}
		if err := s.results.add(out, numbers); err != nil {
			return err
		}
	}
	return nil
}

// attach sets the columns of its calls for the next batch of the input.
func (s *sequence) attach(b *engine.Batch, columns []engine.Column) error {
	if len(s.calls) == 0 {
		return nil
	}
	results, err := s.results.next(b)
	for i, column := range results {
		columns[s.calls[i].index] = column
	}
	return err
}
