package orderby

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
)

// Sorted is sorted rows that can be read from any position, any number of times and on any core.
type Sorted struct {
	buffer *spill.Buffer
	// Rows in memory stay where they are, and entries has their order. Others are copied in order, and have none.
	entries []entry
}

// Sorted takes the place of [Sorter.Each]. The result is valid until the sorter is freed.
func (s *Sorter) Sorted() (_ *Sorted, err error) {
	unsorted := s.buffer
	if unsorted.Seal(); unsorted.Spilled() {
		s.buffer = spill.NewBuffer(unsorted.Run(), unsorted.Header)
		err = s.emit(unsorted, s.buffer.AddRecords)
		s.buffer.Seal()
	} else if unsorted.Len() > 0 {
		s.entries, err = sortedBuffer{unsorted}.sortEntries(s.shape.layout())
	}
	return &Sorted{s.buffer, s.entries}, err
}

// Free gives the sorter's memory and disk space back.
func (s *Sorter) Free() {
	s.buffer.Free()
	mem.Discard(mem.BytesOf(s.entries))
	s.entries = nil
}

// Len returns the number of rows.
func (s *Sorted) Len() int { return s.buffer.Len() }

// BatchRows returns how many of the rows make a batch.
func (s *Sorted) BatchRows() int {
	return max(s.buffer.Run().BatchBytesFor(len(s.buffer.Header))/max(s.buffer.RowBytes(), 1), 1)
}

// Range returns the records from position lo up to hi.
func (s *Sorted) Range(a *engine.Arena, lo, hi int) ([]*spill.Record, error) {
	if s.entries == nil {
		return s.buffer.Range(a, lo, hi)
	}
	return fetch(s.buffer, a, s.entries[lo:hi]), nil
}

// Batch is [spill.Buffer.Batch].
func (s *Sorted) Batch(a *engine.Arena, records []*spill.Record) *engine.Batch {
	return s.buffer.Batch(a, records)
}
