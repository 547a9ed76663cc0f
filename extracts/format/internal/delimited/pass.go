package delimited

import (
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/extracts/format/internal/layout"
	"github.com/weft/weft/extracts/table"
)

// leftOut is what a pass found under the header that is not data.
type leftOut struct {
	totals, footer []layout.Row
	blanks         layout.Tally
	complete       bool // the pass reached the end
}

// Each reads the data rows.
func (t *Table) Each(run *table.Run, source *table.Source, visit table.Visit) error {
	above, err := t.trimmer.Start()
	if err != nil {
		return err
	}
	start, left := t.middle, leftOut{totals: slices.Clone(above)}
	if head := t.trimmer.Head.Rows; len(above) < len(head) {
		start = positionOf(head[len(above)])
	}
	left.blanks, err = t.pass(run, source, start, func(b *table.Batch) error {
		b.Columns = b.Columns[:t.width]
		return visit(b)
	}, func(tail layout.Ends) ([]layout.Row, error) {
		totals, footer, err := t.trimmer.End(tail)
		left.totals, left.footer = append(left.totals, totals...), footer
		return slices.Concat(totals, footer), err
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if left.complete = err == nil; !t.left.complete {
		t.left = left
	}
	return err
}

// survey reads the rows between the two edges, and returns the edge at the end.
func (t *Table) survey(visit table.Visit) (tail layout.Ends, err error) {
	err = t.ahead.Do(func(run *table.Run) error {
		_, err := t.pass(run, &table.Source{Name: t.name}, t.middle, visit, func(edge layout.Ends) ([]layout.Row, error) {
			tail = edge
			return edge.Rows, nil
		})
		return err
	})
	return tail, err
}

// pass reads from a position to the table's end, without the last rows that notData picks from the edge there.
func (t *Table) pass(run *table.Run, source *table.Source, start position, visit table.Visit,
	notData func(tail layout.Ends) ([]layout.Row, error),
) (blanks layout.Tally, err error) {
	text, err := t.textFrom(start)
	if err != nil {
		return blanks, err
	}
	defer text.Close()
	k := &chunker{
		chunk: chunk{
			dialect: t.dialect, source: source, width: len(t.found.Header.Cells),
			keepsTotals: t.options.Totals == layout.KeepTotals,
		},
		r: io.LimitReader(text, t.end-start.offset), size: min(run.BatchBytes, maxChunk), at: start, notData: notData,
	}
	var mu sync.Mutex
	err = run.Produce(visit, func(a *table.Arena) (table.Task, error) {
		c, err := k.next(a)
		if c == nil {
			return nil, err
		}
		return func() (*table.Batch, error) {
			if len(c.data) == 0 {
				return nil, nil
			}
			var own layout.Tally
			b, err := c.batch(a, &own)
			if own.Count > 0 {
				mu.Lock()
				defer mu.Unlock()
				blanks.Merge(own)
			}
			return b, err
		}, nil
	})
	if ragged, ok := errors.AsType[*widthError](err); ok && ragged.source == source {
		return blanks, t.explain(ragged)
	}
	return blanks, err
}

// dropEmptyColumns leaves out last columns that have neither a name nor a cell that is filled.
func (t *Table) dropEmptyColumns() error {
	width, needed := t.width, max(t.found.Header.Extent(), 1)
	if needed == width {
		return nil
	}
	isFilled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	tail, err := t.survey(table.InOrder(func(b *table.Batch) error {
		for column := needed; column < width; column++ {
			if slices.ContainsFunc(b.Texts(column), isFilled) {
				needed = column + 1
			}
		}
		if needed == width {
			return table.ErrEnough
		}
		return nil
	}))
	if err != nil && !errors.Is(err, table.ErrEnough) {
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
