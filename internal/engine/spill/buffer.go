// Package spill holds rows for the steps that cannot stream them, such as join, sort and aggregate, in memory while
// the run's budget lasts and on disk past it.
//
// # Algorithm
//
// Each batch that is added to a [Buffer] is packed into one page of [Record] values. A page has the same bytes in
// memory and on disk, so spilling it is one write, and reading it back needs no decoding.
//
// All buffers of a run reserve their memory from one budget. The first time that a reservation is refused, that
// buffer moves all its pages to a temporary file, and sends later pages straight there.
//
// Workers add pages in no set order, so [Buffer.Seal] sorts them by the sequence numbers of their batches. An owner
// that needs random access then looks at [Buffer.Spilled]. If the rows are on disk, it calls [Buffer.Split] to
// partition them, by hash for a join or a grouping and by key range for a sort, until a part is small enough to
// [Buffer.Load], and works on one part at a time.
//
// # Invariants
//
//   - A sealed buffer has its rows in input order, and is wholly in memory or wholly on disk.
//   - Split keeps the order of the rows within each part.
//   - A record in memory never moves, so any string of it is valid until [Buffer.Free] or [Buffer.Spill].
//   - Only Load goes over the budget, for rows that cannot be split further, such as those of one join key.
package spill

import (
	"cmp"
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// Buffer holds rows. Add batches from any worker, Seal the buffer, read it, and Free it.
type Buffer struct {
	Header engine.Header
	// Overhead is the memory per row that the owner will need beside the buffer, such as for an index.
	Overhead int
	// Table is memory of the owner's that counts in Overhead, and goes to disk and back with the rows.
	Table []uint64

	run     *engine.Run
	sources *engine.SourceTable

	mu       sync.Mutex
	pages    []page
	slabs    [][]byte // the allocations
	slab     []byte   // the unused end of the newest slab
	rows     int
	bytes    int64
	reserved int64
	file     *engine.SpillFile
	table    page // where Table is in the file

	frames []*byte // frames[i] is the address of Ref i*frameSize
}

// page is some consecutive records.
type page struct {
	data       []byte // nil if on disk
	fileOffset int64
	size, rows int
	first      int // the position of its first row, once the buffer is sealed
	sequence   uint64
	ref        Ref
}

// Ref is the address of a record in a buffer that is in memory. Refs rise in row order, are never 0, and fit in
// RefBits bits. Unlike pointers, they cost the garbage collector nothing.
type Ref uint64

// RefBits leaves room beside a Ref for part of a hash.
const RefBits = 40

const (
	frameSize = 64 << 10
	maxSlab   = 16 << 20
)

// NewBuffer returns an empty buffer for rows of these columns.
func NewBuffer(run *engine.Run, header engine.Header) *Buffer {
	return &Buffer{Header: header, run: run, sources: new(engine.SourceTable)}
}

// Add copies the rows of b into the buffer, each with its key (keys may be nil) and up to seven words.
func (buf *Buffer) Add(b *engine.Batch, keys []string, words ...[]uint64) error {
	if b.Len == 0 {
		return nil
	}
	records := packer{segments: b.Segments(), keys: keys, words: words, marks: buf.sources.Marks(b)}
	added := page{size: records.size(), rows: b.Len, sequence: b.Sequence()}
	var err error
	if added.data, err = buf.allocate(added); err != nil {
		return err
	}
	if added.data != nil {
		mem.Supply(added.data)
		records.pack(added.data)
	} else {
		data := pageBuffer(b.Arena, added.size)
		records.pack(data)
		if added.fileOffset, err = buf.file.Append(data[:added.size]); err != nil {
			return err
		}
	}
	buf.mu.Lock()
	defer buf.mu.Unlock()
	buf.addPage(added)
	if buf.file != nil && (buf.reserved > 0 || added.data != nil) {
		return buf.evict()
	}
	return nil
}

// AddRecords is [Buffer.Add] for the rows of another buffer, with their keys and words.
func (buf *Buffer) AddRecords(b *engine.Batch, records []*Record) error {
	keys, words := engine.MakeDirty[string](b.Arena, b.Len), make([][]uint64, records[0].words())
	for w := range words {
		words[w] = Words[uint64](b.Arena, records, w)
	}
	for i, r := range records {
		keys[i] = r.Key()
	}
	return buf.Add(b, keys, words...)
}

// Spill moves a sealed buffer to disk. After [Buffer.Load] each record has the Ref that it had.
func (buf *Buffer) Spill() (err error) {
	if buf.Spilled() {
		return nil
	}
	if buf.file, err = buf.run.NewSpillFile(); err != nil {
		return err
	}
	buf.table.size = len(buf.Table)
	if buf.table.fileOffset, err = buf.file.Append(mem.BytesOf(buf.Table)); err != nil {
		return err
	}
	buf.Table = nil
	return buf.evict()
}

// evict moves the pages that are in memory to disk, which leaves the budget to buffers that may still fit.
func (buf *Buffer) evict() (err error) {
	for i := range buf.pages {
		if held := &buf.pages[i]; held.data != nil {
			if held.fileOffset, err = buf.file.Append(held.data[:held.size]); err != nil {
				return err
			}
			held.data = nil
		}
	}
	buf.releaseMemory()
	return nil
}

func (buf *Buffer) addPage(added page) {
	buf.pages = append(buf.pages, added)
	buf.rows += added.rows
	buf.bytes += int64(added.size)
}

// allocate returns memory for a page, or nil if the buffer has spilled.
func (buf *Buffer) allocate(added page) (data []byte, err error) {
	buf.mu.Lock()
	defer buf.mu.Unlock()
	if buf.file != nil {
		return nil, nil
	}
	size, grow := added.size+pagePadding, 0
	if size > len(buf.slab) {
		grow = max(size, int(min(buf.reserved, maxSlab, buf.run.Memory/16)))
	}
	need := int64(grow + added.rows*buf.Overhead)
	if !buf.run.Reserve(need) {
		buf.file, err = buf.run.NewSpillFile()
		return nil, err
	}
	buf.reserved += need
	if grow > 0 {
		buf.slab = make([]byte, grow)
		buf.slabs = append(buf.slabs, buf.slab)
	}
	data, buf.slab = buf.slab[:size], buf.slab[size:]
	return data, nil
}

// Seal puts the rows in input order. No row may be added afterwards.
func (buf *Buffer) Seal() {
	slices.SortStableFunc(buf.pages, func(a, b page) int { return cmp.Compare(a.sequence, b.sequence) })
	for i := 1; i < len(buf.pages); i++ {
		buf.pages[i].first = buf.pages[i-1].first + buf.pages[i-1].rows
	}
	if buf.file == nil {
		buf.address()
	}
}

func (buf *Buffer) address() {
	buf.frames = []*byte{nil}
	for i := range buf.pages {
		held := &buf.pages[i]
		held.ref = Ref(len(buf.frames) * frameSize)
		for at := 0; at < held.size; at += frameSize {
			buf.frames = append(buf.frames, &held.data[at])
		}
	}
}

// Len returns the number of rows.
func (buf *Buffer) Len() int { return buf.rows }

// Bytes returns the memory that the buffer and its owner's overhead take, or would take if it were loaded.
func (buf *Buffer) Bytes() int64 { return buf.bytes + int64(buf.rows*buf.Overhead) }

// Run returns the run whose budget the buffer draws on.
func (buf *Buffer) Run() *engine.Run { return buf.run }

// RowBytes returns the size of an average record.
func (buf *Buffer) RowBytes() int { return int(buf.bytes / int64(max(buf.rows, 1))) }

// Spilled reports whether the rows are on disk.
func (buf *Buffer) Spilled() bool { return buf.file != nil }

// Free gives the buffer's memory and disk space back. No record, and no string from one, may be read afterwards.
func (buf *Buffer) Free() {
	mem.Discard(append(buf.slabs, mem.BytesOf(buf.Table))...)
	buf.releaseMemory()
	buf.releaseFile()
	buf.pages, buf.Table = nil, nil
}

func (buf *Buffer) releaseMemory() {
	buf.run.Release(buf.reserved)
	buf.reserved, buf.slabs, buf.slab, buf.frames = 0, nil, nil, nil
}

func (buf *Buffer) releaseFile() {
	if buf.file != nil {
		buf.file.Release()
		buf.file = nil
	}
}
