package layout

import (
	"slices"
	"strings"
)

// An edge has a budget, of which each row takes the more, the likelier it is to be data. So a long run of totals
// fits, while a table with many empty cells gives up only its last few rows.
const (
	edgeBudget    = 20_000
	costOfLikely  = 1    // a label and a blank cell, or another width
	costOfPerhaps = 20   // a label alone, or the look of a padded footer
	costOfGap     = 6000 // a blank cell alone
	bytesPerCost  = 1024
)

// Edge finds how far inward from one end of a table the rows could be something other than data. A reader that
// holds those rows back can pass on all others without knowing where the table ends.
type Edge struct {
	Width int
	spent int
}

// Takes reports whether the next row inward, which is not blank and has size bytes, is part of the edge.
func (e *Edge) Takes(cells []string, size int) bool {
	row := Row{Cells: cells}
	labelled, gap := row.hasLabel(), row.hasBlankCell()
	switch {
	case len(cells) != e.Width || labelled && gap:
		e.spent += costOfLikely
	case labelled || row.isNote(e.Width):
		e.spent += costOfPerhaps
	case gap:
		e.spent += costOfGap
	default:
		return false
	}
	e.spent += size / bytesPerCost
	return !e.Exhausted()
}

// Exhausted reports whether the edge ended for its length, and not at a row that is surely data.
func (e *Edge) Exhausted() bool { return e.spent > edgeBudget }

// isNote reports whether a row has the shape of a footer's line under a table of this width.
func (r Row) isNote(width int) bool {
	switch {
	case width == 1:
		return false
	case len(r.Cells) == width && width == 2:
		return r.isTitle() || r.isCaptioned()
	}
	return r.isDetail() || len(r.Cells) != width && r.startsWithHash()
}

// readsLikeNote tells a footer's first line from a sparse row, where a spreadsheet has given both the same width.
func (r Row) readsLikeNote() bool {
	first := r.first()
	if !r.isTitle() {
		return r.isCaptioned() && (r.Extent() == 2 || !slices.ContainsFunc(r.Cells, isNumber))
	}
	// Rows of two columns often lack their second cell, so there it takes more words.
	wordsOfProse := 3
	if len(r.Cells) == 2 {
		wordsOfProse = 6
	}
	return r.isCaptioned() || r.isCopyright() || strings.HasPrefix(first, "# ") || strings.Contains(first, "©") ||
		strings.Contains(first, ": ") || len(strings.Fields(first)) >= wordsOfProse
}

// isCopyright reports a title such as "© Example", "Copyright 2026" or "@2026 Example".
func (r Row) isCopyright() bool {
	word, rest, _ := strings.Cut(r.first(), " ")
	return r.isTitle() && (strings.HasPrefix(word, "©") ||
		rest != "" && (strings.EqualFold(word, "copyright") || strings.HasPrefix(word, "@") && isNumber(word[1:])))
}

// footerStart returns where the footer begins among a table's last rows: titles and details, after a blank line or
// a row that isTotal accepts. Without one, it returns the number of rows.
func footerStart(rows []Row, width int, isTotal func(i int) bool) int {
	start := len(rows)
	for start > 0 && (rows[start-1].IsBlank() || rows[start-1].isNote(width)) {
		start--
	}
	for ; start < len(rows); start++ {
		if !rows[start].IsBlank() && startsFooter(rows, start, width, isTotal) {
			if holdsSmallTable(rows[start:]) {
				break
			}
			return start
		}
	}
	return len(rows)
}

func startsFooter(rows []Row, i, width int, isTotal func(i int) bool) bool {
	row, above := rows[i], i-1
	padded := len(row.Cells) == width
	if !padded && row.isCopyright() {
		return true
	}
	if i == 0 || padded && row.hasLabel() {
		return false
	}
	setOff, isNoRow := rows[above].IsBlank(), !padded || row.readsLikeNote()
	if setOff && isNoRow {
		return true
	}
	if setOff {
		above--
	}
	if above < 0 || !fits(rows[above], width) {
		return false
	}
	return (isNoRow || row.isTitle() || setOff && rows[above].Extent() > 2) && isTotal(above)
}

func holdsSmallTable(rows []Row) bool {
	for len(rows) > 0 {
		end := slices.IndexFunc(rows, Row.IsBlank)
		if end < 0 {
			return isSmallTable(rows)
		}
		if isSmallTable(rows[:end]) {
			return true
		}
		rows = rows[end+1:]
	}
	return false
}
