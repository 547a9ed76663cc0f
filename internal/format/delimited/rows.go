package delimited

import (
	"io"
	"unicode/utf8"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/mem"
)

const firstWindow = 32 << 10

// position is the start of a record in a file's text.
type position struct{ offset, line int64 }

func positionOf(row layout.Row) position { return position{row.Offset, row.Line} }

// rowReader reads records one at a time, to find headers. What it returns stays valid.
type rowReader struct {
	dialect
	name string
	r    io.Reader

	window string // starts at at
	at     position
	end    bool // nothing comes after the window
	err    error
	// tooManyBlanks is the one error that must not wait for the pass over the rows, which would meet it only much later.
	tooManyBlanks error
	width         int // of the previous record, as a guess at the next
}

// grow doubles the window, up to a size that shows a record to be too long.
func (r *rowReader) grow() {
	text := make([]byte, min(max(2*len(r.window), firstWindow), input.MaxRecordBytes+len("\r\n")+1))
	kept := copy(text, r.window)
	var n int
	n, r.end, r.err = input.Fill(r.r, text[kept:])
	r.window = mem.View(text[:kept+n])
}

func (r *rowReader) advance(size int) {
	lines := int64(1)
	if !r.linesAreRecords {
		lines = countLines(r.window[:size])
	}
	r.at, r.window = position{r.at.offset + int64(size), r.at.line + lines}, r.window[size:]
}

// peek returns the next record and its text. After false, err says whether the file has ended.
func (r *rowReader) peek() (record, string, bool) {
	for r.err == nil && (r.window != "" || !r.end) {
		found := r.split(r.window, make([]string, 0, r.width))
		switch {
		case len(found.cells) > input.MaxColumns:
			r.err = input.ErrorAt(r.name, r.at.line, "the row has over %d cells, which is the limit; "+
				"set delimiter if they were split wrongly", input.MaxColumns)
		case found.size > input.MaxRecordBytes+len("\r\n"):
			r.err = longRecordError(r.name, r.at.line)
		case found.size == len(r.window) && !r.end:
			r.grow()
		default:
			text := r.window[:found.size]
			r.width, r.err = len(found.cells), found.check(r.name, r.at.line, text)
			return found, text, r.err == nil
		}
	}
	return record{}, "", false
}

func (r record) check(name string, line int64, text string) error {
	switch {
	case !utf8.ValidString(text):
		return badByteError(name, line, text)
	case r.open:
		return openQuoteError(name, line)
	case r.bad != "":
		return quoteError(name, line, r.bad)
	}
	return nil
}

// skipBlankLines moves past the window's first lines that have only spaces and separators, much faster than peek.
func (r *rowReader) skipBlankLines() int {
	size := 0
	for i := 0; i+1 < len(r.window); i++ {
		if c := r.window[i]; c == '\n' || c == '\r' && r.window[i+1] != '\n' {
			size = i + 1
		} else if c != r.separator && c != ' ' && c != '\t' && c != '\r' {
			break
		}
	}
	lines := countLines(r.window[:size])
	r.at, r.window = position{r.at.offset + int64(size), r.at.line + lines}, r.window[size:]
	return int(lines)
}

// next returns the next record, or run of blank lines.
func (r *rowReader) next() (layout.Row, bool) {
	row := layout.Row{Line: r.at.line, Offset: r.at.offset}
	for {
		if row.Blanks > 0 {
			row.Blanks += r.skipBlankLines()
		}
		if r.at.offset-row.Offset > maxBlankBytes {
			r.err = blankLinesError(r.name, row.Line)
			r.tooManyBlanks = r.err
		}
		found, text, ok := r.peek()
		if !ok || row.Blanks > 0 && !r.isBlank(text) {
			return row, row.Blanks > 0
		}
		r.advance(found.size)
		if !r.isBlank(text) {
			row.Cells = found.cells
			return row, true
		}
		row.Blanks++
	}
}
