package layout

import (
	"slices"
	"strings"
)

// Narrow lines that go on past either limit are a table of their own, and not export details.
const (
	maxDetails     = 1000
	maxDetailBytes = 1 << 20
)

// Table is where one table of a file begins.
type Table struct {
	Header Row
	// Titles are the last few titles above the header.
	Titles []string
	// Above counts the lines before the header, from the end of the previous table and without blank ones.
	Above Tally
}

// Finder walks through a file from table to table.
type Finder struct {
	next  func() (Row, bool)
	ahead []Row
	// headerWidth is that of the previous table, if there is one.
	headerWidth  int
	underComment bool // the last row taken is one
}

// NewFinder returns a finder over the rows that next returns, in which blank rows do not follow each other.
func NewFinder(next func() (Row, bool)) *Finder { return &Finder{next: next} }

// Peek returns the row that comes after i others.
func (f *Finder) Peek(i int) (Row, bool) {
	for len(f.ahead) <= i {
		row, ok := f.next()
		if !ok {
			return Row{}, false
		}
		f.ahead = append(f.ahead, row)
	}
	return f.ahead[i], true
}

// take returns the next row and moves on.
func (f *Finder) take() (Row, bool) {
	row, ok := f.Peek(0)
	if ok {
		f.ahead, f.underComment = f.ahead[1:], !row.IsBlank() && row.startsWithHash()
	}
	return row, ok
}

// Header moves past the next table's header. It returns false if only titles and details are left.
func (f *Finder) Header() (Table, bool) {
	var t Table
	for details := 0; ; details = max(details-1, 0) {
		row, ok := f.Peek(0)
		if !ok {
			return t, false
		}
		if details == 0 && !row.IsBlank() && !f.isTitleAt(0) {
			if details = f.details(); details == 0 {
				f.take()
				t.Header, f.headerWidth = row, len(row.Cells)
				return t, true
			}
		}
		f.take()
		if !row.IsBlank() {
			t.note(row)
		}
	}
}

// HeaderAt moves past the first row, on or after a line, that is not blank, and takes it for the header.
func (f *Finder) HeaderAt(line int64) (Table, bool) {
	return f.headerWhere(func(row Row) bool { return row.Line >= line })
}

// HeaderUnderComments is Header for a file whose lines all look like titles, as those of one column do.
func (f *Finder) HeaderUnderComments() (Table, bool) {
	return f.headerWhere(func(row Row) bool { return !row.startsWithHash() })
}

func (f *Finder) headerWhere(isHeader func(Row) bool) (Table, bool) {
	var t Table
	for row, ok := f.take(); ok; row, ok = f.take() {
		switch {
		case row.IsBlank():
		case isHeader(row):
			t.Header, f.headerWidth = row, len(row.Cells)
			return t, true
		default:
			t.note(row)
		}
	}
	return t, false
}

func (t *Table) note(row Row) {
	const keptTitles = 8
	t.Above.Add(row.Line, 1)
	if title := strings.Trim(row.first(), "#-= "); title != "" && (row.isTitle() || row.startsWithHash()) {
		t.Titles = append(t.Titles[max(len(t.Titles)-keptTitles+1, 0):], strings.Clone(title))
	}
}

// isTitleAt reports whether the row after i others is a title or a comment.
func (f *Finder) isTitleAt(i int) bool {
	row, _ := f.Peek(i)
	if row.isTitle() || !row.startsWithHash() {
		return row.isTitle()
	}
	below, ok := f.Peek(i + 1)
	if ok && below.IsBlank() {
		below, ok = f.Peek(i + 2)
	}
	fits := ok && len(below.Cells) == len(row.Cells)
	if row.first() == "#" {
		return ok && !fits
	}
	if !fits || below.startsWithHash() {
		return true
	}
	// "#id,name" and "# of clicks,Cost" are headers, and "# Made on Monday, by hand" is not.
	if strings.HasPrefix(row.Cells[1], " ") && !strings.HasPrefix(below.Cells[1], " ") {
		return true
	}
	return strings.Contains(row.first(), " ") && !slices.ContainsFunc(below.Cells, isNumber)
}

// details returns how many rows from here on are export details: narrow lines, set off by a blank line from a
// wider table below, or from one above if nothing else follows.
func (f *Finder) details() int {
	blockStart, blockHasDetails := 0, false
	for i := range maxDetails {
		row, ok := f.Peek(i)
		switch {
		case !ok || row.IsBlank():
			if f.isTable(f.ahead[blockStart:i]) {
				return 0
			}
			if !ok && f.headerWidth > 2 {
				return i
			}
			if !ok {
				return 0
			}
			blockStart, blockHasDetails = i+1, false
		case row.Offset > f.ahead[0].Offset+maxDetailBytes:
			return 0
		case f.isTitleAt(i):
		case row.isDetail():
			blockHasDetails = true
		case row.Extent() == f.ahead[0].Extent() && slices.ContainsFunc(row.Cells, isNumber):
			// The first line was a header that starts with a caption, and this is one of its rows.
			return 0
		case blockHasDetails:
			return blockStart
		default:
			return i
		}
	}
	return 0
}

// isTable reports whether narrow lines are a table. Below another table, one number under a comment is enough.
func (f *Finder) isTable(block []Row) bool {
	return isSmallTable(block) || f.headerWidth > 0 && f.underComment && isHeaderOverNumbers(block, 1)
}

// Head moves past the edge at the start of the table whose header was just read, and stops before an offset.
func (f *Finder) Head(end int64) Ends {
	edge, head := Edge{Width: f.headerWidth}, Ends{}
	for {
		row, ok := f.Peek(0)
		if !ok || row.Offset >= end {
			return head
		}
		size := 0
		for _, cell := range row.Cells {
			size += len(cell) + 1
		}
		if !row.IsBlank() && (!fits(row, edge.Width) || !edge.Takes(row.Cells, size)) {
			head.Exhausted = edge.Exhausted()
			return head
		}
		head.Rows = append(head.Rows, row)
		f.take()
	}
}

// Body is what lies under a header.
type Body struct {
	Rows Tally
	// After is the row after the table, unless the file ends with it.
	After *Row
}

// SkipBody moves past the rows under the header. The table ends at the first row of another width that follows a
// blank line or a total. Any other such row is a fault.
func (f *Finder) SkipBody(stopAtFault bool) Body {
	var body Body
	previous := Row{Cells: []string{}}
	for row, ok := f.Peek(0); ok; row, ok = f.Peek(0) {
		if !row.IsBlank() && !fits(row, f.headerWidth) {
			if previous.IsBlank() || previous.hasLabel() && row.isDetail() || row.isCopyright() {
				body.After = &row
				break
			}
			if stopAtFault {
				break
			}
		}
		if !row.IsBlank() {
			body.Rows.Add(row.Line, 1)
		}
		previous, _ = f.take()
	}
	return body
}
