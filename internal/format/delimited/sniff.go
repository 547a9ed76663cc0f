package delimited

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/scalar"
)

// maxSample is how far into a file a separator is looked for.
const maxSample = 4 << 20

// IsSeparator reports whether a byte can set cells apart.
func IsSeparator(c byte) bool { return c > 0 && c < 0x80 && c != '"' && c != '\r' && c != '\n' }

// vote is the largest set of lines that one separator splits into equally many cells.
type vote struct {
	dialect
	cells, lines int
	first, last  int // where the first and the last of those records start
}

// sniff sets the reader's dialect. A separator that is given is always taken. Otherwise it is one of the usual ones,
// or none if those split no more lines than chance would explain.
func (r *rowReader) sniff(given byte) error {
	const enoughLines = 4
	for r.err == nil {
		votes, reach := r.votes(given)
		settled := given != 0 || slices.ContainsFunc(votes, func(v vote) bool { return v.lines >= enoughLines })
		switch {
		case !settled && !r.end && len(r.window) < reach:
			r.grow()
		case len(votes) > 0:
			return r.elect(votes)
		default:
			r.separator = cmp.Or(given, noSeparator)
			return nil
		}
	}
	return r.err
}

// votes returns the vote of each separator that splits more lines than chance would explain, and how far it is
// worth reading for more.
func (r *rowReader) votes(given byte) (votes []vote, reach int) {
	separators := []byte("\t;|,")
	if given != 0 {
		separators = []byte{given}
	}
	reach = maxSample
	for _, separator := range separators {
		v, whole := r.vote(separator)
		if whole < len(r.window)/2 {
			// Most of the window is the start of one record.
			reach = input.MaxRecordBytes
		}
		if given == 0 && r.splitsOnlyValues(v) {
			continue
		}
		if v.lines >= 2 || v.cells >= 3 || v.cells == 2 && (given != 0 || r.isOneLine()) {
			votes = append(votes, v)
		}
	}
	return votes, reach
}

// splitsOnlyValues reports a separator that stands inside cells such as "DE | Search | Brand". The first line lacks
// it, and nothing shows that line to be a title: no blank line follows, and no column of numbers or dates appears.
// Tabs and bare commas always count as separators, since programs quote a cell that holds one.
func (r *rowReader) splitsOnlyValues(v vote) bool {
	const enoughRows = 50
	if v.first == 0 || v.separator == '\t' || v.separator == ',' && !v.spaced {
		return false
	}
	var rows [][]string
	for at := 0; at <= v.last && len(rows) < enoughRows; {
		found := v.split(r.window[at:], nil)
		text := r.window[at : at+found.size]
		if at < v.first && (v.isBlank(text) || text[0] == '#') || at == 0 && len(found.cells) > 1 {
			return false
		}
		if at > v.first && len(found.cells) == v.cells {
			rows = append(rows, found.cells)
		}
		at += found.size
	}
	return !layout.HasTypedColumn(rows)
}

func (r *rowReader) isOneLine() bool {
	return !strings.ContainsAny(strings.TrimSpace(r.window), "\r\n")
}

// vote also returns how much of the window is whole records.
func (r *rowReader) vote(separator byte) (best vote, whole int) {
	if strings.IndexByte(r.window, separator) < 0 {
		return vote{}, len(r.window)
	}
	d := dialect{separator: separator, spaced: separator != ' '}
	votes := map[int]*vote{}
	var found record
	commentCells := 0
	for at := 0; at < len(r.window); at += found.size {
		found = d.split(r.window[at:], found.cells)
		text, cells := r.window[at:at+found.size], len(found.cells)
		cutShort := !found.ended && !r.end && at > 0 && len(r.window) < input.MaxRecordBytes
		if found.ended || cells > input.MaxColumns {
			whole = at + found.size
		}
		// A comment has a say only as a possible header: over a record of its own width.
		underComment := commentCells == cells
		commentCells = 0
		if strings.HasPrefix(text, "# ") {
			commentCells = cells
			continue
		}
		if cells == 1 || cutShort || found.bad != "" || d.isBlank(text) || separator == ',' && hasOnlyDecimalCommas(text) {
			continue
		}
		v := votes[cells]
		if v == nil {
			v = &vote{dialect: d, cells: cells, first: at}
			v.spaced, votes[cells] = found.loose, v
		}
		// The lines inside a quoted cell count too, or another separator could win by splitting them.
		v.lines += 1 + int(countLines(strings.TrimRight(text, "\r\n")))
		if underComment {
			v.lines++
		}
		v.spaced, v.last = v.spaced && !found.tight, at
		if compareVotes(*v, best) >= 0 || v.cells == best.cells {
			best = *v
		}
	}
	return best, whole
}

func compareVotes(a, b vote) int { return cmp.Or(a.lines-b.lines, a.cells-b.cells) }

func (r *rowReader) elect(votes []vote) error {
	slices.SortStableFunc(votes, func(a, b vote) int { return compareVotes(b, a) })
	best := votes[0]
	for _, other := range votes[1:] {
		tied := compareVotes(other, best) == 0
		switch {
		// The commas in a long preamble or footer do not outvote the short table beside it.
		case other.lines >= 2 && other.cells > best.cells && (other.first > best.last || other.last < best.first):
			best = other
		case tied && best.separator != '\t':
			return input.ErrorAt(r.name, r.at.line+countLines(r.window[:best.first]),
				"the cells could be set apart by %s or by %s; set delimiter to the right one",
				showSeparator(best.separator), showSeparator(other.separator))
		}
	}
	r.separator, r.spaced = best.separator, best.spaced
	return nil
}

func showSeparator(c byte) string { return fmt.Sprintf("%q", string(c)) }

// hasOnlyDecimalCommas reports whether a line has tabs or semicolons, and commas only between digits.
func hasOnlyDecimalCommas(line string) bool {
	if strings.IndexByte(line, ';') < 0 && strings.IndexByte(line, '\t') < 0 {
		return false
	}
	isDigit := func(i int) bool { return i >= 0 && i < len(line) && scalar.IsDigit(line[i]) }
	for i := range len(line) {
		if line[i] == ',' && (!isDigit(i-1) || !isDigit(i+1)) {
			return false
		}
	}
	return true
}
