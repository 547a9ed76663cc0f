package share

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// Column is the amounts of one column of a batch.
type Column struct {
	Batch *engine.Batch
	Index int
	Field engine.Field
	// Places is the least number of decimal places that a share has.
	Places int
}

// SplitCell sets a share for each weight, from the text of a row's cell. Without weights it sets all shares, evenly.
// It sets none if the cell has no amount.
func (s *Splitter) SplitCell(c Column, row int, text string, weights []scalar.Number, to *engine.Builder, shares []string) error {
	column := c.Batch.Columns[c.Index]
	amount, err := column.Number(row, text)
	if err != nil {
		return c.Batch.CellError(row, c.Index, c.Field.Name, err)
	}
	if amount.IsEmpty() {
		return nil
	}
	style := styleOf(text, amount, c.Field.Type)
	if amount, err = style.pad(amount, c.Places, column.Notation(row)); err != nil {
		return c.Batch.CellError(row, c.Index, c.Field.Name, scalar.Unreadable(text, err))
	}
	if weights == nil {
		share, left := s.splitEvenly(amount, len(shares))
		for i := len(shares) - 1; i >= 0; i-- {
			if i == left-1 {
				share.Add(share, one)
			} else if i < len(shares)-1 {
				shares[i] = shares[i+1]
				continue
			}
			to.Bytes = style.append(to.Bytes, share)
			shares[i] = to.Done()
		}
		return nil
	}
	for i, units := range s.split(amount, weights) {
		to.Bytes = style.append(to.Bytes, units)
		shares[i] = to.Done()
	}
	return nil
}
