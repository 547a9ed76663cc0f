package blocks

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/scalar"
)

// Notation is a [scalar.Notation] written down. A question that no stored cell can raise is left unanswered, because finding
// the answer may take a pass over the whole source.
type Notation struct {
	Decimal   Answer `json:"decimal,omitzero"`
	DateOrder Answer `json:"date_order,omitzero"`
}

// Answer is how doubtful cells read, or the error that reading one gives.
type Answer struct {
	Is    string `json:"is,omitempty"`
	Error string `json:"error,omitempty"`
	// Mixed says that the error is a [scalar.ErrMixedOrder].
	Mixed bool `json:"mixed,omitempty"`
}

// answerError is the error of an answer, as it was before it was written down.
type answerError struct{ answer Answer }

func (e answerError) Error() string { return e.answer.Error }

func (e answerError) Is(target error) bool { return e.answer.Mixed && target == scalar.ErrMixedOrder }

var (
	markNames  = []string{scalar.UnknownMark: "unknown", scalar.Point: "point", scalar.Comma: "comma"}
	orderNames = []string{scalar.UnknownOrder: "unknown", scalar.DayFirst: "day first", scalar.MonthFirst: "month first"}
)

func writeAnswer[T ~byte](ask func() (T, error), names []string) Answer {
	value, err := ask()
	if err != nil {
		return Answer{Error: err.Error(), Mixed: errors.Is(err, scalar.ErrMixedOrder)}
	}
	return Answer{Is: names[value]}
}

func readAnswer[T ~byte](a Answer, names []string, unasked func() (T, error)) func() (T, error) {
	switch {
	case a.Error != "":
		return func() (T, error) { return 0, answerError{a} }
	case a.Is == "":
		return unasked
	}
	value := T(slices.Index(names, a.Is))
	return func() (T, error) { return value, nil }
}

// liveNotations returns the column's notations, of which there is at least one.
func (c *Column) liveNotations() []*scalar.Notation {
	if len(c.Notations) == 0 {
		return []*scalar.Notation{scalar.PlainNotation}
	}
	live := make([]*scalar.Notation, len(c.Notations))
	for i, notation := range c.Notations {
		live[i] = notation.live()
	}
	return live
}

func (h Notation) live() *scalar.Notation {
	if h == (Notation{}) {
		return scalar.PlainNotation
	}
	return &scalar.Notation{
		Decimal: readAnswer(h.Decimal, markNames, scalar.PlainNotation.Decimal),
		Order:   readAnswer(h.DateOrder, orderNames, scalar.PlainNotation.Order),
	}
}

// merge returns a notation with the answers of both, unless they contradict each other.
func (h Notation) merge(other Notation) (Notation, bool) {
	agree := func(a, b Answer) bool { return a == b || a == Answer{} || b == Answer{} }
	return Notation{cmp.Or(h.Decimal, other.Decimal), cmp.Or(h.DateOrder, other.DateOrder)},
		agree(h.Decimal, other.Decimal) && agree(h.DateOrder, other.DateOrder)
}

// notationRun is consecutive cells of a column that share a notation.
type notationRun struct {
	rows     int
	notation Notation
}

// notationRuns returns the runs of each column of a batch. A column with no doubtful cell has none.
func notationRuns(b *engine.Batch, csv []byte) [][]notationRun {
	runs := engine.Make[[]notationRun](b.Arena, len(b.Columns))
	for c, doubt := range format.Doubts(b, csv) {
		if !doubt.Decimal && !doubt.Order {
			continue
		}
		column := b.Columns[c]
		add := func(rows int, live *scalar.Notation) {
			run := notationRun{rows: rows}
			if doubt.Decimal {
				run.notation.Decimal = writeAnswer(live.Decimal, markNames)
			}
			if doubt.Order {
				run.notation.DateOrder = writeAnswer(live.Order, orderNames)
			}
			runs[c] = append(runs[c], run)
		}
		if live, sole := column.SoleNotation(); sole {
			add(b.Len, live)
			continue
		}
		for start, row := 0, 1; row <= b.Len; row++ {
			if live := column.Notation(start); row == b.Len || column.Notation(row) != live {
				add(row-start, live)
				start = row
			}
		}
	}
	return runs
}

// packRuns encodes runs as pairs of a length and a position in the column's notations, to which it adds new ones.
func (c *Column) packRuns(runs []notationRun) []byte {
	var packed []byte
	for i, rows := 0, 0; i < len(runs); i++ {
		rows += runs[i].rows
		if i+1 == len(runs) || runs[i+1].notation != runs[i].notation {
			packed = binary.AppendUvarint(packed, uint64(rows))
			packed = binary.AppendUvarint(packed, uint64(c.notationNumber(runs[i].notation)))
			rows = 0
		}
	}
	return packed
}

func (c *Column) notationNumber(notation Notation) int {
	for i, known := range c.Notations {
		if merged, ok := known.merge(notation); ok {
			c.Notations[i] = merged
			return i
		}
	}
	c.Notations = append(c.Notations, notation)
	return len(c.Notations) - 1
}

// applyRuns gives the cells of a column the notations that [Column.packRuns] wrote down.
func applyRuns(b *engine.Batch, column int, packed decoder, notations []*scalar.Notation) {
	ofRow := engine.MakeDirty[*scalar.Notation](b.Arena, b.Len)[:0]
	for len(packed) > 0 {
		rows, notation := packed.number(), notations[packed.number()]
		for range rows {
			ofRow = append(ofRow, notation)
		}
	}
	b.Columns[column] = b.WithNotations(b.Columns[column], func(row int) *scalar.Notation { return ofRow[row] })
}
