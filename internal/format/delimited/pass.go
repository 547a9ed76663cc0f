package delimited

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/layout"
)

// Each reads the data rows.
func (t *Table) Each(run *engine.Run, source *engine.Source, visit engine.Visit) error {
	above, err := t.trimmer.Start()
	if err != nil {
		return err
	}
	start, left := t.middle, leftOut{rows: above}
	if head := t.trimmer.Head; len(above) < len(head) {
		start = positionOf(head[len(above)])
	}
	left.blanks, err = t.pass(run, source, start, func(b *engine.Batch) error {
		b.Columns = b.Columns[:t.width]
		return visit(b)
	}, func(tail []layout.Row) ([]layout.Row, error) {
		below, err := t.trimmer.End(tail)
		left.rows = slices.Concat(above, below)
		return below, err
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	left.complete = err == nil
	if !t.left.complete {
		t.left = left
	}
	return err
}

// survey reads the rows between the two edges, and returns the edge at the end.
func (t *Table) survey(run *engine.Run, visit engine.Visit) (tail []layout.Row, err error) {
	_, err = t.pass(run, &engine.Source{Name: t.name}, t.middle, visit, func(edge []layout.Row) ([]layout.Row, error) {
		tail = edge
		return edge, nil
	})
	return tail, err
}

// pass reads from a position to the table's end, without the rows that trimEnd leaves out.
func (t *Table) pass(run *engine.Run, source *engine.Source, start position, visit engine.Visit,
	trimEnd func(tail []layout.Row) ([]layout.Row, error),
) (blanks layout.Tally, err error) {
	text, err := t.open()
	if err != nil {
		return blanks, err
	}
	defer text.Close()
	pieces, err := input.NewPieces(run.Context(), text, start.offset, t.end)
	if err != nil {
		return blanks, fmt.Errorf("reading %s again: %w", t.name, err)
	}
	k := &chunker{
		chunk: chunk{
			dialect: t.dialect, source: source, width: len(t.found.Header.Cells),
			keepsTotals: t.options.Totals == layout.KeepTotals,
		},
		pieces: pieces, size: min(run.BatchBytesFor(len(t.found.Header.Cells)), maxChunk),
		at: start, trimEnd: trimEnd, emptyEdge: t.trimmer.Edge(),
	}
	k.overlap.Store(int64(min(firstOverlap, 4*k.size)))
	var mu sync.Mutex
	err = run.Produce(visit, func(a *engine.Arena) (engine.Task, error) {
		next := k.claim(a)
		if next == nil {
			return nil, nil
		}
		return func() (*engine.Batch, error) {
			c, err := next()
			if err != nil || len(c.data) == 0 {
				return nil, err
			}
			if !t.hadComma.Load() && c.mayHaveDecimalComma() {
				t.hadComma.Store(true)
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
	err = cmp.Or(err, k.err)
	if ragged, ok := errors.AsType[*widthError](err); ok && ragged.source == source {
		return blanks, t.explain(ragged)
	}
	return blanks, err
}
