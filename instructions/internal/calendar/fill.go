// Package calendar adds the days that groups of rows lack, for filldates.
//
// The rows are sorted by where their group first appears, and then by day. Each row then brings the days between the
// row before it and itself, and the last row of a group also those that follow. So any stretch of the sorted rows can
// be filled alone, on any core, and no group needs to fit in memory.
package calendar

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// Fill says which days to add, and with what.
type Fill struct {
	Column int
	Keys   []int
	Values []Value
	// Start and Stop are the first and the last day. An empty one stands for that of the table.
	Start, Stop scalar.Date
	MaxDays     int
	// MaxRows is nil for the default.
	MaxRows *int
	// Header describes the result.
	Header engine.Header
}

// Value is what the new rows have in a column.
type Value struct {
	Column  int
	Program *expression.Program
}

// A row's key is the position of its group's first row, and then its day plus dayOffset.
const (
	groupKeySize = 8
	keySize      = groupKeySize + 4
	dayOffset    = math.MaxInt32
	noDay        = math.MaxUint32 - dayOffset
)

func dayOf(key string) int64 {
	return int64(binary.BigEndian.Uint32([]byte(key[groupKeySize:keySize]))) - dayOffset
}

// Apply returns the rows with the new ones.
func (f *Fill) Apply(in engine.Rows) engine.Rows {
	return in.Pipe(f.Header, func(run *engine.Run, visit engine.Visit) error {
		j := &job{Fill: f, sorter: orderby.NewSorter(run, in.Header)}
		defer j.sorter.Free()
		if err := j.sort(run, in); err != nil {
			return err
		}
		sorted, err := j.sorter.Sorted()
		if err == nil {
			err = j.listDays(sorted.Len())
		}
		if err != nil {
			return err
		}
		step := sorted.BatchRows()
		// Without keys there is a group to fill even if there are no rows.
		pieces := max((sorted.Len()+step-1)/step, min(j.groups, 1))
		return run.Parallel(pieces, func(a *engine.Arena, piece int) error {
			s, err := j.stretch(a, sorted, piece*step, min((piece+1)*step, sorted.Len()))
			if err != nil {
				return err
			}
			s.pieceRows = run.BatchRows()
			return s.rows.Emit(s.next, visit)
		})
	})
}

type job struct {
	*Fill
	sorter *orderby.Sorter
	groups int

	mu          sync.Mutex
	first, last bound

	days []string // from first to last, in ISO 8601
}

// bound is the first or the last day, with the earliest row that has it.
type bound struct {
	day      scalar.Date
	position uint64
	place    engine.Place
}

func (b bound) String() string {
	if b.place.Line == 0 {
		return b.day.String()
	}
	return fmt.Sprintf("%s (%s)", b.day, b.place)
}

// widen takes another bound if that lies further in a direction, which is -1 or 1.
func (b *bound) widen(other bound, direction int64) {
	further := (other.day.Days() - b.day.Days()) * direction
	if b.day.IsEmpty() || further > 0 || further == 0 && other.position < b.position {
		*b = other
	}
}

func (j *job) dates(b *engine.Batch) ([]scalar.Date, error) {
	return b.Dates(j.Column, j.Header[j.Column].Name)
}

func (j *job) sort(run *engine.Run, in engine.Rows) error {
	return groupby.Apply(in, groupby.Step{
		Keys: j.Keys,
		Check: func(b *engine.Batch) error {
			_, err := j.dates(b)
			return err
		},
		Run: func(g *groupby.Groups) error {
			err := g.Each(j.add)
			j.groups += g.Len()
			return err
		},
	}).Each(run, nil)
}

func (j *job) add(rows *groupby.Rows) error {
	dates, err := j.dates(rows.Batch)
	if err != nil {
		return err
	}
	keys, bytes := engine.MakeDirty[string](rows.Arena, rows.Len), rows.Arena.Bytes(keySize * rows.Len)[:0]
	lowest, highest := -1, -1
	for row, date := range dates {
		day := date.Days()
		switch {
		case date.IsEmpty():
			day = noDay
		case lowest < 0:
			lowest, highest = row, row
		case day < dates[lowest].Days():
			lowest = row
		case day > dates[highest].Days():
			highest = row
		}
		bytes = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(bytes, rows.FirstPosition(row)), uint32(day+dayOffset))
		keys[row] = mem.View(bytes[row*keySize:])
	}
	if lowest >= 0 {
		j.mu.Lock()
		j.first.widen(bound{dates[lowest].Day(), rows.Positions[lowest], rows.Place(lowest)}, -1)
		j.last.widen(bound{dates[highest].Day(), rows.Positions[highest], rows.Place(highest)}, 1)
		j.mu.Unlock()
	}
	return j.sorter.Add(rows.Batch, keys)
}

// listDays settles which days each group must have, unless that makes too many rows.
func (j *job) listDays(rows int) error {
	const baseRows, rowsPerRow = 10_000_000, 100
	if !j.Start.IsEmpty() {
		j.first = bound{day: j.Start}
	}
	if !j.Stop.IsEmpty() {
		j.last = bound{day: j.Stop}
	}
	if j.first.day.IsEmpty() || j.last.day.IsEmpty() {
		return nil
	}
	n, most := int(j.last.day.Days()-j.first.day.Days())+1, baseRows+rowsPerRow*rows
	if j.MaxRows != nil {
		most = *j.MaxRows
	}
	span := fmt.Sprintf("there are %d days from %s to %s", n, j.first, j.last)
	const advice = "correct the date, give start and stop, or raise"
	switch {
	case n > j.MaxDays:
		return fmt.Errorf("%s; %s max_days from %d", span, advice, j.MaxDays)
	case n*j.groups > most:
		return fmt.Errorf("%s, which for %d groups makes %d rows; %s max_rows from %d", span, j.groups, n*j.groups, advice, most)
	}
	for i := range int64(n) {
		j.days = append(j.days, scalar.DayAt(j.first.day.Days()+i).String())
	}
	return nil
}
