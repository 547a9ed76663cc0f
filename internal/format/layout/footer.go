package layout

import (
	"regexp"
	"slices"
	"strings"
)

// fitsFooter reports whether a row has the shape of a footer's line under a table of this width.
func (r Row) fitsFooter(width int) bool {
	if len(r.Cells) == width && width == 2 {
		return r.isTitle() || r.isCaptioned()
	}
	return width > 1 && (r.isDetail() || len(r.Cells) != width && r.startsWithHash())
}

// readsLikeNote tells a note from a sparse row, where a spreadsheet has given both the same width.
func (r Row) readsLikeNote() bool {
	if !r.isTitle() {
		return r.isCaptioned() && (r.Extent() == 2 || !slices.ContainsFunc(r.Cells, isNumber))
	}
	// Rows of two columns often lack their second cell, so there it takes more words.
	words := len(strings.Fields(r.first()))
	return r.isCaptioned() || r.isCopyright() || strings.HasPrefix(r.first(), "# ") || strings.Contains(r.first(), "©") ||
		strings.Contains(r.first(), ": ") || words >= 6 || words >= 3 && len(r.Cells) != 2
}

var (
	copyright = regexp.MustCompile(`(?i)^(©|copyright |@\d+ )`)
	rowCount  = regexp.MustCompile(`(?i)\d (rows?|results?|records?|entries|zeilen|ergebnisse|lignes|résultats|filas|` +
		`resultados)\b|\b(rows|records|count|zeilen): ?\d`)
)

func (r Row) isCopyright() bool { return r.isTitle() && copyright.MatchString(r.first()) }

func (r Row) speaksOfRows() bool { return rowCount.MatchString(strings.Join(r.Cells, " ")) }

// footerStart returns where the titles and details that a blank line sets off begin among a table's last rows.
// Without any, it returns the number of rows.
func footerStart(rows []Row, width int) int {
	start, end := len(rows), len(rows)
	for i := len(rows) - 1; i > 0 && (rows[i].IsBlank() || rows[i].fitsFooter(width)); i-- {
		switch row := rows[i]; {
		case row.IsBlank():
			end = i
		case !rows[i-1].IsBlank():
		case isSmallTable(rows[i:end]):
			return len(rows)
		case len(row.Cells) != width || row.readsLikeNote() && !row.hasLabel():
			start = i
		}
	}
	return start
}
