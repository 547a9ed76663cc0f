package summary

import (
	"fmt"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// scan works out one call for sorted rows, a chunk after another.
type scan interface {
	// next returns the result of each row as a column of out. Groups has where each row's group lies.
	next(out *engine.Batch, rows *chunk, groups []stretch) (engine.Column, error)
}

func (s *sequence) newScan(r *reader, i int) scan {
	call := s.calls[i]
	reach := func(d expression.Distance, from, to int) reach {
		// Days are earlier or later whichever way the rows are sorted.
		if d.Days && s.Order.Reverse[0] {
			from, to = -to, -from
		}
		return reach{days: d.Days, from: from, to: to, starts: cursor{reader: r}, ends: cursor{reader: r}}
	}
	switch n := call.Distance.N; call.Function {
	case "rank", "dense_rank", "row_number":
		return &ranking{dense: call.Function == "dense_rank", ties: call.Function != "row_number"}
	case "lag":
		return &shift{call: i, reach: reach(call.Distance, -n, -n), from: cursor{reader: r}}
	case "lead":
		return &shift{call: i, reach: reach(call.Distance, n, n), from: cursor{reader: r}}
	}
	return &sliding{
		call: i, reach: reach(s.Last, 1-s.Last.N, 0), frame: functions[call.Function].slide(call.Aggregate),
		head: cursor{reader: r}, tail: cursor{reader: r},
	}
}

// ranking is rank, dense_rank or row_number.
type ranking struct {
	ties, dense bool
	rank        int
	previous    []byte // the key of the row before
}

func (r *ranking) next(out *engine.Batch, rows *chunk, groups []stretch) (engine.Column, error) {
	ranks, previous := engine.MakeDirty[scalar.Number](out.Arena, out.Len), mem.View(r.previous)
	for row, record := range rows.records {
		switch place := rows.lo + row - groups[row].lo + 1; {
		case r.ties && record.Key() == previous:
		case r.dense && place > 1:
			r.rank++
		default:
			r.rank = place
		}
		ranks[row], previous = scalar.NewNumber(int64(r.rank), 0), record.Key()
	}
	r.previous = append(r.previous[:0], previous...)
	return out.NumberColumn(ranks), nil
}

// reach finds the rows of a row's group that lie between two distances from it, both included. From one row to the
// next, neither end of them moves back.
type reach struct {
	days         bool
	from, to     int
	found        stretch
	starts, ends cursor
}

func (r *reach) find(rows *chunk, row int, group stretch) stretch {
	position, day := rows.lo+row, rows.days[row]
	switch {
	case !r.days:
		r.found = stretch{min(max(position+r.from, group.lo), group.hi), min(max(position+r.to+1, group.lo), group.hi)}
	case day == noDay:
		r.found = stretch{group.hi, group.hi}
	default:
		r.found.lo = r.starts.passDays(max(r.found.lo, group.lo), group.hi, day+int64(r.from))
		r.found.hi = r.ends.passDays(max(r.found.hi, r.found.lo), group.hi, day+int64(r.to)+1)
	}
	return r.found
}

// shift is lag or lead.
type shift struct {
	call  int
	reach reach
	from  cursor
}

func (s *shift) next(out *engine.Batch, rows *chunk, groups []stretch) (engine.Column, error) {
	cells, builder := engine.Make[engine.Cell](out.Arena, out.Len), out.Arena.Builder()
	for row, group := range groups {
		found := s.reach.find(rows, row, group)
		if found.lo == found.hi {
			continue
		}
		if found.hi-found.lo > 1 {
			return engine.Column{}, rows.RowError(row, fmt.Errorf(
				"the group has %d rows on the day that is %dd from this one, and lag or lead needs one; "+
					"add columns to by, or aggregate by day first", found.hi-found.lo, max(s.reach.to, -s.reach.to)))
		}
		at := s.from.seek(found.lo)
		v := &s.from.chunk.values[s.call]
		builder.Bytes = append(builder.Bytes, v.texts[at]...)
		cells[row] = engine.Cell{Text: builder.Done(), Notation: v.column.Notation(at)}
	}
	return out.CellColumn(cells), nil
}

// sliding is an aggregate over the last rows or days. Each value enters its frame once and leaves it once, so the
// width of the frame does not matter.
type sliding struct {
	call       int
	reach      reach
	frame      frame
	held       stretch
	head, tail cursor
}

func (s *sliding) next(out *engine.Batch, rows *chunk, groups []stretch) (engine.Column, error) {
	results := frameResults{batch: out}
	for row, group := range groups {
		err := s.slide(s.reach.find(rows, row, group))
		if err == nil {
			err = s.frame.result(&results, row)
		}
		if err != nil {
			return engine.Column{}, rows.RowError(row, err)
		}
	}
	return results.column(), nil
}

func (s *sliding) slide(to stretch) (err error) {
	for position := s.held.lo; position < min(to.lo, s.held.hi) && err == nil; position++ {
		if m, ok := s.member(&s.tail, position); ok {
			err = s.frame.remove(m)
		}
	}
	for position := max(s.held.hi, to.lo); position < to.hi && err == nil; position++ {
		if m, ok := s.member(&s.head, position); ok {
			err = s.frame.add(m)
		}
	}
	s.held = to
	return err
}

// member returns the value at a position, and false if that is empty.
func (s *sliding) member(c *cursor, position int) (member, bool) {
	row := c.seek(position)
	m := member{&c.chunk.values[s.call], row, int64(position)}
	if s.reach.days {
		m.cohort = c.chunk.days[row]
	}
	return m, !m.isEmpty(row)
}
