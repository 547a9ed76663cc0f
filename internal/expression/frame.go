package expression

import (
	"time"

	"github.com/weft/weft/internal/engine"
)

// frame is the rows of a batch that a part of an expression is evaluated on. There is at least one.
type frame struct {
	len     int
	rows    []int32 // the batch's row for each of the frame's; nil if they are the same
	batch   *engine.Batch
	header  engine.Header
	zone    *time.Location
	failure *failure
	item    *currentItem // inside a predicate
	caught  []bool       // inside try: the batch's rows that have failed
}

// failure keeps the first error of the earliest row that has one.
type failure struct {
	row int
	err error
}

func newFrame(b *engine.Batch, header engine.Header, zone *time.Location) *frame {
	return &frame{len: b.Len, batch: b, header: header, zone: zone, failure: &failure{row: b.Len}}
}

func (f *frame) batchRow(row int) int {
	if f.rows == nil {
		return row
	}
	return int(f.rows[row])
}

// take returns a frame of some of the rows, which are in order.
func (f *frame) take(rows []int32) *frame {
	if len(rows) == f.len {
		return f
	}
	taken := *f
	taken.len, taken.rows = len(rows), rows
	if f.rows != nil {
		taken.rows = engine.Gather(f.batch.Arena, f.rows, rows)
	}
	return &taken
}

// aside returns a frame of the same rows whose errors are dropped, to evaluate something a second time.
func (f *frame) aside() *frame {
	again := *f
	again.failure, again.caught = &failure{}, nil
	return &again
}

// only returns a batch of the frame's rows and one column.
func (f *frame) only(column columnRef) *engine.Batch {
	alone := *f.batch
	alone.Columns = alone.Columns[column.index():][:1]
	if f.rows == nil {
		return &alone
	}
	return alone.Take(f.rows)
}

// results returns an empty value for each row.
func results[T any](f *frame) []T { return engine.Make[T](f.batch.Arena, f.len) }
