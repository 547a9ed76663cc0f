package engine

import (
	"slices"

	"github.com/weft/weft/internal/mem"
)

// FromRows returns a table of rows that are in memory. In errors, the first row is line 2 of name, as it would be
// under a header.
func FromRows(name string, header Header, rows [][]string) Rows {
	source := &Source{Name: name}
	size := 0
	for _, row := range rows {
		for _, cell := range row {
			size += len(cell) + 1
		}
	}
	each := func(run *Run, visit Visit) error {
		step := run.BatchRows()
		return run.ProduceN(visit, (len(rows)+step-1)/step, func(a *Arena, piece int) (*Batch, error) {
			b := RowsBatch(a, len(header), rows[piece*step:min((piece+1)*step, len(rows))])
			b.From(source, int64(piece*step+2))
			return b, nil
		})
	}
	return Rows{Header: header, Each: each, Repeatable: true, Bytes: int64(size)}
}

// RowsBatch returns a batch of rows that have width cells each.
func RowsBatch(a *Arena, width int, rows [][]string) *Batch {
	lines := Spell(a, rows, func(dst []byte, row []string) []byte { return appendCells(dst, row[:width]) })
	return (&grid{width: width, lines: lines}).batch(a, len(rows))
}

// Collect returns a copy of all rows, outside the memory budget.
func Collect(run *Run, s Rows) ([][]string, error) {
	var rows [][]string
	err := s.Each(run, InOrder(func(b *Batch) error {
		rows = append(rows, b.Rows()...)
		return nil
	}))
	return rows, err
}

// Rows returns a copy of the batch's cells, which may be kept.
func (b *Batch) Rows() [][]string {
	width := len(b.Columns)
	cells, rows := make([]string, b.Len*width), make([][]string, b.Len)
	for c := range width {
		for i, text := range b.CopyTexts(c) {
			cells[i*width+c] = text
		}
	}
	for i := range rows {
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
	}
	return rows
}

// CopyTexts is [Batch.Texts] for cells that may be kept.
func (b *Batch) CopyTexts(column int) []string {
	texts := slices.Clone(b.Texts(column))
	copied := make([]byte, 0, Segments{texts}.Size())
	for i, text := range texts {
		copied = append(copied, text...)
		texts[i] = mem.View(copied[len(copied)-len(text):])
	}
	return texts
}
