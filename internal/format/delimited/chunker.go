package delimited

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/mem"
)

// maxBlankBytes is the most that blank lines may take up at a table's end, or in one stretch of it.
const maxBlankBytes = 32 << 20

// maxChunk keeps a chunk's offsets within 32 bits, whatever the run asks for.
const maxChunk = 16 << 20

// firstOverlap takes in a few rows of most files.
const firstOverlap = 1 << 10

// chunker cuts the text under a header into chunks of whole records. Rows that would be totals or a footer, if the file
// ended after them, wait for the next chunk.
//
// Where a chunk starts depends on every quote before it. So that all cores can read and scan at once, each takes a piece
// of the text that overlaps the one before, guesses from the overlap where the chunk before it ends, and scans from
// there. The pieces then take turns, in which the guess is checked. After a wrong one the chunk is scanned again, so a
// guess never changes a result.
type chunker struct {
	chunk     // what all chunks have in common
	pieces    *input.Pieces
	size      int
	emptyEdge layout.Edge
	// trimEnd is called at the end of the text with the rows that have waited. It returns the last of them that
	// are to be left out.
	trimEnd func(tail []layout.Row) ([]layout.Row, error)

	overlap   atomic.Int64
	holdsRows atomic.Bool // some chunk has left whole rows to the next
	stopped   atomic.Bool // no more pieces are wanted

	turn    engine.Turn // guards what follows
	at      position    // of the next chunk
	carry   []byte      // the text from there on that has been read
	pending int         // where the record starts that carry ends in
	scanAt  int         // the size from which carry is worth scanning again
	err     error       // to return after the last chunk
	ended   bool
}

// claim takes the next piece, and returns the function that makes a chunk of it, or nil at the end. A piece in which no
// row ends gives an empty chunk.
func (k *chunker) claim(a *engine.Arena) func() (*chunk, error) {
	if k.stopped.Load() {
		return nil
	}
	overlap := int(k.overlap.Load())
	piece := k.pieces.Claim(a.Bytes(overlap + k.size + len("\n"))[:overlap+k.size], overlap)
	if piece.Last {
		k.stopped.Store(true)
	}
	return func() (*chunk, error) {
		c, start := k.chunk, 0
		c.index = indexOf(a)
		unread := piece.Read()
		if unread == nil {
			start = k.guessStart(&c, piece.Data[:piece.Overlap])
			c.data = piece.Data[start:]
			c.scan()
		}
		return &c, k.turn.Do(engine.NewBatch(a, 0), func() error {
			size := 0
			switch {
			case k.ended:
			case unread != nil:
				k.end(unread)
			case piece.Offset+int64(start) == k.at.offset || k.rescan(&c, piece):
				size = k.finish(&c, piece.Last)
			}
			c.data = c.data[:size]
			return nil
		})
	}
}

// guessStart cuts the text before a piece as if a record started with it. A scan that starts inside quotes soon
// recovers, since it takes the closing quote for an ordinary byte.
func (k *chunker) guessStart(c *chunk, before []byte) int {
	c.data = before
	c.scan()
	whole := c.wholeRecords(len(before))
	if !k.holdsRows.Load() || c.index.LastBreak(max(whole-len("\r\n"), 0)) < 0 {
		return whole // most rows are data, and this one may be too long to be seen
	}
	start, _ := k.edge(c, whole)
	return start
}

// rescan puts a chunk in its right place after a wrong guess. It reports false if that has to wait for more text, so
// that a long record is not scanned once for each of its pieces.
func (k *chunker) rescan(c *chunk, piece input.Piece) bool {
	if overlap := k.overlap.Load(); overlap < int64(k.size/8) {
		k.overlap.Store(2 * overlap)
	}
	k.carry = slices.Grow(k.carry, max(k.scanAt+k.size-len(k.carry), 0))
	k.carry = append(k.carry, piece.Data[piece.Overlap:]...)
	if len(k.carry) < k.scanAt && !piece.Last {
		return false
	}
	c.data = k.carry
	c.scan()
	return true
}

// finish cuts the scanned text from k.at on, carries the rest over, and returns the chunk's size.
func (k *chunker) finish(c *chunk, last bool) int {
	const longest = input.MaxRecordBytes + len("\r\n")
	c.firstLine = k.at.line
	if limit := k.pending + longest; len(c.data) >= limit && c.wholeRecords(limit) <= k.pending {
		return k.failAfter(c, k.pending, longRecordError)
	}
	if last {
		return k.last(c)
	}
	whole := c.wholeRecords(len(c.data))
	size, err := k.edge(c, whole)
	if err != nil {
		k.end(err)
		return 0
	}
	if size > 0 || len(k.carry) < len(c.data) { // or else it has all of a long record already
		k.carry = slices.Clone(c.data[size:])
	}
	if k.pending = whole - size; k.pending > 0 {
		k.holdsRows.Store(true)
	}
	// Only a record longer than any overlap waits, so where chunks end does not depend on the guesses.
	k.scanAt = min(2*len(k.carry)-firstOverlap, k.pending+longest)
	return k.cut(c, size)
}

// wholeRecords returns where the last record ends that is surely complete before end. A last CR may be half of a CRLF.
func (c *chunk) wholeRecords(end int) int {
	if end > 0 && c.data[end-1] == '\r' {
		end--
	}
	return c.index.LastBreak(end) + 1
}

// end makes the next chunk the last. The error, if there is one, comes after any in the rows.
func (k *chunker) end(err error) {
	k.ended, k.err = true, err
	k.stopped.Store(true)
}

func (k *chunker) last(c *chunk) int {
	if n := len(c.data); n > 0 && c.data[n-1] != '\n' && c.data[n-1] != '\r' {
		c.data = append(c.data, '\n')
		c.scan()
	}
	if c.index.Open {
		return k.failAfter(c, c.index.LastBreak(len(c.data))+1, openQuoteError)
	}
	start, err := k.edge(c, len(c.data))
	if k.end(err); err != nil {
		return 0
	}
	tail, stopped, err := k.rowsFrom(c, start)
	if k.end(err); err != nil {
		return k.cut(c, int(stopped.offset-k.at.offset))
	}
	left, err := k.trimEnd(tail)
	switch k.end(err); {
	case err != nil:
		return k.cut(c, start)
	case len(left) > 0:
		return k.cut(c, int(left[0].Offset-k.at.offset))
	}
	return k.cut(c, len(c.data))
}

func (k *chunker) failAfter(c *chunk, size int, newError func(name string, line int64) error) int {
	k.cut(c, size)
	k.end(newError(k.source.Name, k.at.line))
	return size
}

func (k *chunker) cut(c *chunk, size int) int {
	c.index.Cut(size)
	c.lines, c.breaks = c.index.Count(size)
	k.at = position{k.at.offset + int64(size), k.at.line + c.linesBefore(size)}
	return size
}

// edge walks back from end over the records that may not be data, and returns where they start.
func (k *chunker) edge(c *chunk, end int) (start int, err error) {
	edge, blankBytes, cells := k.emptyEdge, 0, make([]string, 0, k.width)
	for ; end > 0; end = start {
		last := end - 1
		if last > 0 && c.data[last] == '\n' && c.data[last-1] == '\r' {
			last--
		}
		start = c.index.LastBreak(last) + 1
		text := mem.View(c.data[start:end])
		if k.isBlank(text) {
			if blankBytes += len(text); blankBytes > maxBlankBytes {
				return 0, blankLinesError(k.source.Name, c.firstLine)
			}
		} else if cells = k.split(text, cells).cells; !edge.Admits(layout.Row{Cells: cells}, len(text)) {
			break
		}
	}
	return end, edge.Check(k.source.Name, c.firstLine)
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
