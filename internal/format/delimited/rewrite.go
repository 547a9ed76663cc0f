package delimited

import (
	"bytes"
	"cmp"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scan"
)

// rewrite returns a chunk in the engine's form: commas, minimal quotes and no blank rows.
func (c *chunk) rewrite(a *engine.Arena, starts []uint32, blanks *layout.Tally) (*engine.Batch, error) {
	w := c.rewriter(a, len(starts))
	lines, counter := engine.MakeDirty[int64](a, len(starts)/c.width)[:0], c.index.Lines()
	for record := int64(0); len(starts) > 1; record++ {
		line := c.firstLine + record
		if !c.linesAreRecords {
			line = c.firstLine + int64(counter.Before(int(starts[0])))
		}
		cells, next := c.nextRecord(starts)
		if cells == c.width+1 && c.isKeptTotal(c.split(mem.View(c.data[starts[0]:starts[cells]]), nil).cells) {
			cells--
		}
		switch row := starts[:cells+1]; {
		case c.isBlank(mem.View(c.data[row[0]:row[cells]])):
			blanks.Add(line, 1)
		case cells != c.width || !w.addRow(row):
			return nil, cmp.Or(c.firstError(), quoteError(c.source.Name, line, mem.View(c.data[row[0]:row[cells]])))
		default:
			lines = append(lines, line)
		}
		starts = starts[next:]
	}
	b := w.batch(a, c.width)
	b.FromLines(c.source, lines)
	return b, nil
}

// nextRecord returns how many cells the record at starts[0] has, and the position in starts of the one after it.
func (c *chunk) nextRecord(starts []uint32) (cells, next int) {
	data, separator := c.data, c.separator
	for cells = 1; data[starts[cells]-1] == separator; {
		cells++
	}
	if end := int(starts[cells]); data[end-1] == '\r' && end < len(data) && data[end] == '\n' {
		return cells, cells + 1
	}
	return cells, cells
}

// rewriter collects rows in minimal encoding.
type rewriter struct {
	dialect
	data    []byte
	special scan.Marks

	out    []byte
	starts []uint32
	quoted bool
}

func (c *chunk) rewriter(a *engine.Arena, cells int) *rewriter {
	return &rewriter{
		dialect: c.dialect, data: c.data, special: indexOf(a).Special(c.data),
		// At worst every byte is a quote to be doubled, and every cell gains two more.
		out:    a.Bytes(2*len(c.data) + 2*cells),
		starts: append(engine.MakeDirty[uint32](a, cells)[:0], 0),
	}
}

func (w *rewriter) batch(a *engine.Arena, width int) *engine.Batch {
	cells := len(w.starts) - 1
	return engine.ChunkBatch(a, engine.Chunk{
		Data: w.out[:w.starts[cells]], Starts: w.starts,
		Rows: cells / width, Width: width, Stride: width, Unquoted: !w.quoted,
	})
}

// addRow adds the cells between these offsets. It fails if the quotes of one make no sense.
func (w *rewriter) addRow(row []uint32) bool {
	data, out, special := w.data, w.out, w.special
	first := len(w.starts)
	w.starts = w.starts[:first+len(row)-1]
	starts, at := w.starts[first:], w.starts[first-1]
	next := special.Next(row[0])
	for i := range starts {
		from, to := row[i], row[i+1]-1
		if w.spaced && i > 0 && data[from] == ' ' {
			from++
		}
		if next < from {
			next = special.Next(from)
		}
		if next == from && data[from] == '"' && data[to-1] == '"' && special.Next(from+1) == to-1 {
			from, to = from+1, to-1
			next = to
		}
		switch {
		case next < to:
			cell, ok := w.encode(out[at:at], data[from:to])
			if !ok {
				return false
			}
			at += uint32(len(cell))
		default:
			at += uint32(mem.CopyText(out[at:], mem.View(data[from:to])))
		}
		out[at] = ','
		at++
		starts[i] = at
	}
	return true
}

// encode appends a cell that holds a quote, a comma or a line break.
func (w *rewriter) encode(dst, cell []byte) ([]byte, bool) {
	w.quoted = true
	if cell[0] != '"' {
		return engine.AppendCell(dst, mem.View(cell)), true
	}
	if len(cell) > 2 && bytes.IndexByte(cell[1:], '"') == len(cell)-2 {
		return append(dst, cell...), true
	}
	text := mem.View(cell)
	switch inner, kind := w.unwrap(text); {
	case kind == brokenQuotes:
		return nil, false
	case kind == literalQuotes:
		return engine.AppendCell(dst, text), true
	case engine.NeedsQuotes(inner):
		return append(dst, cell[:len(inner)+2]...), true
	default:
		return append(dst, inner...), true
	}
}
