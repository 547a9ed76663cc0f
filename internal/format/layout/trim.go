package layout

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// Totals says what to do with total rows.
type Totals string

// By default sure totals are dropped, and a doubtful one is an error.
const (
	KeepTotals Totals = "keep"
	DropTotals Totals = "drop"
)

// Ends are the rows that an [Edge] took at one end of a table, in the file's order.
type Ends struct {
	Rows      []Row
	Exhausted bool
}

// Trimmer finds where a table's data starts and ends.
type Trimmer struct {
	Source string
	Width  int
	Totals Totals
	Head   Ends
	// Survey reads the table from after Head, gives visit the rows before the edge at its end, and returns that
	// edge. It is called only if a row may be a total.
	Survey func(visit engine.Visit) (Ends, error)

	mu       sync.Mutex
	evidence *evidence
	started  bool
	first    int // how many rows of Head are not data
}

// Start returns the totals above the data, with the blank lines among them: a prefix of Head.
func (t *Trimmer) Start() ([]Row, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.started {
		n, err := t.countTotals(t.Head, atStart)
		if err != nil {
			return nil, err
		}
		// A last blank line may be what sets off the footer of a table without rows.
		if n > 0 && t.Head.Rows[n-1].IsBlank() {
			n--
		}
		t.started, t.first = true, n
	}
	return t.Head.Rows[:t.first], nil
}

// End returns the totals and the footer under the data, with the blank lines among them: together a suffix of
// tail. Call it after Start.
func (t *Trimmer) End(tail Ends) (totals, footer []Row, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := tail.Rows
	start := footerStart(rows, t.Width, func(i int) bool {
		if t.Totals == KeepTotals || err != nil {
			return rows[i].hasLabel()
		}
		var found verdict
		found, err = t.judge(rows[i], atEnd)
		return found != isData
	})
	if err != nil {
		return nil, nil, err
	}
	inward := Ends{slices.Clone(rows[:start]), tail.Exhausted}
	slices.Reverse(inward.Rows)
	n, err := t.countTotals(inward, atEnd)
	return rows[start-n : start], rows[start:], err
}

// countTotals returns how many rows, from the outermost on, are totals or blank.
func (t *Trimmer) countTotals(inward Ends, end int) (count int, err error) {
	for i, row := range inward.Rows {
		if row.IsBlank() {
			if count == i {
				count++
			}
			continue
		}
		if t.Totals == KeepTotals || !fits(row, t.Width) {
			break
		}
		found, err := t.judge(row, end)
		switch {
		case err != nil:
			return 0, err
		case found == isData && row.hasLabel() && (row.hasPlainLabel() || t.evidence.lacksText(row)):
			// With too few blanks to tell, it is still a total if one stands further in.
			continue
		case found == isData || found == isDoubtful && count < i:
			return count, nil
		case found == isDoubtful && t.Totals != DropTotals:
			return 0, input.ErrorAt(t.Source, row.Line, "cannot tell whether the row %s is data or a total; "+
				`set totals = "keep" or "drop"`, phrase.Quote(strings.Join(row.Cells, ",")))
		case i == len(inward.Rows)-1 && inward.Exhausted:
			return 0, input.ErrorAt(t.Source, row.Line, "the rows that look like totals go on too long to find where they end; "+
				`set totals = "keep" and drop them with select`)
		}
		count = i + 1
	}
	return count, nil
}

func (t *Trimmer) judge(row Row, end int) (verdict, error) {
	if len(row.Cells) > t.Width {
		// A label outside the table's columns can be nothing else.
		return isTotal, nil
	}
	if !row.hasLabel() && (!row.hasBlankCell() || t.Width == 1) {
		return isData, nil
	}
	if t.evidence == nil {
		switch err := t.survey(row); {
		case errors.Is(err, engine.ErrEnough):
			return isData, nil
		case err != nil:
			return isData, err
		}
	}
	return t.evidence.judge(row, func(other Row) bool {
		if end == atStart {
			return other.Line < row.Line
		}
		return other.Line > row.Line || t.first > 0 && other.Line <= t.Head.Rows[t.first-1].Line
	}), nil
}

// survey gathers the evidence. It stops with ErrEnough as soon as the row is cleared, because it has no label and
// data rows have blanks wherever it has.
func (t *Trimmer) survey(row Row) error {
	var mu sync.Mutex
	middle, labelled := newFacts(t.Width), row.hasLabel()
	tail, err := t.Survey(func(b *engine.Batch) error {
		own := newFacts(t.Width)
		own.addBatch(b)
		mu.Lock()
		defer mu.Unlock()
		middle.merge(own)
		for c, column := range middle.columns {
			if labelled || row.isBlankAt(c) && !column.blank {
				return nil
			}
		}
		return engine.ErrEnough
	})
	if err != nil {
		return err
	}
	head, rows := t.Head.Rows, tail.Rows
	if middle.rows == 0 {
		head, rows = nil, slices.Concat(head, rows)
	}
	rows = rows[:footerStart(rows, t.Width, func(i int) bool {
		// There is no evidence yet, so this goes by the row's looks.
		return rows[i].hasLabel() || rows[i].isBlankAt(0)
	})]
	t.evidence = newEvidence(middle, t.full(head), t.full(rows))
	return nil
}

func (t *Trimmer) full(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return len(r.Cells) != t.Width })
}
