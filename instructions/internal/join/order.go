package join

import (
	"encoding/binary"
	"encoding/hex"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
)

// rowOrder is a row's position in its side, from an [engine.Orderer].
type rowOrder = uint64

// appendOrder appends an order as a cell that sorts like it.
func appendOrder(cell []byte, order rowOrder) []byte {
	return hex.AppendEncode(cell, binary.BigEndian.AppendUint64(make([]byte, 0, 8), order))
}

// inOrder sorts rows by their [engine.Batch.Positions].
func inOrder(s engine.Rows) engine.Rows {
	return orderby.Sort(s, func(b *engine.Batch) ([]string, error) { return orderby.PositionKeys(b.Arena, b.Positions), nil })
}

// positioned numbers rows from 1, in the bits of their positions from shift up.
func positioned(s engine.Rows, shift int) engine.Rows {
	return s.Pipe(s.Header, func(run *engine.Run, visit engine.Visit) error {
		var turn engine.Turn
		var rows uint64
		return s.Each(run, func(b *engine.Batch) error {
			var last uint64
			if err := turn.Do(b, func() error { last, rows = rows, rows+uint64(b.Len); return nil }); err != nil {
				return err
			}
			b.Positions = engine.MakeDirty[uint64](b.Arena, b.Len)
			for row := range b.Positions {
				b.Positions[row] = (last + uint64(row) + 1) << shift
			}
			return visit(b)
		})
	})
}
