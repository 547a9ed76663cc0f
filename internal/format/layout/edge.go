package layout

import (
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/scalar"
)

// Shape is what the header and the first few rows show of a table. It only picks the rows that get a closer look.
type Shape struct {
	kinds         []kind // date or number, for each column in which a row has one
	hasRowNumbers bool   // the first column has no name and holds whole numbers, as the index that pandas writes
}

func newShape(header Row, sample []Row) Shape {
	s := Shape{kinds: make([]kind, len(header.Cells))}
	for _, row := range sample {
		for c, cell := range row.Cells[:min(len(row.Cells), len(s.kinds))] {
			if k := kindOf(cell); c == 0 && k == number && scalar.IsDate(cell) { // such as 20260105
				s.kinds[c] = date
			} else if k == date || k == number {
				s.kinds[c] = max(s.kinds[c], k)
			}
		}
	}
	s.hasRowNumbers = isEmpty(header.Cells[0]) && header.Extent() > 0 && s.kinds[0] == number && len(s.kinds) > 1
	return s
}

func (s Shape) withoutRowNumber(row Row) Row {
	if s.hasRowNumbers && len(row.Cells) > 1 && isNumber(row.Cells[0]) {
		row.Cells = row.Cells[1:]
	}
	return row
}

func (s Shape) mayBeNote(row Row) bool {
	row = s.withoutRowNumber(row)
	return len(s.kinds) > 1 && (row.isTitle() && row.speaksOfRows() || row.readsLikeNote() && (row.Extent() < len(s.kinds)))
}

// An edge has a budget, and a row that is likely to be data costs more of it. So a long run of totals fits, while
// only the last few rows of a table with many empty cells do.
const (
	MaxEdgeRows   = 20_000
	costOfTotal   = 1    // a plain label and a blank cell, or another width
	costOfSuspect = 20   // any other label, or the looks of a note or a header
	costOfBlank   = 6000 // a blank cell alone
	bytesPerCost  = 1024
)

// Edge finds how far inward from one end of a table the rows could be something other than data. A reader that
// holds those rows back can pass on all others without knowing where the table ends.
type Edge struct {
	Shape
	skip        *Count
	keepsTotals bool

	rows, totals, spent int
}

// Admits reports whether the next row inward, which is not blank and has size bytes, is part of the edge.
func (e *Edge) Admits(row Row, size int) bool {
	if e.rows++; e.skip != nil {
		return e.rows <= e.skip.rows()
	}
	switch gap := row.hasBlankCell(); {
	case len(row.Cells) != len(e.kinds):
		e.spent += costOfTotal
	case gap && !e.keepsTotals && e.saysTotal(row):
		e.spent, e.totals = e.spent+costOfTotal, e.totals+1
	case e.isSuspect(row) || row.fitsFooter(len(e.kinds)):
		e.spent += costOfSuspect
	case gap:
		e.spent += costOfBlank
	default:
		return false
	}
	e.spent += size / bytesPerCost
	return e.spent <= MaxEdgeRows
}

func (s Shape) saysTotal(row Row) bool {
	label, at := s.label(row)
	return label == scopedLabel || label == plainLabel && at == 0
}

// Check fails if the edge ended at a line amid more totals than any report has.
func (e *Edge) Check(source string, line int64) error {
	if e.spent <= MaxEdgeRows || e.totals <= MaxEdgeRows/2 {
		return nil
	}
	return input.ErrorAt(source, line, "about %d rows in a row look like totals, which is the limit; "+
		`set totals = "keep" and drop them with select`, MaxEdgeRows)
}
