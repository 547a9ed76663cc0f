// Package spill keeps rows for the steps that cannot stream them, such as join, sort and aggregate.
package spill

import (
	"cmp"
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// Buffer holds rows, in memory while the run's budget lasts and on disk past it. It is the one way in which weft
// keeps rows, and [Buffer.Split] is the one way in which it works on more of them than fit.
//
// Add batches from any worker, Seal the buffer, read it, and Free it. A sealed buffer has its rows in stream order, and
// is wholly in memory or wholly on disk.
type Buffer struct {
	Header engine.Header
	// Overhead is the memory per row that the owner will need beside the buffer, such as for an index.
	Overhead int

	run     *engine.Run
	sources *engine.SourceTable

	mu       sync.Mutex
	pages    []page
	slabs    [][]byte // the allocations
	slab     []byte   // what is left of the newest
	rows     int
	bytes    int64
	reserved int64
	file     *engine.SpillFile

	frames [][]byte // the memory from each multiple of frameSize in the space of refs on
}

// page is some consecutive records.
type page struct {
	data       []byte // nil if on disk
	fileOffset int64
	size, rows int
	ticket     uint64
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
func (p *Buffer) Add(b *engine.Batch, keys []string, words ...[]uint64) error {
	if b.Len == 0 {
		return nil
	}
	records := packer{runs: b.Runs(), keys: keys, words: words, marks: p.sources.Marks(b)}
	added := page{size: records.size(), rows: b.Len, ticket: b.Ticket()}
	var err error
	if added.data, err = p.allocate(added); err != nil {
		return err
	}
	if added.data != nil {
		mem.Supply(added.data)
		records.pack(added.data)
	} else {
		data := pageBuffer(b.Arena, added.size)
		records.pack(data)
		if added.fileOffset, err = p.file.Append(data[:added.size]); err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.addPage(added)
	if p.file != nil && (p.reserved > 0 || added.data != nil) {
		return p.evict()
	}
	return nil
}

// evict moves the pages that are in memory to disk. Once a buffer has spilled, they would only keep others from theirs.
func (p *Buffer) evict() (err error) {
	for i := range p.pages {
		if held := &p.pages[i]; held.data != nil {
			if held.fileOffset, err = p.file.Append(held.data[:held.size]); err != nil {
				return err
			}
			held.data = nil
		}
	}
	p.releaseMemory()
	return nil
}

func (p *Buffer) addPage(added page) {
	p.pages = append(p.pages, added)
	p.rows += added.rows
	p.bytes += int64(added.size)
}

// allocate returns memory for a page, or nil if the buffer has spilled.
func (p *Buffer) allocate(added page) (data []byte, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.file != nil {
		return nil, nil
	}
	size, grow := added.size+pagePadding, 0
	if size > len(p.slab) {
		grow = max(size, int(min(p.reserved, maxSlab, p.run.Memory/16)))
	}
	need := int64(grow + added.rows*p.Overhead)
	if !p.run.Reserve(need) {
		p.file, err = p.run.NewSpillFile()
		return nil, err
	}
	p.reserved += need
	if grow > 0 {
		p.slab = make([]byte, grow)
		p.slabs = append(p.slabs, p.slab)
	}
	data, p.slab = p.slab[:size], p.slab[size:]
	return data, nil
}

// Seal ends the adding.
func (p *Buffer) Seal() error {
	slices.SortStableFunc(p.pages, func(a, b page) int { return cmp.Compare(a.ticket, b.ticket) })
	if p.file == nil {
		p.address()
	}
	return nil
}

func (p *Buffer) address() {
	p.frames = [][]byte{nil}
	for i := range p.pages {
		held := &p.pages[i]
		held.ref = Ref(len(p.frames) * frameSize)
		for at := 0; at < held.size; at += frameSize {
			p.frames = append(p.frames, held.data[at:])
		}
	}
}

// Len returns the number of rows.
func (p *Buffer) Len() int { return p.rows }

// Bytes returns the memory that the buffer and its owner's overhead take, or would take if it were loaded.
func (p *Buffer) Bytes() int64 { return p.bytes + int64(p.rows*p.Overhead) }

// Run returns the run whose budget the buffer draws on.
func (p *Buffer) Run() *engine.Run { return p.run }

// RowBytes returns the size of an average record.
func (p *Buffer) RowBytes() int { return int(p.bytes / int64(max(p.rows, 1))) }

// Spilled reports whether the rows are on disk.
func (p *Buffer) Spilled() bool { return p.file != nil }

// Free gives the buffer's memory and disk space back. No record, and no string from one, may be read afterwards.
func (p *Buffer) Free() {
	mem.Discard(p.slabs...)
	p.releaseMemory()
	p.releaseFile()
	p.pages = nil
}

func (p *Buffer) releaseMemory() {
	p.run.Release(p.reserved)
	p.reserved, p.slabs, p.slab, p.frames = 0, nil, nil, nil
}

func (p *Buffer) releaseFile() {
	if p.file != nil {
		p.file.Release()
		p.file = nil
	}
}
