package join

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/mem"
)

// rowOrder is a row's position in its side, from an [engine.Orderer].
type rowOrder = uint64

// orderDigits is how many digits of base 64 an order has as a cell.
const orderDigits = 11

// orderCells returns cells that sort like the orders.
func orderCells(a *engine.Arena, orders []rowOrder) []string {
	cells, data := engine.MakeDirty[string](a, len(orders)), a.Bytes(orderDigits*len(orders))
	for i, order := range orders {
		cell := data[i*orderDigits:][:orderDigits]
		for d := orderDigits - 1; d >= 0; d-- {
			cell[d], order = '0'+byte(order%64), order/64
		}
		cells[i] = mem.View(cell)
	}
	return cells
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
