package layout

import (
	"math"
	"slices"
	"strings"
)

// Narrow lines that go on past either limit are a table of their own, and not export details.
const (
	maxDetails     = 1000
	maxDetailBytes = 1 << 20
)

// MaxTitles is how many lines are searched for a header.
const MaxTitles = 100_000

// Table is where one table of a file begins.
type Table struct {
	Header Row
	// Cells is how many the header's line has. Header has the width of the rows.
	Cells int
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
		if !ok || t.Above.Count > MaxTitles {
			return t, false
		}
		if details == 0 && !row.IsBlank() && !f.isTitleAt(0) {
			if details = f.details(); details == 0 {
				f.take()
				t.Header, t.Cells = f.fit(row), len(row.Cells)
				return t, true
			}
		}
		f.take()
		if !row.IsBlank() {
			t.addAbove(row)
		}
	}
}

// HeaderAt moves past the first row, on or after a line, that is not blank, and takes it for the header.
func (f *Finder) HeaderAt(line int64) (Table, bool) {
	return f.headerWhere(func(row Row) bool { return row.Line >= line }, line)
}

// NoHeader stays before the first row, and returns a header of empty names for the rows that follow the skipped ones.
// Its line is that of the first of them.
func (f *Finder) NoHeader(skipped *Count) (Table, bool) {
	var t Table
	for i, rows := 0, 0; rows <= skipped.rows(); i++ {
		row, ok := f.Peek(i)
		if !ok {
			break
		}
		if !row.IsBlank() {
			t.Header.Line, t.Header.Cells = row.Line, make([]string, len(row.Cells))
			f.headerWidth, rows = len(row.Cells), rows+1
		}
	}
	return t, t.Header.Cells != nil
}

// HeaderUnderComments is Header for a file whose lines all look like titles, as those of one column do.
func (f *Finder) HeaderUnderComments() (Table, bool) {
	return f.headerWhere(func(row Row) bool { return !row.startsWithHash() }, MaxTitles)
}

func (f *Finder) headerWhere(isHeader func(Row) bool, most int64) (Table, bool) {
	var t Table
	for row, ok := f.take(); ok && int64(t.Above.Count) <= most; row, ok = f.take() {
		switch {
		case row.IsBlank():
		case isHeader(row):
			t.Header, t.Cells = f.fit(row), len(row.Cells)
			return t, true
		default:
			t.addAbove(row)
		}
	}
	return t, false
}

func (t *Table) addAbove(row Row) {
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
// wider table below, or from one above if nothing else follows. Straight above a wider table they need no blank line.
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
		case blockHasDetails && !f.detailsTouchTable(blockStart, i):
			return blockStart
		default:
			return i
		}
	}
	return 0
}

// detailsTouchTable reports whether the rows from start are labels with values, and the one at i is the header of a
// wider table. Otherwise the first of them is the header, and that row is ragged.
func (f *Finder) detailsTouchTable(start, i int) bool {
	header := f.ahead[i]
	below, ok := f.Peek(i + 1)
	isTyped := func(cell string) bool { k := kindOf(cell); return k == number || k == date }
	return ok && len(below.Cells) >= header.Extent() && !isSmallTable(f.ahead[start:i]) &&
		!slices.ContainsFunc(header.Cells, isTyped) && slices.ContainsFunc(below.Cells, isTyped)
}

// isTable reports whether narrow lines are a table. Below another table, one number under a comment is enough.
func (f *Finder) isTable(block []Row) bool {
	return isSmallTable(block) || f.headerWidth > 0 && f.underComment && isHeaderOverNumbers(block, 1)
}

// Sample returns the next few rows that are not blank, before an offset.
func (f *Finder) Sample(end int64) (rows []Row) {
	const most = 12
	for i := 0; len(rows) < most; i++ {
		row, ok := f.Peek(i)
		if !ok || row.Offset >= end || row.Offset > f.ahead[0].Offset+maxDetailBytes && len(rows) > 0 {
			break
		}
		if !row.IsBlank() {
			rows = append(rows, row)
		}
	}
	return rows
}

// fit gives the header the width of its rows, if separators at the end of one or the other are all that differs.
func (f *Finder) fit(header Row) Row {
	sample := f.Sample(math.MaxInt64)
	if len(sample) > 0 {
		width, alike := len(sample[0].Cells), 0
		for _, row := range sample {
			if len(row.Cells) == width && row.Extent() <= len(header.Cells) {
				alike++
			}
		}
		if 2*alike > len(sample) && width >= header.Extent() {
			header.Cells = slices.Concat(header.Cells, make([]string, width))[:width]
		}
	}
	f.headerWidth = len(header.Cells)
	return header
}

// ReadHead moves past the edge at the start of the trimmer's table, stops before an offset, and sets Shape and Head.
func (f *Finder) ReadHead(t *Trimmer, end int64) error {
	t.Shape = newShape(t.Header, f.Sample(end))
	edge := t.Edge()
	edge.skip = t.SkipFirst
	for row, ok := f.Peek(0); ok && row.Offset < end; row, ok = f.Peek(0) {
		size := 0
		for _, cell := range row.Cells {
			size += len(cell) + 1
		}
		if !row.IsBlank() && (t.SkipFirst == nil && !fits(row, len(t.kinds)) || !edge.Admits(row, size)) {
			return edge.Check(t.Source, row.Line)
		}
		t.Head = append(t.Head, row)
		f.take()
	}
	return nil
}

// Body is what lies under a header.
type Body struct {
	Rows Tally
	// After is the row after the table, unless the file ends with it.
	After *Row
}

// SkipBody moves past the rows under the header. The table ends at the first row of another width that follows a
// blank line or a total. Any other such row is ragged.
func (f *Finder) SkipBody(stopAtRagged bool) Body {
	var body Body
	previous := Row{Cells: []string{}}
	for row, ok := f.Peek(0); ok; row, ok = f.Peek(0) {
		if !row.IsBlank() && !fits(row, f.headerWidth) {
			if previous.IsBlank() || previous.hasLabel() && row.isDetail() || row.isCopyright() {
				body.After = &row
				break
			}
			if stopAtRagged {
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
