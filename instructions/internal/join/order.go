package join

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/mem"
)

// rowOrder is a row's position in its side, from an [engine.Orderer].
type rowOrder = uint64

const orderDigits = 11

// orderCells returns cells that sort like the orders.
func orderCells(a *engine.Arena, orders []rowOrder) []string {
	cells, data := engine.MakeDirty[string](a, len(orders)), a.Bytes(orderDigits*len(orders))
	for i, order := range orders {
		cells[i] = orderCell(data[i*orderDigits:(i+1)*orderDigits], order)
	}
	return cells
}

func orderCell(cell []byte, order rowOrder) string {
	for d := len(cell) - 1; d >= 0; d-- {
		cell[d], order = '0'+byte(order%64), order/64
	}
	return mem.View(cell)
}

// numbered returns the rows with each row's order as a last column.
func numbered(run *engine.Run, s engine.Rows) engine.Rows {
	o := run.NewOrderer()
	return s.Map(s.Header.With(engine.Field{Name: "order"}), func(b *engine.Batch) error {
		b.Add(engine.PlainColumn(orderCells(b.Arena, o.Orders(b))))
		return nil
	})
}

func sortedBy(s engine.Rows, column int) engine.Rows {
	return orderby.Sort(s, func(b *engine.Batch) ([]string, error) { return b.Texts(column), nil })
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
