package xlsx

import (
	"maps"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/format/input"
)

// result says what a formula has saved.
type result int

const (
	noFormula result = iota
	noResult
	blankResult // 0 or empty text
	otherResult
)

// formulaCheck finds formulas that were never calculated. Libraries that cannot calculate save no result, or save 0
// and mark the workbook to be calculated when it is opened. They also set that mark when they are given the results,
// so 0 is taken for true in a column where another formula has another result.
type formulaCheck struct {
	book       *workbook
	firstBlank map[int]int // a row, by column
	calculated map[int]bool
}

func (f formulaCheck) add(c *cell) error {
	switch {
	case c.result == noResult:
		return f.errorAt(c.row, c.column)
	case c.result == noFormula || !f.book.needsCalculating:
	case c.result == otherResult:
		f.calculated[c.column] = true
	case f.firstBlank[c.column] == 0:
		f.firstBlank[c.column] = c.row
	}
	return nil
}

func (f formulaCheck) finish() error {
	for _, column := range slices.Sorted(maps.Keys(f.firstBlank)) {
		if !f.calculated[column] {
			return f.errorAt(f.firstBlank[column], column)
		}
	}
	return nil
}

func (f formulaCheck) errorAt(row, column int) error {
	name, _ := excelize.CoordinatesToCellName(column, row)
	return input.ErrorAt(f.book.name, int64(row), "the formula in cell %s has never been calculated; "+
		"open the workbook in a spreadsheet program, recalculate it and save it", name)
}
