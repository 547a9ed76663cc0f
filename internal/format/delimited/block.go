package delimited

import (
	"errors"

	"github.com/weft/weft/internal/engine"
)

var errNotBlock = errors.New("the rows are not as weft wrote them")

// ParseBlock returns the rows that [engine.Batch.CSV] wrote, in place. It skips nothing and refuses any other text.
// Call [engine.Batch.From] on the result.
func ParseBlock(a *engine.Arena, data []byte, width int) (*engine.Batch, error) {
	if len(data) == 0 {
		return engine.ChunkBatch(a, engine.Chunk{Starts: []uint32{0}, Width: width, Stride: width}), nil
	}
	c := chunk{dialect: dialect{separator: ','}, width: width, data: data, index: indexOf(a)}
	c.scan()
	if width < 1 || c.index.Open || data[len(data)-1] != '\n' || !c.index.ValidUTF8(data) {
		return nil, errNotBlock
	}
	_, c.breaks = c.index.Count(len(data))
	cells, ok := c.rectangle(c.starts(a))
	switch {
	case !ok || cells.Stride != width || !c.index.Minimal && width > 1:
		return nil, errNotBlock
	case c.index.Minimal:
		return engine.ChunkBatch(a, cells), nil
	}
	// An empty cell that is alone on its line was written in quotes.
	w := c.rewriter(a, len(cells.Starts))
	for row := range cells.Rows {
		if !w.addRow(cells.Starts[row : row+2]) {
			return nil, errNotBlock
		}
	}
	return w.batch(a, width), nil
}
