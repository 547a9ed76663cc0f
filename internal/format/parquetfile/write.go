package parquetfile

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/typing"
)

// Write writes a table. Empty cells are null, typed columns keep their types, and the rest are strings.
//
// Each batch is copied into a block, column by column, and runs of blocks become row groups. A decimal's scale goes
// into the schema, so if any column is typed, the blocks wait in a spool until every cell has been seen.
func Write(run *engine.Run, w io.Writer, s engine.Rows) error {
	profiles := typing.NewTable(s.Header, storedType)
	writeBlocks := func(to io.Writer) error { return output.Ordered(run, to, s, encodeBlock) }
	if slices.ContainsFunc(s.Header, func(f engine.Field) bool { return storedType(f) != engine.TextType }) {
		waiting := &spooledBlocks{spool: input.Spool{Dir: run.SpillDir}}
		defer waiting.spool.Close()
		if err := output.Ordered(run, waiting, s.Map(s.Header, profiles.Add), encodeBlock); err != nil {
			return err
		}
		writeBlocks = waiting.replay
	}
	f := newFile(run, w, s.Header, profiles.Types())
	if err := writeBlocks(f); err != nil {
		_ = f.encoding.Wait()
		return err
	}
	return f.finish()
}

// storedType leaves a column of a CSV file text. If its cells chose, the schema could differ from one day to the next.
func storedType(field engine.Field) engine.Type {
	if t := output.TypeOf(field); t != engine.Untyped {
		return t
	}
	return engine.TextType
}

// A block is the number of its rows, and then the cells of one column after another, each with its length before it.
// The numbers are varints.
type block []byte

func encodeBlock(b *engine.Batch) ([]byte, error) {
	// The rows as the engine keeps them, with a byte between cells, bound the block's size. A length takes that one byte,
	// and at most one more for every 128 that it counts.
	segments := b.Segments()
	size := segments.Size() + b.Len*len(segments)
	data := b.Arena.Bytes(binary.MaxVarintLen32 + size + size>>7)
	at := binary.PutUvarint(data, uint64(b.Len))
	for c := range b.Columns {
		for _, cell := range b.Texts(c) {
			at += binary.PutUvarint(data[at:], uint64(len(cell)))
			at += mem.CopyText(data[at:], cell)
		}
	}
	return data[:at], nil
}

// rows returns the number of rows, and the columns.
func (k block) rows() (int, block) {
	rows, size := binary.Uvarint(k)
	return int(rows), k[size:]
}

// cell returns the cell at an offset, and the offset of the next.
func (k block) cell(at int) (cell []byte, next int) {
	length, size := binary.Uvarint(k[at:])
	next = at + size + int(length)
	return k[at+size : next], next
}

// spooledBlocks keeps the blocks that are written to it, to write them again one by one.
type spooledBlocks struct {
	spool   input.Spool
	extents []input.Extent
}

func (s *spooledBlocks) Write(data []byte) (int, error) {
	at, err := s.spool.Append(data)
	s.extents = append(s.extents, at)
	return len(data), err
}

func (s *spooledBlocks) replay(w io.Writer) error {
	var a engine.Arena
	for _, at := range s.extents {
		a.Reset()
		data, err := s.spool.Load(&a, at)
		if err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
	}
	return nil
}
