package table

import (
	"sync"
	"unsafe"
)

// Pages returns how many pieces the sealed pile has. They can be read in parallel.
func (p *Pile) Pages() int { return len(p.pages) }

// PageLen returns the number of rows in a page.
func (p *Pile) PageLen(index int) int { return p.pages[index].rows }

// Page returns the records of a page, from memory or through the arena from disk.
func (p *Pile) Page(a *Arena, index int) ([]*Record, error) {
	held := &p.pages[index]
	data := held.data
	if data == nil {
		data = pageBuffer(a, held.size)
		if err := p.file.read(data[:held.size], held.fileOffset); err != nil {
			return nil, err
		}
	}
	records, at := MakeDirty[*Record](a, held.rows), 0
	for i := range records {
		records[i] = recordAt(data, at)
		at += records[i].size()
	}
	return records, nil
}

// pageBuffer returns scratch memory that is aligned for records.
func pageBuffer(a *Arena, size int) []byte {
	words := MakeDirty[uint64](a, (size+pagePadding)/8)
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

// Ref returns the address of a record of a page, if the pile is in memory.
func (p *Pile) Ref(index int, r *Record) Ref {
	held := &p.pages[index]
	return held.ref + Ref(uintptr(unsafe.Pointer(r))-uintptr(unsafe.Pointer(&held.data[0])))
}

// Record returns the record at an address.
func (p *Pile) Record(ref Ref) *Record { return recordAt(p.frames[ref/frameSize], int(ref%frameSize)) }

// Prefetch is [Prefetch] for records, as far as an average one reaches.
func (p *Pile) Prefetch(records []*Record) {
	const most = 256 // the processor follows a longer record by itself
	Prefetch(records, int(min(p.bytes/int64(max(p.rows, 1)), most)))
}

// Batch returns records of the sealed pile as rows. A nil record gives a row of empty cells.
func (p *Pile) Batch(a *Arena, records []*Record) *Batch {
	lines, blank := MakeDirty[string](a, len(records)), BlankLine(len(p.Header))
	for i, r := range records {
		if lines[i] = blank; r != nil {
			lines[i] = r.Line()
		}
	}
	return p.block(records, lines, len(p.Header)).batch(a, len(records))
}

// Leading is [Pile.Batch] for the first width columns alone, which then need no indexing. The caller gives each
// record's line, cut after those columns.
func (p *Pile) Leading(a *Arena, records []*Record, lines []string, width int) []Column {
	return p.block(records, lines, width).columns(a)
}

func (p *Pile) block(records []*Record, lines []string, width int) *block {
	return &block{width: width, lines: lines, origin: origin{sources: p.sources.sources, records: records}}
}

// Each is [Stream.Each] for the sealed pile, with the record of each row.
func (p *Pile) Each(visit func(*Batch, []*Record) error) error {
	withRecords := func(b *Batch) error { return visit(b, b.anchor.block.origin.records) }
	return p.run.ProduceN(withRecords, p.Pages(), func(a *Arena, index int) (*Batch, error) {
		records, err := p.Page(a, index)
		return p.Batch(a, records), err
	})
}

// Stream returns the rows of the sealed pile.
func (p *Pile) Stream() Stream {
	each := func(_ *Run, visit Visit) error {
		return p.Each(func(b *Batch, _ []*Record) error { return visit(b) })
	}
	return Stream{Header: p.Header, Each: each, Repeatable: true, Bytes: p.bytes}
}

// PileUp runs a stream into a sealed pile.
func (r *Run) PileUp(s Stream) (*Pile, error) {
	pile := r.NewPile(s.Header)
	if err := s.Each(r, func(b *Batch) error { return pile.Add(b, nil) }); err != nil {
		return nil, err
	}
	return pile, pile.Seal()
}

// Hold returns a repeatable stream. If s is not one, its rows are piled up on first use and held until free is
// called or the run ends.
func Hold(s Stream) (held Stream, free func()) {
	if s.Repeatable {
		return s, func() {}
	}
	var (
		once sync.Once
		pile *Pile
		err  error
	)
	held = s.Pipe(s.Header, func(run *Run, visit Visit) error {
		if once.Do(func() { pile, err = run.PileUp(s) }); err != nil {
			return err
		}
		return pile.Stream().Each(run, visit)
	})
	held.Repeatable = true
	return held, func() {
		if pile != nil {
			pile.Free()
		}
	}
}
