package instructions

import (
	"slices"

	"github.com/weft/weft/internal/engine"
)

// addParts adds n columns whose cells are cut from those of another, and so read numbers and dates as that one does.
// For each cell, cut sets the parts, which start out empty.
func addParts(b *engine.Batch, from, n int, cut func(text string, parts []string)) {
	cells, parts := engine.Make[string](b.Arena, n*b.Len), engine.Make[string](b.Arena, n)
	previous := ""
	for row, text := range b.Texts(from) {
		if row == 0 || text != previous {
			clear(parts)
			cut(text, parts)
		}
		for i, part := range parts {
			cells[i*b.Len+row] = part
		}
		previous = text
	}
	for column := range slices.Chunk(cells, b.Len) {
		b.Add(b.Like(b.TextColumn(column), b.Columns[from]))
	}
}

// pieceRows is how many rows to make at a time of a batch whose rows are multiplied.
func pieceRows(b *engine.Batch) int {
	const fewest = 64
	return max(b.Len, fewest)
}
