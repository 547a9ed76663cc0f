package layout

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/scalar"
)

// HoldsData reports whether what would be a header is like the row below it: it has a date, a decimal or a
// first number above another, and no word above a number or a date.
func (r Row) HoldsData(below Row) bool {
	found := false
	for c, cell := range r.Cells {
		k := kindOf(cell)
		under := k
		if c < len(below.Cells) {
			under = kindOf(below.Cells[c])
		}
		if k != under && k != blank && (under == number || under == date) {
			return false
		}
		found = found || k == under && (k == date || k == number && (c == 0 || strings.ContainsAny(cell, ".,")))
	}
	return found
}

// HasTypedColumn reports whether some column of these rows holds mostly numbers or dates.
func HasTypedColumn(rows [][]string) bool {
	for c := 0; len(rows) > 0 && c < len(rows[0]); c++ {
		var kinds [word + 1]int
		for _, row := range rows {
			kinds[kindOf(row[c])]++
		}
		if 2*max(kinds[number], kinds[date]) > len(rows)-kinds[blank] {
			return true
		}
	}
	return false
}

// mayBeHeader reports a row without numbers or dates that has words in their place: two, or a unit and nothing else.
func (s Shape) mayBeHeader(row Row) bool {
	words := 0
	for c, cell := range row.Cells[:min(len(row.Cells), len(s.kinds))] {
		if k := kindOf(cell); k == number || k == date {
			return false
		} else if k == word && s.kinds[c] != blank {
			words++
		}
	}
	return words >= 2 || words == 1 && hasOneUnit(row)
}

func hasOneUnit(row Row) bool {
	filled := slices.DeleteFunc(slices.Clone(row.Cells), scalar.IsMissing)
	return len(filled) == 1 && scalar.IsMissing(row.Cells[0]) && !row.hasLabel()
}

// judgeHeader says whether a row straight under the header continues it: it has words where all other rows have
// numbers or dates.
func (o *others) judgeHeader(row Row) Role {
	words := 0
	for c, cell := range row.Cells {
		if kindOf(cell) == word && o.columns[c].isTyped() {
			words++
		}
	}
	switch {
	case words == 0 || words == 1 && !hasOneUnit(row):
		return o.judge(row)
	// With a name and no word in place of a date, it could be "Enterprise,Custom,Unlimited".
	case o.examine(row).hasOwnKey && !slices.Contains(o.kinds, date):
		return unclearHeader
	}
	return HeaderLine
}

// checkHeaderLines refuses a header whose gaps the lines under it fill, as merged cells leave them.
func (t *Trimmer) checkHeaderLines(head []Row) error {
	i := slices.IndexFunc(head, func(row Row) bool { return row.Role.Settled() == HeaderLine })
	if i < 0 || t.Header.Extent() == 0 || !slices.ContainsFunc(t.Header.Cells[1:max(head[i].Extent(), 1)], isEmpty) {
		return nil
	}
	return input.ErrorAt(t.Source, head[i].Line, "the header goes on in this line, and has gaps above it; "+
		"set header_row = %d to take the names from here, or skip_first = 1 to leave it out", head[i].Line)
}
