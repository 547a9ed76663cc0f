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
	if err == nil || errors.Is(err, table.ErrEnough) {
		t.mu.Lock()
		defer t.mu.Unlock()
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
		chunk: chunk{dialect: t.dialect, source: source, width: len(t.found.Header.Cells)},
		r:     io.LimitReader(text, t.end-start.offset), size: min(run.BatchBytes, maxChunk), at: start, notData: notData,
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
	header := t.found.Header.Cells
	needed := len(header)
	for needed > 1 && strings.TrimSpace(header[needed-1]) == "" {
		needed--
	}
	if needed == len(header) {
		return nil
	}
	var mu sync.Mutex
	need := func(column int, cell string) {
		if cell != "" && strings.TrimSpace(cell) != "" {
			mu.Lock()
			defer mu.Unlock()
			needed = max(needed, column+1)
		}
	}
	first := needed
	tail, err := t.survey(func(b *table.Batch) error {
		for column := first; column < len(header); column++ {
			for _, cell := range b.Texts(column) {
				if need(column, cell); cell != "" && strings.TrimSpace(cell) != "" {
					break
				}
			}
		}
		mu.Lock()
		defer mu.Unlock()
		if needed == len(header) {
			return table.ErrEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, table.ErrEnough) {
		return err
	}
	for _, row := range slices.Concat(t.trimmer.Head.Rows, tail.Rows) {
		for column := first; column < len(row.Cells) && len(row.Cells) == len(header); column++ {
			need(column, row.Cells[column])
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

// Skipped returns what the latest pass left out.
func (t *Table) Skipped() Skipped {
	t.mu.Lock()
	defer t.mu.Unlock()
	return Skipped{
		Above: t.found.Above, OtherTables: t.others, Blanks: t.left.blanks,
		Totals: layout.TallyOf(t.left.totals), Footer: layout.TallyOf(t.left.footer),
		Columns: len(t.found.Header.Cells) - t.width,
	}
}

// TotalRows returns the cells of the totals that the latest pass dropped. They too show how numbers are written.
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
