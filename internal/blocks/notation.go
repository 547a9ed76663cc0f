package blocks

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/scalar"
)

// Notation is a [scalar.Notation] written down. A question that no stored cell can raise is left unanswered, because finding
// the answer may take a pass over the whole source.
type Notation struct {
	Decimal   Answer `json:"decimal,omitzero"`
	DateOrder Answer `json:"date_order,omitzero"`
	Respelled Answer `json:"respelled,omitzero"`
}

// Answer is how ambiguous cells read, or the error that reading one gives.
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

const respelledYes, respelledNo = "yes", "no"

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
		live[i] = notation.Live()
	}
	return live
}

// settled has the live form of each notation without an error, of which there are a few dozen at most. Extracts that
// share one are quicker to stack.
var settled sync.Map

// Live returns the notation in the form that reads cells.
func (h Notation) Live() *scalar.Notation {
	if h == (Notation{}) {
		return scalar.PlainNotation
	}
	live := &scalar.Notation{
		Decimal:   readAnswer(h.Decimal, markNames, scalar.PlainNotation.Decimal),
		Order:     readAnswer(h.DateOrder, orderNames, scalar.PlainNotation.Order),
		Respelled: func() (bool, error) { return h.Respelled.Is == respelledYes, nil },
	}
	if h.Decimal.Error != "" || h.DateOrder.Error != "" {
		return live
	}
	shared, _ := settled.LoadOrStore(h, live)
	return shared.(*scalar.Notation)
}

// inferRespelling completes the notations of a table from before [Notation.Respelled] was stored, from its cells.
func (t *Table) inferRespelling() {
	byCells := format.RespelledByCells(t.stream(engine.Positions(t.Count), t.Bytes), &t.ahead)
	for c, notations := range t.notations {
		for i, live := range notations {
			known := func() (scalar.DecimalMark, error) { return scalar.UnknownMark, nil }
			if stored := t.Columns[c].Notations; len(stored) > 0 {
				known = readAnswer(stored[i].Decimal, markNames, known)
			}
			notations[i] = &scalar.Notation{Decimal: live.Decimal, Order: live.Order, Respelled: scalar.Once(func() (bool, error) {
				mark, unsettled := known()
				return byCells(c, mark, unsettled)
			})}
		}
		t.source.Notations[c] = notations[0]
	}
}

// merge returns a notation with the answers of both, unless they contradict each other.
func (h Notation) merge(other Notation) (Notation, bool) {
	agree := func(a, b Answer) bool { return a == b || a == Answer{} || b == Answer{} }
	return Notation{cmp.Or(h.Decimal, other.Decimal), cmp.Or(h.DateOrder, other.DateOrder), cmp.Or(h.Respelled, other.Respelled)},
		agree(h.Decimal, other.Decimal) && agree(h.DateOrder, other.DateOrder) && agree(h.Respelled, other.Respelled)
}

// NotationRun is consecutive cells of a column that share a notation.
type NotationRun struct {
	Rows     int      `json:"rows"`
	Notation Notation `json:"notation"`
}

// NotationRuns has the runs of each column with an ambiguous cell, by its position.
type NotationRuns map[int][]NotationRun

// NotationsOf writes down the notations that a batch's cells need.
func NotationsOf(b *engine.Batch, csv []byte) (NotationRuns, error) {
	runs := NotationRuns{}
	for c, needs := range format.NeedsOf(b, csv) {
		if needs.Spelling {
			needs.Spelling = slices.ContainsFunc(b.Texts(c), scalar.MayBeRespelled)
		}
		if needs == (format.Needs{}) {
			continue
		}
		column := b.Columns[c]
		_, sole := column.SoleNotation()
		for start, end := 0, 0; start < b.Len; start = end {
			live := column.Notation(start)
			if sole {
				end = b.Len
			}
			for end < b.Len && column.Notation(end) == live {
				end++
			}
			notation, err := writeNotation(live, needs)
			if err != nil {
				return nil, err
			}
			if last := len(runs[c]) - 1; last >= 0 && runs[c][last].Notation == notation {
				runs[c][last].Rows += end - start
			} else {
				runs[c] = append(runs[c], NotationRun{end - start, notation})
			}
		}
	}
	return runs, nil
}

// writeNotation answers the questions that some cells raise.
func writeNotation(live *scalar.Notation, needs format.Needs) (h Notation, err error) {
	if needs.Spelling {
		respelled, err := live.IsRespelled()
		if err != nil {
			return h, err
		}
		if h.Respelled.Is = respelledNo; respelled {
			h.Respelled.Is, needs.Decimal = respelledYes, true
		}
	}
	if needs.Decimal {
		h.Decimal = writeAnswer(live.Decimal, markNames)
	}
	if needs.Order {
		h.DateOrder = writeAnswer(live.Order, orderNames)
	} else if needs.Dotted {
		h.DateOrder.Is = orderNames[scalar.DayFirst]
	}
	return h, nil
}

// packRuns encodes runs as pairs of a length and a position in the column's notations, to which it adds new ones.
func (c *Column) packRuns(runs []NotationRun) (packed []byte) {
	for _, run := range runs {
		packed = binary.AppendUvarint(packed, uint64(run.Rows))
		packed = binary.AppendUvarint(packed, uint64(c.notationNumber(run.Notation)))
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
