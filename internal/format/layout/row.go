// Package layout tells a table from what people and programs put around it: titles, export details, total rows
// and footers. It knows nothing of any platform, nor of how rows are split into cells.
//
// A [Finder] finds the header. An [Edge] then picks, by their looks, the rows at each end that may not be data, and a
// [Trimmer] compares each of them with all the other rows. Only a row that names nothing of its own is ever dropped.
package layout

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/scalar"
)

// Row is one record of a file, or a run of blank lines.
type Row struct {
	// Cells is nil for blank lines.
	Cells []string
	Line  int64
	// Blanks is the number of blank lines.
	Blanks int
	// Offset is where the row starts in the file's text.
	Offset int64
	// Role is set on the rows that are left out.
	Role Role
}

// Role is what a row under the header is.
type Role int

// The roles.
const (
	Data Role = iota
	Total
	Note
	HeaderLine
	Requested // left out by skip_first or skip_last
	unclear   // data or a total
	unclearNote
	unclearHeader
)

// Settled returns the role to report for a row that was left out. An unclear row is left out if it lies beyond a total.
func (r Role) Settled() Role {
	if r < unclear {
		return r
	}
	return [...]Role{Total, Note, HeaderLine}[r-unclear]
}

// IsBlank reports whether the row stands for blank lines.
func (r Row) IsBlank() bool { return r.Cells == nil }

// IsNumbers reports whether each of the row's cells is a number.
func (r Row) IsNumbers() bool {
	return !slices.ContainsFunc(r.Cells, func(cell string) bool { return !isNumber(cell) })
}

func isEmpty(cell string) bool { return strings.TrimSpace(cell) == "" }

// Extent counts the cells up to the last one that is filled, because spreadsheets pad all lines to one width.
func (r Row) Extent() int {
	n := len(r.Cells)
	for n > 0 && isEmpty(r.Cells[n-1]) {
		n--
	}
	return n
}

func (r Row) first() string { return strings.TrimSpace(r.Cells[0]) }

func (r Row) isTitle() bool { return r.Extent() <= 1 }

func (r Row) startsWithHash() bool { return strings.HasPrefix(r.first(), "#") }

// isCaptioned reports a line such as "Filter:,a,b". A header whose names all end in colons is none.
func (r Row) isCaptioned() bool {
	return strings.HasSuffix(r.first(), ":") &&
		(r.isTitle() || !strings.HasSuffix(strings.TrimSpace(r.Cells[1]), ":"))
}

func (r Row) isDetail() bool { return r.Extent() <= 2 || r.isCaptioned() }

func (r Row) hasBlankCell() bool { return slices.ContainsFunc(r.Cells, scalar.IsMissing) }

func (r Row) hasNumber(column int) bool { return column < len(r.Cells) && isNumber(r.Cells[column]) }

func isNumber(cell string) bool {
	for _, mark := range marks {
		if n, _, err := scalar.ParseNumber(cell, mark); err == nil {
			return !n.IsEmpty()
		}
	}
	return false
}

// isSmallTable reports whether lines of at most two cells are a header over numbers, and so are not details.
func isSmallTable(block []Row) bool { return isHeaderOverNumbers(block, 2) }

func isHeaderOverNumbers(block []Row, fewest int) bool {
	for len(block) > 0 && (block[0].isTitle() || block[0].startsWithHash()) {
		block = block[1:]
	}
	if len(block) <= fewest || block[0].isCaptioned() {
		return false
	}
	for column := range 2 {
		numbers := 0
		for _, row := range block[1:] {
			if row.hasNumber(column) {
				numbers++
			}
		}
		// Details hold the odd number too, such as an account's ID.
		if !block[0].hasNumber(column) && numbers >= fewest && 2*numbers > len(block)-1 {
			return true
		}
	}
	return false
}

// HasLabelOutside reports a total with its label in one more cell than the table has columns.
func (r Row) HasLabelOutside(width int) bool {
	return len(r.Cells) == width+1 && labelOf(r.Cells[width]) != noLabel && r.hasBlankCell()
}

// fits reports whether a row has the table's width, not counting a label after the last cell of a total.
func fits(row Row, width int) bool {
	return len(row.Cells) == width || row.HasLabelOutside(width)
}
