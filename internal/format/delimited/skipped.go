package delimited

import (
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
)

// leftOut is what a pass found under the header that is not data.
type leftOut struct {
	rows     []layout.Row
	blanks   layout.Tally
	complete bool // the pass reached the end
}

// dropEmptyColumns leaves out last columns that have neither a name nor a cell that is filled.
func (t *Table) dropEmptyColumns() error {
	width, needed := t.width, max(t.found.Header.Extent(), 1)
	if needed == width || t.options.NoHeader {
		return nil
	}
	isFilled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	var tail []layout.Row
	visit := func(b *engine.Batch) error {
		for column := needed; column < width; column++ {
			if slices.ContainsFunc(b.Texts(column), isFilled) {
				needed = column + 1
			}
		}
		if needed == width {
			return engine.ErrEnough
		}
		return nil
	}
	err := t.ahead.Do(func(run *engine.Run) (err error) {
		tail, err = t.survey(run, engine.InOrder(visit))
		return err
	})
	if err != nil && !errors.Is(err, engine.ErrEnough) {
		return err
	}
	for _, row := range slices.Concat(t.trimmer.Head, tail) {
		if len(row.Cells) == width {
			needed = max(needed, row.Extent())
		}
	}
	if needed > t.found.Cells {
		return input.ErrorAt(t.name, t.found.Header.Line, "the header has %s, but some rows have a value in cell %d; "+
			"quote cells that hold the separator, or name the column", cellCount(t.found.Cells), needed)
	}
	t.width = needed
	return nil
}

// Skipped is what reading left out.
type Skipped struct {
	Above, OtherTables, Blanks layout.Tally
	// Rows are those at the table's ends.
	Rows    [layout.Requested + 1]layout.Tally
	Columns int
}

// Skipped returns what has been left out.
func (t *Table) Skipped() Skipped {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := Skipped{Above: t.found.Above, OtherTables: t.others, Columns: len(t.found.Header.Cells) - t.width}
	s.Blanks.Merge(t.left.blanks)
	for _, row := range t.left.rows {
		if row.IsBlank() {
			s.Blanks.Add(row.Line, row.Blanks)
		} else {
			s.Rows[row.Role.Settled()].Add(row.Line, 1)
		}
	}
	return s
}

// TotalRows returns the cells of the totals that have been dropped. They too show how numbers are written.
func (t *Table) TotalRows() [][]string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var rows [][]string
	for _, row := range t.left.rows {
		if row.Role.Settled() == layout.Total && len(row.Cells) >= t.width {
			rows = append(rows, row.Cells[:t.width])
		}
	}
	return rows
}
