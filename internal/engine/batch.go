package engine

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/mem"
)

// Batch is some consecutive rows of a table. A step may change it in place.
type Batch struct {
	Len     int
	Columns []Column
	// Arena holds the batch, and is the place for whatever a step works out from it.
	Arena *Arena
	// Positions is nil unless the table comes out of order, which a plan allows only ahead of a step that can put it
	// right. The rows belong in the order of these numbers, none of which is 0.
	Positions []uint64

	anchor Column // has no cells, and follows each row back to its file and line
	worker *worker
	more   bool // the worker's task has further batches
}

// Chunk is text that a reader has split into cells. Cell c of row r is Data[Starts[k]:Starts[k+1]-1], where k is
// r*Stride+c. Within a row, cells are minimally encoded (see [AppendCell]) and set apart by commas.
type Chunk struct {
	Data                []byte
	Starts              []uint32
	Rows, Width, Stride int
	// Unquoted promises that no cell is quoted.
	Unquoted bool
}

// ChunkBatch returns the rows of a chunk. Call [Batch.From] on it.
func ChunkBatch(a *Arena, c Chunk) *Batch {
	g := &grid{width: c.Width, data: mem.View(c.Data), starts: c.Starts, stride: c.Stride, unquoted: c.Unquoted}
	return g.batch(a, c.Rows)
}

// NewBatch returns rows that have no columns yet.
func NewBatch(a *Arena, rows int) *Batch {
	return &Batch{Len: rows, Arena: a, worker: a.worker, anchor: Column{grid: &grid{}}}
}

func (g *grid) batch(a *Arena, rows int) *Batch {
	return &Batch{Len: rows, Columns: g.columns(a), Arena: a, worker: a.worker, anchor: Column{grid: g}}
}

func (g *grid) columns(a *Arena) []Column {
	columns := MakeDirty[Column](a, g.width)
	for i := range columns {
		columns[i] = Column{grid: g, index: i}
	}
	return columns
}

// Texts returns the cells of a column. The caller must not change the result.
func (b *Batch) Texts(column int) []string { return b.TextsOf(b.Columns[column]) }

// TextsOf is [Batch.Texts] for a column that need not have been added.
func (b *Batch) TextsOf(c Column) []string {
	cells := c.encoded(b.Arena, b.Len, 1)
	if c.grid.unquoted {
		return cells
	}
	for first, cell := range cells {
		if isQuoted(cell) {
			return b.recode(cells, first, (*Builder).Decode)
		}
	}
	return cells
}

// recode returns a copy of cells in which those from first on are changed.
func (b *Batch) recode(cells []string, first int, change func(*Builder, string) string) []string {
	changed, builder := MakeDirty[string](b.Arena, len(cells)), place(b.Arena, b.Arena.Builder())
	for i := copy(changed, cells[:first]); i < len(cells); i++ {
		changed[i] = change(builder, cells[i])
	}
	return changed
}

func isQuoted(cell string) bool { return cell != "" && cell[0] == '"' }

// Row returns a copy of one row's cells, which may be kept. It suits messages and samples, not loops.
func (b *Batch) Row(row int) []string { return b.Slice(row, row+1).Rows()[0] }

// TextColumn returns a column of these texts, which must be valid UTF-8 and must not change afterwards.
func (b *Batch) TextColumn(texts []string) Column {
	if NeedsQuotes(texts...) {
		return Column{grid: &grid{width: 1, lines: b.recode(texts, 0, (*Builder).Encode)}}
	}
	return PlainColumn(texts)
}

// PlainColumn is [Batch.TextColumn] for texts that are known to hold no comma, quote or line break.
func PlainColumn(texts []string) Column {
	return Column{grid: &grid{width: 1, lines: texts, unquoted: true}}
}

// ConstantColumn returns a column with the same text in every row.
func (b *Batch) ConstantColumn(text string) Column {
	column := b.TextColumn([]string{text})
	column.rows = Make[int32](b.Arena, b.Len)
	return column
}

// EmptyColumns returns n columns of empty cells.
func (b *Batch) EmptyColumns(n int) []Column {
	columns := b.Decoded([]string{BlankLine(n)}, n)
	rows := Make[int32](b.Arena, b.Len)
	for i := range columns {
		columns[i].rows = rows
	}
	return columns
}

// BlankLine returns width empty cells in the form of [Batch.Encoded].
func BlankLine(width int) string { return strings.Repeat(",", max(width-1, 0)) }

// Add appends columns.
func (b *Batch) Add(columns ...Column) { b.Columns = append(b.Columns, columns...) }

// Pick keeps these columns, in this order.
func (b *Batch) Pick(columns []int) { b.Columns = pick(b.Columns, columns) }

// Spread is the reverse of [Batch.Pick]: it puts columns at these positions, among width that are otherwise empty.
func (b *Batch) Spread(columns []Column, positions []int, width int) []Column {
	all := b.EmptyColumns(width)
	for i, position := range positions {
		all[position] = columns[i]
	}
	return all
}

// Take returns a batch of these rows, which may repeat and be in any order. It copies no cell.
func (b *Batch) Take(rows []int32) *Batch {
	taken := *b
	taken.Len, taken.Columns = len(rows), MakeDirty[Column](b.Arena, len(b.Columns))
	if rows == nil {
		rows = []int32{}
	}
	// Columns that shared their rows go on sharing them, which keeps their segments whole.
	type selection struct{ before, after []int32 }
	known := append(make([]selection, 0, 8), selection{nil, rows})
	take := func(c Column) Column {
		i := slices.IndexFunc(known, func(s selection) bool { return sameRows(s.before, c.rows) })
		if i < 0 {
			i, known = len(known), append(known, selection{c.rows, Gather(b.Arena, c.rows, rows)})
		}
		c.rows = known[i].after
		return c
	}
	for i, column := range b.Columns {
		taken.Columns[i] = take(column)
	}
	taken.anchor = take(b.anchor)
	if b.Positions != nil {
		taken.Positions = Gather(b.Arena, b.Positions, rows)
	}
	return &taken
}

// Keep is [Batch.Take] in place.
func (b *Batch) Keep(rows []int32) { *b = *b.Take(rows) }

// Filter keeps the rows whose flag equals want.
func (b *Batch) Filter(flags []bool, want bool) {
	if rows := Where(b.Arena, flags, want); len(rows) < b.Len {
		b.Keep(rows)
	}
}

// Slice returns a batch of the rows from lo up to hi.
func (b *Batch) Slice(lo, hi int) *Batch { return b.Take(Sequence(b.Arena, lo, hi)) }

// sample returns a batch of n rows, evenly spaced.
func (b *Batch) sample(n int) *Batch {
	rows := MakeDirty[int32](b.Arena, n)
	for i := range rows {
		rows[i] = int32(i * b.Len / n)
	}
	return b.Take(rows)
}

// Sequence returns the rows from lo up to hi.
func Sequence(a *Arena, lo, hi int) []int32 {
	rows := MakeDirty[int32](a, hi-lo)
	for i := range rows {
		rows[i] = int32(lo + i)
	}
	return rows
}

// Where returns the positions of the flags that equal want.
func Where(a *Arena, flags []bool, want bool) []int32 {
	rows, n := MakeDirty[int32](a, len(flags)), 0
	for i, flag := range flags {
		// Written so that it compiles without a branch on the data.
		rows[n] = int32(i)
		step := 0
		if flag == want {
			step = 1
		}
		n += step
	}
	return rows[:n]
}
