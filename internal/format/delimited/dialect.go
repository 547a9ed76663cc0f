package delimited

import (
	"strings"

	"github.com/weft/weft/internal/format/input"
)

// noSeparator is the separator of a file with one column. Valid UTF-8 never holds it.
const noSeparator = 0xff

// dialect is how a file sets its cells apart.
type dialect struct {
	separator byte
	// spaced says that a space follows each separator, and is no part of the cell.
	spaced bool
	// linesAreRecords says that line breaks in cells do not count as lines, as in a spreadsheet.
	linesAreRecords bool
}

// isBlank reports whether a record holds only spaces, separators and empty quotes. In a file of one column, empty
// quotes are how an empty cell is told from a blank line.
func (d dialect) isBlank(record string) bool {
	for i := 0; i < len(record); i++ {
		switch c := record[i]; {
		case c == d.separator || c == ' ' || c == '\t' || c == '\r' || c == '\n':
		case c == '"' && d.separator != noSeparator && (i == 0 || record[i-1] != '"') &&
			i+1 < len(record) && record[i+1] == '"':
			i++
		default:
			return false
		}
	}
	return true
}

// quoting is what the quote at the start of a cell turns out to be.
type quoting int

const (
	wrappingQuotes quoting = iota // "a, b"
	literalQuotes                 // "Best" offer
	brokenQuotes                  // a quote that was left open and has swallowed other cells
)

// unwrap returns what stands between the quotes of a cell that starts with one. Inner quotes are still doubled.
func (d dialect) unwrap(cell string) (inner string, kind quoting) {
	end := closingQuote(cell)
	if end < 0 {
		return "", brokenQuotes
	}
	inner = cell[1:end]
	switch {
	case strings.Trim(cell[end+1:], " ") == "":
		return inner, wrappingQuotes
	case strings.ContainsAny(inner, "\r\n") || strings.IndexByte(inner, d.separator) >= 0:
		return inner, brokenQuotes
	}
	return inner, literalQuotes
}

// closingQuote returns the offset of the quote that matches the one at the start of text, or -1.
func closingQuote(text string) int {
	for at := 1; ; at += 2 {
		i := strings.IndexByte(text[at:], '"')
		if i < 0 {
			return -1
		}
		at += i
		if at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// record is one row of a file, split without an index. That suits the few rows at either end of a table.
type record struct {
	cells []string
	size  int    // with the line end
	ended bool   // it has a line end
	open  bool   // the text ends inside quotes
	loose bool   // a space follows some separator
	tight bool   // an unquoted cell follows a separator without a space
	bad   string // the first cell with broken quotes
}

// split returns the record at the start of text, reusing cells. It stops after too many cells for any table.
func (d dialect) split(text string, cells []string) record {
	r := record{cells: cells[:0]}
	for at := 0; ; at++ {
		if d.spaced && at > 0 && at < len(text) {
			if text[at] == ' ' {
				at, r.loose = at+1, true
			} else if !d.endsCell(text[at]) && text[at] != '"' {
				r.tight = true
			}
		}
		start := at
		if strings.HasPrefix(text[at:], `"`) {
			end := closingQuote(text[at:])
			if end < 0 {
				r.cells, r.size, r.open = append(r.cells, text[at:]), len(text), true
				return r
			}
			at += end
		}
		for at < len(text) && !d.endsCell(text[at]) {
			at++
		}
		r.add(d, text[start:at])
		if at == len(text) || text[at] != d.separator || len(r.cells) > input.MaxColumns {
			r.size, r.ended = min(at+1, len(text)), at < len(text)
			if strings.HasPrefix(text[at:], "\r\n") {
				r.size++
			}
			return r
		}
	}
}

func (d dialect) endsCell(c byte) bool { return c == d.separator || c == '\n' || c == '\r' }

func (r *record) add(d dialect, cell string) {
	if strings.HasPrefix(cell, `"`) {
		switch inner, kind := d.unwrap(cell); {
		case kind == wrappingQuotes:
			cell = strings.ReplaceAll(inner, `""`, `"`)
		case kind == brokenQuotes && r.bad == "":
			r.bad = cell
		}
	}
	r.cells = append(r.cells, cell)
}

// countLines returns the number of line ends in text.
func countLines(text string) int64 {
	return int64(strings.Count(text, "\n") + strings.Count(text, "\r") - strings.Count(text, "\r\n"))
}
