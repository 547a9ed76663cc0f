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
	columns, size := make([][]string, len(b.Columns)), binary.MaxVarintLen32
	for c := range columns {
		columns[c] = b.Texts(c)
		for _, cell := range columns[c] {
			size += 1 + len(cell) + len(cell)>>7
		}
	}
	data := b.Arena.Bytes(size)
	at := binary.PutUvarint(data, uint64(b.Len))
	for _, cells := range columns {
		for _, cell := range cells {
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

// column fills cells from the first column, and returns the other columns.
func (k block) column(cells []string) block {
	at := 0
	for row := range cells {
		length, size := uint64(k[at]), 1
		if length >= 0x80 {
			length, size = binary.Uvarint(k[at:])
		}
		at += size + int(length)
		cells[row] = mem.View(k[at-int(length) : at])
	}
	return k[at:]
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
