package engine

import (
	"context"
	"errors"
)

// Visit receives a table's batches, on several cores at once and in no set order. No batch is empty.
type Visit func(*Batch) error

// Rows is a table that is made as it is read. Building one reads no row.
type Rows struct {
	Header Header
	// Each makes the rows. Call it once, unless they are Repeatable.
	Each func(*Run, Visit) error

	// Repeatable says that Each may be called again, and gives the same rows without a side effect.
	Repeatable bool
	// Bytes is a rough size, or 0 if none is known.
	Bytes int64
	// Blocks is set where the rows are stored in blocks that can be read alone.
	Blocks *Blocks
	// Project is set where columns can be left unread. It returns the same rows, with only these columns filled.
	Project func(columns []int) Rows
}

// ErrEnough is what a Visit returns to stop the rows early. It comes back from Each.
var ErrEnough = errors.New("no more rows are wanted")

// Pipe returns the rows that the function each makes from s. They are taken to be of about the same size.
func (s Rows) Pipe(header Header, each func(*Run, Visit) error) Rows {
	return Rows{Header: header, Each: each, Bytes: s.Bytes}
}

// Map changes each batch in place, on every core.
func (s Rows) Map(header Header, change func(*Batch) error) Rows {
	return s.Pipe(header, func(run *Run, visit Visit) error {
		return s.Each(run, func(b *Batch) error {
			if err := change(b); err != nil || b.Len == 0 {
				return err
			}
			return visit(b)
		})
	})
}

// MapInOrder is [Rows.Map] for a change that needs to see one batch at a time, in row order.
func (s Rows) MapInOrder(header Header, change func(*Batch) error) Rows {
	return s.Map(header, InOrder(change))
}

// InOrder makes visit see one batch at a time, in row order.
func InOrder(visit Visit) Visit {
	turn := new(Turn)
	return func(b *Batch) error { return turn.Do(b, func() error { return visit(b) }) }
}

// Expand is [Rows.Map] for a change that multiplies rows. It calls next for each batch, and then the function
// that next returns until that has no more, so that only one piece of the result is in memory at a time.
// A piece is made from the batch with [Batch.Take].
func (s Rows) Expand(header Header, next func(*Batch) (Pieces, error)) Rows {
	return s.Pipe(header, func(run *Run, visit Visit) error {
		return s.Each(run, func(b *Batch) error {
			pieces, err := next(b)
			if err != nil {
				return err
			}
			return b.Emit(pieces, visit)
		})
	})
}

// Pieces returns the next piece of a result, and whether another follows. What it takes from the arena lasts for
// that piece only.
type Pieces func() (piece *Batch, more bool, err error)

// Emit passes on the pieces that the batch becomes, in its place.
func (b *Batch) Emit(pieces Pieces, visit Visit) error {
	rewind, moreOutside := b.Arena.Mark(), b.more
	var unindexed []*grid
	for _, column := range b.Columns {
		if column.grid.starts == nil {
			unindexed = append(unindexed, column.grid)
		}
	}
	for {
		piece, more, err := pieces()
		if err == nil && piece.Len > 0 {
			piece.worker, piece.more = b.worker, more || moreOutside
			err = visit(piece)
		}
		if err != nil || !more {
			return err
		}
		if err := context.Cause(b.worker.pool.run.ctx); err != nil {
			return err
		}
		// An index that was built for the piece goes with the piece's memory.
		for _, g := range unindexed {
			g.starts = nil
		}
		rewind()
	}
}

// Then returns rows that call done after the last of them.
func (s Rows) Then(done func() error) Rows {
	return s.Pipe(s.Header, func(run *Run, visit Visit) error {
		if err := s.Each(run, visit); err != nil {
			return err
		}
		return done()
	})
}

// Each is the type of [Rows.Each].
type Each = func(*Run, Visit) error

// Wrap returns the same rows, with every pass over them going through around. It keeps Repeatable, Blocks and Project.
func (s Rows) Wrap(around func(each Each, run *Run, visit Visit) error) Rows {
	wrapped := s
	wrapped.Each = func(run *Run, visit Visit) error { return around(s.Each, run, visit) }
	if s.Project != nil {
		wrapped.Project = func(columns []int) Rows { return s.Project(columns).Wrap(around) }
	}
	if s.Blocks != nil {
		wrapped.Blocks = new(*s.Blocks)
		wrapped.Blocks.Only = func(blocks []int) Rows { return s.Blocks.Only(blocks).Wrap(around) }
	}
	return wrapped
}

// Sliced cuts batches into pieces where the steps that follow, at this much scratch memory per row, would otherwise
// take more than a worker's share of the budget.
func (s Rows) Sliced(bytesPerRow int) Rows {
	const leastBytes, mostBytes, leastRows = 4 << 20, 64 << 20, 64
	return s.Wrap(func(each Each, run *Run, visit Visit) error {
		share := min(max(run.Memory/int64(4*run.Workers), leastBytes), mostBytes)
		most := max(int(share)/max(bytesPerRow, 1), leastRows)
		return each(run, func(b *Batch) error {
			if b.Len <= most {
				return visit(b)
			}
			// An index that is built for one piece goes with it, and would be built again for each.
			for _, column := range b.Columns {
				if g := column.grid; g.starts == nil && g.width > 1 {
					g.indexLines(b.Arena)
				}
			}
			to := 0
			return b.Emit(func() (*Batch, bool, error) {
				from := to
				to = min(from+most, b.Len)
				return b.Slice(from, to), to < b.Len, nil
			}, visit)
		})
	})
}

// Pick returns the rows with these columns.
func (s Rows) Pick(columns []int) Rows {
	return s.Map(s.Header.Pick(columns), func(b *Batch) error {
		b.Pick(columns)
		return nil
	})
}

// BlankExcept empties all columns but these, so that a step which holds rows does not hold cells that it never reads.
func (s Rows) BlankExcept(columns []int) Rows {
	return s.Map(s.Header, func(b *Batch) error {
		b.Columns = b.Spread(pick(b.Columns, columns), columns, len(b.Columns))
		return nil
	})
}

// Empty returns a table with no rows.
func Empty(header Header) Rows {
	return Rows{Header: header, Each: func(*Run, Visit) error { return nil }, Repeatable: true}
}
