package spill

import (
	"sort"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// Pages returns how many pieces the sealed buffer has. They can be read in parallel.
func (buf *Buffer) Pages() int { return len(buf.pages) }

// PageLen returns the number of rows in a page.
func (buf *Buffer) PageLen(index int) int { return buf.pages[index].rows }

// Page returns the records of a page, from memory or through the arena from disk.
func (buf *Buffer) Page(a *engine.Arena, index int) ([]*Record, error) {
	held := &buf.pages[index]
	data := held.data
	if data == nil {
		data = pageBuffer(a, held.size)
		if err := buf.file.Read(data[:held.size], held.fileOffset); err != nil {
			return nil, err
		}
	}
	records, at := engine.MakeDirty[*Record](a, held.rows), 0
	for i := range records {
		records[i] = recordAt(data, at)
		at += records[i].size()
	}
	return records, nil
}

// Range returns the records from position lo up to hi.
func (buf *Buffer) Range(a *engine.Arena, lo, hi int) ([]*Record, error) {
	records := engine.MakeDirty[*Record](a, hi-lo)[:0]
	for i := sort.Search(len(buf.pages), func(i int) bool { return buf.pages[i].first > lo }) - 1; lo < hi; i++ {
		held, err := buf.Page(a, i)
		if err != nil {
			return nil, err
		}
		held = held[lo-buf.pages[i].first:]
		records, lo = append(records, held[:min(len(held), hi-lo)]...), lo+len(held)
	}
	return records, nil
}

// pageBuffer returns scratch memory that is aligned for records.
func pageBuffer(a *engine.Arena, size int) []byte {
	words := engine.MakeDirty[uint64](a, (size+pagePadding)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

// Ref returns the address of a record of a page, if the buffer is in memory.
func (buf *Buffer) Ref(index int, r *Record) Ref {
	held := &buf.pages[index]
	return held.ref + Ref(uintptr(unsafe.Pointer(r))-uintptr(unsafe.Pointer(&held.data[0])))
}

// Record returns the record at an address.
func (buf *Buffer) Record(ref Ref) *Record {
	return (*Record)(unsafe.Add(unsafe.Pointer(buf.frames[ref/frameSize]), ref%frameSize))
}

// Prefetch is [mem.Prefetch] for records, as far as an average one reaches.
func (buf *Buffer) Prefetch(records []*Record) {
	const most = 256 // the processor follows a longer record by itself
	mem.Prefetch(records, min(buf.RowBytes(), most))
}

// Batch returns records of the sealed buffer as rows. A nil record gives a row of empty cells.
func (buf *Buffer) Batch(a *engine.Arena, records []*Record) *engine.Batch {
	lines, blank := engine.MakeDirty[string](a, len(records)), engine.BlankLine(len(buf.Header))
	for i, r := range records {
		if lines[i] = blank; r != nil {
			lines[i] = r.Line()
		}
	}
	return buf.Leading(a, records, lines, len(buf.Header))
}

// Leading is [Buffer.Batch] for the first width columns alone, which then need no indexing. The caller gives each
// record's line, cut after those columns.
func (buf *Buffer) Leading(a *engine.Arena, records []*Record, lines []string, width int) *engine.Batch {
	return engine.HeldBatch(a, lines, width, buf.sources.Sources(), recordMarks(records))
}

// Each is [engine.Rows.Each] for the sealed buffer, with the record of each row.
func (buf *Buffer) Each(visit func(*engine.Batch, []*Record) error) error {
	return buf.run.Parallel(buf.Pages(), func(a *engine.Arena, index int) error {
		records, err := buf.Page(a, index)
		if err != nil {
			return err
		}
		return visit(buf.Batch(a, records), records)
	})
}

// Stream returns the rows of the sealed buffer.
func (buf *Buffer) Stream() engine.Rows {
	each := func(_ *engine.Run, visit engine.Visit) error {
		return buf.Each(func(b *engine.Batch, _ []*Record) error { return visit(b) })
	}
	return engine.Rows{Header: buf.Header, Each: each, Repeatable: true, Bytes: buf.bytes}
}

// Positioned is [Buffer.Stream] for rows that have their [engine.Batch.Positions] in one of their words.
func (buf *Buffer) Positioned(word int) engine.Rows {
	return engine.Rows{Header: buf.Header, Each: func(_ *engine.Run, visit engine.Visit) error {
		return buf.Each(func(b *engine.Batch, records []*Record) error {
			b.Positions = Words[uint64](b.Arena, records, word)
			return visit(b)
		})
	}}
}

// All reads rows into a sealed buffer.
func All(run *engine.Run, s engine.Rows) (*Buffer, error) {
	buffer := NewBuffer(run, s.Header)
	if err := s.Each(run, func(b *engine.Batch) error { return buffer.Add(b, nil) }); err != nil {
		buffer.Free()
		return nil, err
	}
	buffer.Seal()
	return buffer, nil
}

// Repeatable returns rows that can be read again. If s cannot, it is buffered on first use and held until free is
// called or the run ends.
func Repeatable(s engine.Rows) (held engine.Rows, free func()) {
	if s.Repeatable {
		return s, func() {}
	}
	var (
		once   sync.Once
		buffer *Buffer
		err    error
	)
	held = s.Pipe(s.Header, func(run *engine.Run, visit engine.Visit) error {
		if once.Do(func() { buffer, err = All(run, s) }); err != nil {
			return err
		}
		return buffer.Stream().Each(run, visit)
	})
	held.Repeatable = true
	return held, func() {
		if buffer != nil {
			buffer.Free()
		}
	}
}
