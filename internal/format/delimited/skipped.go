package delimited

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/layout"
)

// leftOut is what a pass found under the header that is not data.
type leftOut struct {
	totals, footer []layout.Row
	blanks         layout.Tally
	complete       bool // the pass reached the end
}

// dropEmptyColumns leaves out last columns that have neither a name nor a cell that is filled.
func (t *Table) dropEmptyColumns() error {
	width, needed := t.width, max(t.found.Header.Extent(), 1)
	if needed == width {
		return nil
	}
	isFilled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	tail, err := t.survey(engine.InOrder(func(b *engine.Batch) error {
		for column := needed; column < width; column++ {
			if slices.ContainsFunc(b.Texts(column), isFilled) {
				needed = column + 1
			}
		}
		if needed == width {
			return engine.ErrEnough
		}
		return nil
	}))
	if err != nil && !errors.Is(err, engine.ErrEnough) {
		return err
	}
	for _, row := range slices.Concat(t.trimmer.Head.Rows, tail.Rows) {
		if len(row.Cells) == width {
			needed = max(needed, row.Extent())
		}
	}
	t.width = needed
	return nil
}

// Skipped is what reading left out.
type Skipped struct {
	Above, OtherTables, Totals, Footer, Blanks layout.Tally
	Columns                                    int
}

// Skipped returns what has been left out.
func (t *Table) Skipped() Skipped {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Skipped{Above: t.found.Above, OtherTables: t.others, Columns: len(t.found.Header.Cells) - t.width}
	s.Blanks.Merge(t.left.blanks)
	s.Totals.AddRows(t.left.totals, &s.Blanks)
	s.Footer.AddRows(t.left.footer, &s.Blanks)
	return s
}

// TotalRows returns the cells of the totals that have been dropped. They too show how numbers are written.
func (t *Table) TotalRows() [][]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var rows [][]string
	for _, row := range t.left.totals {
		if !row.IsBlank() {
			rows = append(rows, row.Cells[:t.width])
		}
	}
	return rows
}
