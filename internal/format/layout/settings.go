package layout

import "slices"

// Settings say what to leave out at the ends of a table, where the rows themselves leave it unclear.
type Settings struct {
	Totals Totals
	// SkipFirst and SkipLast are nil if the rows at that end are to be judged.
	SkipFirst, SkipLast *Count
}

// Count is a number of rows.
type Count int

func (c *Count) rows() int {
	if c == nil {
		return 0
	}
	return int(*c)
}

// Totals says what to do with total rows.
type Totals string

// By default sure totals are dropped, and an unclear row is an error.
const (
	KeepTotals Totals = "keep"
	DropTotals Totals = "drop"
)

// requested returns the rows that skip_first or skip_last leave out, which is their whole edge.
func requested(edge []Row) []Row {
	rows := slices.Clone(edge)
	for i := range rows {
		rows[i].Role = Requested
	}
	return rows
}

// unskipped returns the rows at a table's ends without blank lines, the footer and those that the settings leave out.
func (s Settings) unskipped(rows []Row, width int) []Row {
	if s.SkipLast == nil {
		rows = rows[:footerStart(rows, width)]
	}
	rows = slices.DeleteFunc(rows, Row.IsBlank)
	rows = rows[min(s.SkipFirst.rows(), len(rows)):]
	return rows[:max(len(rows)-s.SkipLast.rows(), 0)]
}
