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
func (buf *Buffer) Parts() int { return int(min(buf.Bytes()/buf.run.PartBytes()+2, maxParts)) }

// Split partitions the records of a sealed buffer into n sealed buffers on disk, keeping their order, and frees the buffer.
// partOf is called on every core.
func (buf *Buffer) Split(n int, partOf func(*Record) int) ([]*Buffer, error) {
	defer buf.Free()
	file, err := buf.run.NewSpillFile()
	if err != nil {
		return nil, err
	}
	defer file.Release()
	pageSize := int(min(max(buf.run.Memory/int64(4*n), minPartPage), maxPartPage, int64(buf.run.BatchBytes)))
	parts, writers := make([]*Buffer, n), make([]partWriter, n)
	for i := range parts {
		parts[i] = &Buffer{Header: buf.Header, Overhead: buf.Overhead, run: buf.run, sources: buf.sources, file: file.Share()}
		writers[i] = partWriter{buffer: parts[i], pageSize: pageSize}
	}
	turn := new(engine.Turn)
	err = buf.Each(func(b *engine.Batch, records []*Record) error {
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
		parts[i].Seal()
	}
	return parts, err
}

// partWriter gathers records into the pages of a buffer on disk.
type partWriter struct {
	buffer   *Buffer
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
	offset, err := w.buffer.file.Append(w.data)
	w.buffer.addPage(page{fileOffset: offset, size: len(w.data), rows: w.rows})
	w.data, w.rows = w.data[:0], 0
	return err
}

// Load brings a sealed buffer into memory, even past the budget: the caller has split it as far as it can.
func (buf *Buffer) Load() error {
	if !buf.Spilled() {
		return nil
	}
	buf.reserved = buf.Bytes()
	buf.run.Overdraw(buf.reserved)
	memory := mem.MakeLarge[byte](int(buf.bytes) + pagePadding)
	buf.slabs = append(buf.slabs, memory)
	for i := range buf.pages {
		held := &buf.pages[i]
		held.data, memory = memory[:held.size+pagePadding], memory[held.size:]
	}
	err := buf.run.Parallel(len(buf.pages), func(_ *engine.Arena, i int) error {
		held := &buf.pages[i]
		return buf.file.Read(held.data[:held.size], held.fileOffset)
	})
	if buf.Table = make([]uint64, buf.table.size); err == nil {
		err = buf.file.Read(mem.BytesOf(buf.Table), buf.table.fileOffset)
	}
	buf.releaseFile()
	buf.address()
	return err
}

// FreeAll frees the parts of a split.
func FreeAll(buffers []*Buffer) {
	for _, buf := range buffers {
		buf.Free()
	}
}
