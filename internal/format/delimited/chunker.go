package delimited

import (
	"errors"
	"io"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/mem"
)

// maxBlankBytes is the most that blank lines may take up at a table's end, or in one stretch of it.
const maxBlankBytes = 32 << 20

// maxChunk keeps a chunk's offsets within 32 bits, whatever the run asks for.
const maxChunk = 16 << 20

// chunker cuts the text under a header into chunks. This is the one part of reading that is not shared between
// cores. Rows that would be totals or a footer, if the file ended after them, wait for the next chunk.
type chunker struct {
	chunk     // what all chunks have in common
	r         io.Reader
	size      int
	emptyEdge layout.Edge
	// trimEnd is called at the end of the text with the rows that have waited. It returns the last of them that
	// are to be left out.
	trimEnd func(tail []layout.Row) ([]layout.Row, error)

	carry []byte // starts at at
	at    position
	cells []string
	ended error // io.EOF or an error, to return after the last chunk
}

// next returns nil at the end.
func (k *chunker) next(a *engine.Arena) (*chunk, error) {
	if k.ended != nil {
		if errors.Is(k.ended, io.EOF) {
			return nil, nil
		}
		return nil, k.ended
	}
	c := k.chunk
	c.index, c.firstLine = indexOf(a), k.at.line
	want := len(k.carry) + max(k.size, min(len(k.carry), input.MaxRecordBytes/4))
	c.data = a.Bytes(want + 1)[:len(k.carry)]
	copy(c.data, k.carry)
	for {
		n, end, err := input.Fill(k.r, c.data[len(c.data):want])
		if c.data = c.data[:len(c.data)+n]; err != nil {
			return nil, err
		}
		if end {
			return k.last(&c)
		}
		c.scan()
		whole := c.wholeRecords()
		if len(c.data)-whole > input.MaxRecordBytes+len("\r") {
			return k.failAfter(&c, whole, longRecordError), nil
		}
		cut, err := k.edge(&c, whole)
		if err != nil {
			return nil, err
		}
		if cut > 0 {
			k.carry = append(k.carry[:0], c.data[cut:]...)
			return k.cut(&c, cut), nil
		}
		want = min(2*len(c.data), whole+input.MaxRecordBytes+len("\r\n"))
		c.data = append(make([]byte, 0, want+1), c.data...)
	}
}

// wholeRecords returns where the last record that is surely complete ends. A last CR may be half of a CRLF.
func (c *chunk) wholeRecords() int {
	end := len(c.data)
	if c.data[end-1] == '\r' {
		end--
	}
	return c.index.LastBreak(end) + 1
}

func (k *chunker) last(c *chunk) (*chunk, error) {
	if n := len(c.data); n > 0 && c.data[n-1] != '\n' && c.data[n-1] != '\r' {
		c.data = append(c.data, '\n')
	}
	if c.scan(); c.index.Open {
		return k.failAfter(c, c.index.LastBreak(len(c.data))+1, openQuoteError), nil
	}
	start, err := k.edge(c, len(c.data))
	if err != nil {
		return nil, err
	}
	tail, stopped, err := k.rowsFrom(c, start)
	if err != nil {
		// The rows may hold an earlier error.
		k.ended = err
		return k.cut(c, int(stopped.offset-k.at.offset)), nil
	}
	left, err := k.trimEnd(tail)
	if err != nil {
		k.ended = err
		return k.cut(c, start), nil
	}
	k.ended = io.EOF
	if len(left) > 0 {
		return k.cut(c, int(left[0].Offset-k.at.offset)), nil
	}
	return k.cut(c, len(c.data)), nil
}

func (k *chunker) failAfter(c *chunk, size int, newError func(name string, line int64) error) *chunk {
	k.cut(c, size)
	k.ended = newError(k.source.Name, k.at.line)
	return c
}

func (k *chunker) cut(c *chunk, size int) *chunk {
	c.data = c.data[:size]
	c.index.Cut(size)
	c.lines, c.breaks = c.index.Count(size)
	lines := c.lines
	if c.linesAreRecords {
		lines = c.breaks
	}
	k.at = position{k.at.offset + int64(size), k.at.line + int64(lines)}
	return c
}

// edge walks back from end over the records that may not be data, and returns where they start.
func (k *chunker) edge(c *chunk, end int) (start int, err error) {
	edge, blankBytes := k.emptyEdge, 0
	for ; end > 0; end = start {
		last := end - 1
		if last > 0 && c.data[last] == '\n' && c.data[last-1] == '\r' {
			last--
		}
		start = c.index.LastBreak(last) + 1
		text := mem.View(c.data[start:end])
		if k.isBlank(text) {
			if blankBytes += len(text); blankBytes > maxBlankBytes {
				return 0, blankLinesError(k.source.Name, k.at.line)
			}
		} else if k.cells = k.split(text, k.cells).cells; !edge.Admits(layout.Row{Cells: k.cells}, len(text)) {
			break
		}
	}
	return end, edge.Check(k.source.Name, k.at.line)
}

// rowsFrom returns copies of the last rows of the text, and where it stopped.
func (k *chunker) rowsFrom(c *chunk, start int) ([]layout.Row, position, error) {
	r := rowReader{dialect: k.dialect, name: k.source.Name, end: true, at: k.at}
	r.window = strings.Clone(mem.View(c.data[start:]))
	r.at.offset += int64(start)
	r.at.line += c.linesBefore(start)
	var rows []layout.Row
	for row, ok := r.next(); ok; row, ok = r.next() {
		rows = append(rows, row)
	}
	return rows, r.at, r.err
}

func (c *chunk) linesBefore(offset int) int64 {
	lines, breaks := c.index.Count(offset)
	if c.linesAreRecords {
		return int64(breaks)
	}
	return int64(lines)
}
