package layout

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// Trimmer finds where a table's data starts and ends. Rows in the middle are always data.
type Trimmer struct {
	Settings
	Shape
	Source string
	Header Row
	// Head is the rows that the edge at the start took.
	Head  []Row
	Ahead *input.Lookahead
	// Survey reads the table from after Head, gives visit the rows before the edge at its end, and returns that
	// edge. It is called only if a row may not be data.
	Survey func(*engine.Run, engine.Visit) ([]Row, error)

	mu     sync.Mutex
	others *others // nil until the survey
}

// Edge returns a new edge for the end of the table.
func (t *Trimmer) Edge() Edge {
	return Edge{Shape: t.Shape, skip: t.SkipLast, keepsTotals: t.Totals == KeepTotals}
}

// Start returns the rows to leave out above the data, with the blank lines among them: a prefix of Head.
func (t *Trimmer) Start() ([]Row, error) {
	if t.SkipFirst != nil {
		return requested(t.Head), nil
	}
	head := slices.Clone(t.Head)
	rows, err := t.trim(head, "skip_first", HeaderLine, unclearHeader)
	return rows, cmp.Or(t.checkHeaderLines(head), err)
}

// End returns the rows to leave out under the data: a suffix of the rows that the edge at the end took.
func (t *Trimmer) End(rows []Row) ([]Row, error) {
	if t.SkipLast != nil {
		return requested(rows), nil
	}
	for i := footerStart(rows, len(t.kinds)); i < len(rows); i++ {
		rows[i].Role = Note
	}
	slices.Reverse(rows)
	rows, err := t.trim(rows, "skip_last", Note, unclearNote)
	slices.Reverse(rows)
	return rows, err
}

// trim takes rows from the outermost inward, and returns those to leave out. Besides totals, each end has one other
// role that is no data. Unclear rows, averages and lines with a footer's shape go too if a total lies further in.
func (t *Trimmer) trim(rows []Row, setting string, other, unclearOther Role) (_ []Row, err error) {
	var firstUnclear *Row
	// These count rows from the end. Only n, the length of the result, counts blank lines too.
	var n, seen, surelyOut, maybeOut int
	for i := range rows {
		row := &rows[i]
		if row.IsBlank() {
			continue
		}
		if seen++; row.Role == Data {
			if row.Role, err = t.role(*row); err != nil {
				return nil, err
			}
		}
		isTotal := row.Role == Total || row.Role == unclear && t.Totals == DropTotals
		switch {
		case t.Totals == KeepTotals && (isTotal || row.Role == unclear || row.Role == Data && row.hasLabel()):
			return rows[:i], nil // only the footer under it goes
		case isTotal, row.Role == other && seen == max(surelyOut, maybeOut)+1:
			firstUnclear, surelyOut, n = nil, seen, i+1
		case row.Role == unclear || row.Role == unclearOther:
			firstUnclear, maybeOut = cmp.Or(firstUnclear, row), seen
		case other == Note && t.isFooterLine(*row, i+1 < len(rows) && rows[i+1].IsBlank()):
			row.Role = Note
		default:
			return rows[:n], t.unclearError(firstUnclear, setting, maybeOut, surelyOut)
		}
	}
	return rows[:n], t.unclearError(firstUnclear, setting, maybeOut, surelyOut)
}

// isFooterLine reports whether a row is left out if it stands under a total.
func (t *Trimmer) isFooterLine(row Row, underBlank bool) bool {
	isNoRow := !fits(row, len(t.kinds)) || row.isTitle() || row.readsLikeNote() || underBlank && !row.hasNumber(1)
	return slices.ContainsFunc(row.Cells, isAverage) || row.fitsFooter(len(t.kinds)) && isNoRow
}

func (t *Trimmer) unclearError(row *Row, setting string, toSkip, toKeep int) error {
	if row == nil {
		return nil
	}
	what := map[Role]string{unclear: "a total", unclearNote: "a note", unclearHeader: "part of the header"}[row.Role]
	also := map[Role]string{unclear: `, or totals = "drop" or "keep"`}[row.Role]
	return input.ErrorAt(t.Source, row.Line, "cannot tell whether the row %s is data or %s; set %s = %d to leave it out "+
		"or %[3]s = %[5]d to keep it%s", phrase.Quote(strings.Join(row.Cells, ",")), what, setting, toSkip, toKeep, also)
}

func (t *Trimmer) role(row Row) (Role, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.Totals == KeepTotals && !t.mayBeNote(row) && !t.mayBeHeader(row):
		return Data, nil
	case row.HasLabelOutside(len(t.kinds)):
		return Total, nil
	case !t.isSuspect(row) && (!row.hasBlankCell() || len(row.Cells) != len(t.kinds) || len(t.kinds) == 1):
		return Data, nil
	case t.others == nil:
		if err := t.Ahead.Do(func(run *engine.Run) error { return t.survey(run, row) }); errors.Is(err, engine.ErrEnough) {
			return Data, nil
		} else if err != nil {
			return Data, err
		}
	}
	return t.others.judge(row), nil
}

// isSuspect reports a row that has more against it than blanks.
func (s Shape) isSuspect(row Row) bool {
	label, _ := s.label(row)
	return label != noLabel || s.mayBeNote(row) || s.mayBeHeader(row)
}

// survey reads the whole table and judges the rows at its ends. If the candidate is only in question for its
// blanks, it stops with ErrEnough as soon as other rows have shown blanks in the same columns.
func (t *Trimmer) survey(run *engine.Run, candidate Row) error {
	o := &others{Shape: t.Shape, columns: make([]column, len(t.kinds)), judged: map[int64]Role{}}
	for c := range o.columns {
		o.columns[c] = column{isFirst: c == 0, saysID: idHeader.MatchString(t.Header.Cells[c]), names: map[string]int{}}
	}
	var mu sync.Mutex
	suspect := t.isSuspect(candidate)
	tail, err := t.Survey(run, func(b *engine.Batch) error {
		cleared := !suspect
		for c := range o.columns {
			hasBlank := o.columns[c].addAll(b.Texts(c))
			cleared = cleared && (hasBlank || kindOf(candidate.Cells[c]) != blank)
		}
		mu.Lock()
		defer mu.Unlock()
		if o.rows += b.Len; cleared {
			return engine.ErrEnough
		}
		return nil
	})
	if err != nil {
		return err
	}
	rows := t.unskipped(slices.Concat(t.Head, tail), len(t.kinds))
	t.others = o.join(slices.DeleteFunc(rows, func(r Row) bool { return len(r.Cells) != len(t.kinds) }))
	return nil
}
