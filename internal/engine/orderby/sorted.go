package orderby

import (
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
)

// Sorted is sorted rows that can be read from any position, any number of times and on any core.
type Sorted struct {
	buffer *spill.Buffer
	// Rows in memory stay where they are, and entries has their order. Others are copied in order, and starts has
	// the position of each page.
	entries []entry
	starts  []int
}

// Sorted takes the place of [Sorter.Each]. The result is valid until the sorter is freed.
func (s *Sorter) Sorted() (*Sorted, error) {
	err := s.buffer.Seal()
	if err != nil || s.buffer.Len() == 0 {
		return &Sorted{buffer: s.buffer}, err
	}
	if !s.buffer.Spilled() {
		s.entries, err = sortedBuffer{s.buffer}.sortEntries(s.shape.layout())
		return &Sorted{buffer: s.buffer, entries: s.entries}, err
	}
	unsorted := s.buffer
	s.buffer = spill.NewBuffer(unsorted.Run(), unsorted.Header)
	if err := s.emit(unsorted, s.buffer.AddRecords); err != nil {
		return nil, err
	}
	sorted, err := &Sorted{buffer: s.buffer, starts: []int{0}}, s.buffer.Seal()
	for page := range s.buffer.Pages() {
		sorted.starts = append(sorted.starts, sorted.starts[page]+s.buffer.PageLen(page))
	}
	return sorted, err
}

// Free gives the sorter's memory and disk space back.
func (s *Sorter) Free() {
	s.buffer.Free()
	if s.entries != nil {
		mem.Discard(mem.BytesOf(s.entries))
		s.entries = nil
	}
}

// Len returns the number of rows.
func (s *Sorted) Len() int { return s.buffer.Len() }

// BatchRows returns how many of the rows make a batch.
func (s *Sorted) BatchRows() int {
	return max(s.buffer.Run().BatchBytesFor(len(s.buffer.Header))/max(s.buffer.RowBytes(), 1), 1)
}

// Range returns the records from position lo up to hi.
func (s *Sorted) Range(a *engine.Arena, lo, hi int) ([]*spill.Record, error) {
	if lo == hi {
		return nil, nil
	}
	if s.starts == nil {
		return fetch(s.buffer, a, s.entries[lo:hi]), nil
	}
	records := engine.MakeDirty[*spill.Record](a, hi-lo)[:0]
	after, _ := slices.BinarySearch(s.starts, lo+1)
	for page := after - 1; s.starts[page] < hi; page++ {
		held, err := s.buffer.Page(a, page)
		if err != nil {
			return nil, err
		}
		records = append(records, held[max(lo-s.starts[page], 0):min(hi-s.starts[page], len(held))]...)
	}
	return records, nil
}

// Batch is [spill.Buffer.Batch].
func (s *Sorted) Batch(a *engine.Arena, records []*spill.Record) *engine.Batch {
	return s.buffer.Batch(a, records)
}
