package format

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/extracts/table"
)

// Doubt says which parts of its habit a column's cells may need.
type Doubt struct{ Decimal, Order bool }

// Doubts returns, for each column of a batch, whether it holds a number or a date that cannot be read without its
// habit, or nil if none does. csv is the batch's CSV.
func Doubts(b *table.Batch, csv []byte) []Doubt {
	_ = csv
	var doubts []Doubt
	for c := range b.Columns {
		cells := b.Texts(c)
		found := Doubt{slices.ContainsFunc(cells, NeedsMark), slices.ContainsFunc(cells, NeedsOrder)}
		if found == (Doubt{}) {
			continue
		}
		if doubts == nil {
			doubts = table.Make[Doubt](b.Arena, len(b.Columns))
		}
		doubts[c] = found
	}
	return doubts
}

// NeedsMark reports whether a cell is a number that depends on the decimal mark, as 1.234 does.
func NeedsMark(cell string) bool {
	_, _, err := table.ParseNumber(cell, table.UnknownMark)
	return err != nil && errors.Is(err, table.ErrDoubtful)
}

// NeedsOrder reports whether a cell is a date that is checked against the order of day and month, as 01/05/2026
// and 25/01/2026 are.
func NeedsOrder(cell string) bool {
	if !maySwap(cell) {
		return false
	}
	_, shown, err := table.ParseDate(cell, table.UnknownOrder)
	return shown != table.UnknownOrder || errors.Is(err, table.ErrDoubtful)
}

// maySwap turns away at a glance most cells that do not start like 1/5/2026 or 01-05-2026.
func maySwap(cell string) bool {
	if len(cell) < len("1/5/2026") {
		return false
	}
	if cell[0]-'0' > 9 {
		if cell = strings.TrimSpace(cell); len(cell) < len("1/5/2026") {
			return false
		}
	}
	return cell[1] == '/' || cell[2] == '/' || cell[1] == '-' || cell[2] == '-'
}
