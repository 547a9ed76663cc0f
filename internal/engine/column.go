package engine

import (
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// grid is a rectangle of encoded cells, in one or both of two forms. Rows read from CSV arrive indexed. Rows that
// were computed or held arrive as lines, and are indexed only if a step looks inside them.
type grid struct {
	width int

	// lines[r] is row r: its cells, joined by commas.
	lines []string

	// Cell c of row r is data[starts[k]:starts[k+1]-1], where k is r*stride+c.
	data   string
	starts []uint32
	stride int

	stored Stored // gives the lines when they are first needed

	unquoted bool // no cell is quoted
	origin   origin
}

// Column is a view of one cell per row of a batch. It is valid only in that batch.
type Column struct {
	grid  *grid
	index int
	rows  []int32 // the grid's row for each row of the batch; nil if they are the same
}

// Stored is cells that a file holds as numbers. They become text only if a step reads them.
type Stored interface {
	// Texts returns cells that need no quotes, and last as long as the batch that was read.
	Texts() []string
	// Numbers returns n cells as numbers, or nil if that needs their texts. rows picks them, unless it is nil.
	Numbers(a *Arena, n int, rows []int32) []scalar.Number
}

// StoredColumn returns a column of stored cells.
func StoredColumn(s Stored) Column { return Column{grid: &grid{width: 1, stored: s, unquoted: true}} }

// Stored returns what a [StoredColumn] was made of, or else nil, and which of those cells each row has, unless all are in place.
func (c Column) Stored() (Stored, []int32) { return c.grid.stored, c.rows }

func (c Column) row(i int) int {
	if c.rows == nil {
		return i
	}
	return int(c.rows[i])
}

// follows reports whether c lies right after previous in memory, so that both can be copied at once.
func (c Column) follows(previous Column) bool {
	return c.grid == previous.grid && c.index == previous.index+1 && sameRows(c.rows, previous.rows)
}

func sameRows(a, b []int32) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0])
}

// encoded returns, for each of n rows, the width cells from c on. The caller must not change the result.
func (c Column) encoded(a *Arena, n, width int) []string {
	g := c.grid
	if g.lines == nil && g.stored != nil {
		g.lines = g.stored.Texts()
	}
	if g.lines != nil && width == g.width {
		if c.rows == nil {
			return g.lines[:n]
		}
		return Gather(a, g.lines, c.rows)
	}
	if n == 0 {
		return nil
	}
	if g.starts == nil {
		g.indexLines(a)
	}
	cells := MakeDirty[string](a, n)
	before, after := g.starts[c.index:], g.starts[c.index+width:]
	if c.rows == nil {
		cutEach(cells, g.data, before[:len(after)], after, g.stride)
	} else {
		cutSome(cells, g.data, before[:len(after)], after, g.stride, c.rows)
	}
	return cells
}

// cutEach and cutSome are apart from their caller so that their loops have the registers to themselves.

//go:noinline
func cutEach(cells []string, data string, starts, nexts []uint32, stride int) {
	nexts = nexts[:len(starts)]
	for i, at := 0, 0; i < len(cells); i, at = i+1, at+stride {
		cells[i] = data[starts[at] : nexts[at]-1]
	}
}

//go:noinline
func cutSome(cells []string, data string, starts, nexts []uint32, stride int, rows []int32) {
	nexts, cells = nexts[:len(starts)], cells[:len(rows)]
	for i, row := range rows {
		at := int(row) * stride
		cells[i] = data[starts[at] : nexts[at]-1]
	}
}

func (g *grid) indexLines(a *Arena) {
	data := Segments{g.lines}.lines(a)
	a.index.Scan(data, ',')
	g.data, g.stride, g.unquoted = mem.View(data), g.width, !a.index.Quoted
	g.starts = a.index.Starts(MakeDirty[uint32](a, a.index.Room()))
}

// Gather returns the values at these positions.
func Gather[T any](a *Arena, values []T, rows []int32) []T {
	picked := MakeDirty[T](a, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}
