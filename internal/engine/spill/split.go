package spill

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

const (
	maxParts    = 256
	maxPartPage = 128 << 10
	minPartPage = 4 << 10
)

// Parts returns how many parts to split the buffer into, so that each should fit in memory.
func (p *Buffer) Parts() int { return int(min(p.Bytes()/p.run.PartBytes()+2, maxParts)) }

// Split deals the records of a sealed buffer out to n sealed buffers on disk, keeping their order, and frees the buffer.
// partOf is called on every core.
func (p *Buffer) Split(n int, partOf func(*Record) int) ([]*Buffer, error) {
	defer p.Free()
	file, err := p.run.NewSpillFile()
	if err != nil {
		return nil, err
	}
	defer file.Release()
	pageSize := int(min(max(p.run.Memory/int64(4*n), minPartPage), maxPartPage, int64(p.run.BatchBytes)))
	parts, writers := make([]*Buffer, n), make([]partWriter, n)
	for i := range parts {
		parts[i] = &Buffer{Header: p.Header, Overhead: p.Overhead, run: p.run, sources: p.sources, file: file.Share()}
		writers[i] = partWriter{pile: parts[i], pageSize: pageSize}
	}
	turn := new(engine.Turn)
	err = p.Each(func(b *engine.Batch, records []*Record) error {
		targets := engine.MakeDirty[*partWriter](b.Arena, len(records))
		for i, r := range records {
			targets[i] = &writers[partOf(r)]
		}
		return turn.Do(b, func() error {
			for i, r := range records {
				if err := targets[i].write(r); err != nil {
					return err
				}
			}
			return nil
		})
	})
	for i := 0; i < n && err == nil; i++ {
		err = writers[i].flush()
	}
	return parts, err
}

// partWriter gathers records into the pages of a buffer on disk.
type partWriter struct {
	pile     *Buffer
	pageSize int
	data     []byte
	rows     int
}

func (w *partWriter) write(r *Record) error {
	if len(w.data)+r.size() > w.pageSize {
		if err := w.flush(); err != nil {
			return err
		}
	}
	if w.data == nil {
		w.data = make([]byte, 0, w.pageSize)
	}
	w.data = append(w.data, r.bytes()...)
	w.rows++
	return nil
}

func (w *partWriter) flush() error {
	if w.rows == 0 {
		return nil
	}
	offset, err := w.pile.file.Append(w.data)
	w.pile.addPage(page{fileOffset: offset, size: len(w.data), rows: w.rows})
	w.data, w.rows = w.data[:0], 0
	return err
}

// Load brings a sealed buffer into memory, even past the budget: the caller has split it as far as it can.
func (p *Buffer) Load() error {
	if !p.Spilled() {
		return nil
	}
	p.reserved = p.Bytes()
	p.run.Overdraw(p.reserved)
	memory := mem.MakeLarge[byte](int(p.bytes) + pagePadding)
	p.slabs = append(p.slabs, memory)
	for i := range p.pages {
		held := &p.pages[i]
		held.data, memory = memory[:held.size+pagePadding], memory[held.size:]
	}
	err := p.run.Parallel(len(p.pages), func(_ *engine.Arena, i int) error {
		held := &p.pages[i]
		return p.file.Read(held.data[:held.size], held.fileOffset)
	})
	p.releaseFile()
	p.address()
	return err
}

// FreeAll frees the parts of a split.
func FreeAll(piles []*Buffer) {
	for _, p := range piles {
		p.Free()
	}
}
