package delimited

import (
	"bytes"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scan"
)

// chunk is some whole records of a file, scanned. Its last byte ends a line.
type chunk struct {
	dialect
	source *engine.Source
	width  int
	// keepsTotals lets a total with a label after its last cell pass, without the label.
	keepsTotals bool

	data          []byte
	index         *scan.Index
	firstLine     int64
	lines, breaks int // as counted by the index
}

// indexOf returns an index that lasts as long as the arena's batch, and has the memory of its previous use.
func indexOf(a *engine.Arena) *scan.Index { return &engine.MakeDirty[scan.Index](a, 1)[0] }

func (c *chunk) scan() {
	c.index.Spaced = c.spaced
	c.index.Scan(c.data, c.separator)
}

func (c *chunk) starts(a *engine.Arena) []uint32 {
	return c.index.Starts(engine.MakeDirty[uint32](a, c.index.Room()))
}

// mayHaveDecimalComma reports whether some cell may have a comma before a digit.
func (c *chunk) mayHaveDecimalComma() bool {
	if c.separator == ',' {
		return c.index.MayQuoteFraction
	}
	return bytes.IndexByte(c.data, ',') >= 0
}

// batch returns the chunk's rows, and notes the blank lines that it leaves out. Text that is already in the
// engine's form is not copied.
func (c *chunk) batch(a *engine.Arena, blanks *layout.Tally) (*engine.Batch, error) {
	if !c.index.ValidUTF8(c.data) {
		return nil, c.firstError()
	}
	// A row with millions of cells is refused before memory is spent on their offsets.
	const large = 4 << 20
	if len(c.data) > large && c.index.Room() > large+c.lines*(c.width+1) {
		if err := c.firstError(); err != nil {
			return nil, err
		}
	}
	starts := c.starts(a)
	cells, ok := c.rectangle(starts)
	if !ok || c.spaced || !c.index.Minimal || c.hasBlankRow(cells) || !c.useCommas(cells) {
		return c.rewrite(a, starts, blanks)
	}
	b := engine.ChunkBatch(a, cells)
	if c.lines == cells.Rows || c.linesAreRecords {
		b.From(c.source, c.firstLine)
	} else {
		b.FromLines(c.source, c.rowLines(a, cells))
	}
	return b, nil
}

// firstError goes through the records one by one, so that of several errors the same one is reported wherever
// the chunks end.
func (c *chunk) firstError() error {
	r := rowReader{dialect: c.dialect, name: c.source.Name, window: mem.View(c.data), end: true}
	r.at.line = c.firstLine
	for row, ok := r.next(); ok; row, ok = r.next() {
		if !row.IsBlank() && len(row.Cells) != c.width && !c.isKeptTotal(row.Cells) {
			return &widthError{c.source, row.Line, len(row.Cells), c.width}
		}
	}
	return r.err
}

func (c *chunk) isKeptTotal(cells []string) bool {
	return c.keepsTotals && layout.Row{Cells: cells}.HasLabelOutside(c.width)
}

// rectangle returns the cells if all rows have the table's width and the same line end. A CRLF counts as two ends
// of cells, so it makes the stride one longer.
func (c *chunk) rectangle(starts []uint32) (engine.Chunk, bool) {
	data, stride, breaksPerRow := c.data, c.width, 1
	if bytes.HasSuffix(data, []byte("\r\n")) {
		stride, breaksPerRow = stride+1, 2
	}
	rows := (len(starts) - 1) / stride
	if rows*stride != len(starts)-1 || rows*breaksPerRow != c.breaks {
		return engine.Chunk{}, false
	}
	last := data[len(data)-1]
	for k := stride; k < len(starts); k += stride {
		end := starts[k]
		if data[end-1] != last || breaksPerRow == 2 && (end < 2 || data[end-2] != '\r') {
			return engine.Chunk{}, false
		}
	}
	return engine.Chunk{
		Data: data, Starts: starts, Rows: rows, Width: c.width, Stride: stride, Unquoted: !c.index.Quoted,
	}, true
}

func (c *chunk) hasBlankRow(cells engine.Chunk) bool {
	data, starts, separator := c.data, cells.Starts, c.separator
	for k := 0; k+cells.Stride < len(starts); k += cells.Stride {
		if first := data[starts[k]]; first > '"' && first != separator {
			continue
		}
		if c.isBlank(mem.View(data[starts[k]:starts[k+cells.Stride]])) {
			return true
		}
	}
	return false
}

// useCommas puts commas in place of another separator, if no cell would need other quotes for it.
func (c *chunk) useCommas(cells engine.Chunk) bool {
	if c.separator == ',' {
		return true
	}
	if c.index.Quoted || bytes.IndexByte(c.data, ',') >= 0 {
		return false
	}
	for _, start := range cells.Starts[1:] {
		c.data[start-1] = ','
	}
	return true
}

func (c *chunk) rowLines(a *engine.Arena, cells engine.Chunk) []int64 {
	lines := engine.MakeDirty[int64](a, cells.Rows)
	counter := c.index.Lines()
	for row := range lines {
		lines[row] = c.firstLine + int64(counter.Before(int(cells.Starts[row*cells.Stride])))
	}
	return lines
}
