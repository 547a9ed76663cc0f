package format

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/scalar"
)

// Respeller gives rows the one notation in which they leave weft. A cell's notation does not leave with it, so 2.206
// from a German file must become 2206, and 03/01/2026 must become ISO 8601 if its column has both orders.
//
// A glance at a batch's punctuation shows that most batches have nothing to respell. Numbers are respelled as they
// pass. Whether dates must be is known only after the last row, so a run that stacks tables holds its rows back from
// the first such date on.
type Respeller struct {
	in        engine.Rows
	respelled []atomic.Bool
	orders    []columnOrders
	// csv has, for each worker, the text of the batch that it is handing on, if that is unchanged.
	csv [][]byte
}

// Respell returns rows as they leave weft. [Write] and [WriteFile] call it themselves.
func Respell(rows engine.Rows) *Respeller {
	return &Respeller{in: rows, respelled: make([]atomic.Bool, len(rows.Header)), orders: make([]columnOrders, len(rows.Header))}
}

// Rows returns the respelled rows.
func (r *Respeller) Rows() engine.Rows { return r.in.Pipe(r.in.Header, r.each) }

// Columns returns the names of the columns in which a cell has been respelled.
func (r *Respeller) Columns() (names []string) {
	for c := range r.respelled {
		if r.respelled[c].Load() {
			names = append(names, r.in.Header[c].Name)
		}
	}
	return names
}

func (r *Respeller) each(run *engine.Run, visit engine.Visit) error {
	r.csv = make([][]byte, run.Workers)
	var turn engine.Turn
	var held *spill.Buffer
	err := r.in.Each(run, func(b *engine.Batch) error {
		hasDates, err := r.inspect(b)
		if err != nil {
			return err
		}
		var holder *spill.Buffer
		if run.IsStacking() {
			err = turn.Do(b, func() error {
				if hasDates && held == nil {
					held = spill.NewBuffer(run, r.in.Header)
				}
				holder = held
				return nil
			})
		}
		switch {
		case err != nil:
			return err
		case holder != nil:
			return holder.Add(b, nil)
		}
		return visit(b)
	})
	if held != nil {
		defer held.Free()
	}
	if err != nil {
		return err
	}
	clear(r.csv)
	return r.finishDates(run, held, visit)
}

// inspect respells the numbers of a batch, and reports whether it has dates that start with a day or a month.
func (r *Respeller) inspect(b *engine.Batch) (hasDates bool, err error) {
	r.csv[b.Worker()] = nil
	if !r.hasCellsFromFiles(b) {
		return false, nil
	}
	csv := b.CSV()
	r.csv[b.Worker()] = csv
	for c, doubt := range Doubts(b, csv) {
		if r.in.Header[c].Type != engine.Untyped {
			continue
		}
		if doubt.Order || doubt.Dotted {
			hasDates = r.orders[c].add(b, c) || hasDates
		}
		if doubt.Spelling {
			if err := r.respellNumbers(b, c); err != nil {
				return false, err
			}
		}
	}
	return hasDates, nil
}

func (r *Respeller) hasCellsFromFiles(b *engine.Batch) bool {
	for c, column := range b.Columns {
		if r.in.Header[c].Type == engine.Untyped {
			if notation, sole := column.SoleNotation(); !sole || notation != scalar.PlainNotation {
				return true
			}
		}
	}
	return false
}

func (r *Respeller) respellNumbers(b *engine.Batch, c int) error {
	column, texts, builder := b.Columns[c], b.Texts(c), b.Arena.Builder()
	notation, sole := column.SoleNotation()
	var asked *scalar.Notation
	var wanted bool
	var respelled []string
	for row, text := range texts {
		if scalar.AllDigits(text) {
			continue
		}
		if !sole {
			notation = column.Notation(row)
		}
		var err error
		if notation != asked {
			// Asking may take a pass over the file, so it waits for a cell that would change.
			if !scalar.MayBeRespelled(text) {
				continue
			}
			asked = notation
			if wanted, err = notation.IsRespelled(); err != nil || !wanted && sole {
				return err
			}
		}
		if !wanted {
			continue
		}
		if builder.Bytes, err = notation.AppendRespelled(builder.Bytes, text); err != nil {
			return b.CellError(row, c, r.in.Header[c].Name, err)
		}
		if cell := builder.Done(); cell != text {
			respelled = withCell(b, respelled, texts, row, cell)
		}
	}
	r.replace(b, c, texts, respelled)
	return nil
}

// withCell sets one of the respelled cells, which start as a copy of the texts.
func withCell(b *engine.Batch, respelled, texts []string, row int, cell string) []string {
	if respelled == nil {
		respelled = engine.MakeDirty[string](b.Arena, len(texts))
		copy(respelled, texts)
	}
	respelled[row] = cell
	return respelled
}

// replace puts respelled cells, if there are any, in the place of a column's texts. They no longer have its notation.
func (r *Respeller) replace(b *engine.Batch, c int, texts, respelled []string) {
	if respelled == nil {
		return
	}
	old, column := b.Columns[c], b.TextColumn(respelled)
	if _, sole := old.SoleNotation(); !sole {
		column = b.WithNotations(column, func(row int) *scalar.Notation {
			if respelled[row] != texts[row] {
				return scalar.PlainNotation
			}
			return old.Notation(row)
		})
	}
	b.Columns[c], r.csv[b.Worker()] = column, nil
	r.respelled[c].Store(true)
}

// finishDates hands on the rows that were held, with the columns that have both orders in ISO 8601.
func (r *Respeller) finishDates(run *engine.Run, held *spill.Buffer, visit engine.Visit) error {
	mixed := slices.DeleteFunc(engine.Positions(len(r.orders)), func(c int) bool { return !r.orders[c].differ() })
	switch {
	case held == nil && len(mixed) > 0:
		return fmt.Errorf("column %q has both day-first and month-first dates; use convertdates before they are combined",
			r.in.Header[mixed[0]].Name)
	case held == nil:
		return nil
	}
	if err := held.Seal(); err != nil {
		return err
	}
	return held.Stream().Each(run, func(b *engine.Batch) error {
		for _, c := range mixed {
			if err := r.respellDates(b, c); err != nil {
				return err
			}
		}
		return visit(b)
	})
}

func (r *Respeller) respellDates(b *engine.Batch, c int) error {
	texts, builder := b.Texts(c), b.Arena.Builder()
	var respelled []string
	for row, text := range texts {
		if dayAndMonthSeparator(text) == 0 || !scalar.IsDate(text) {
			continue
		}
		date, err := b.Columns[c].Date(row, text)
		if err != nil {
			return b.CellError(row, c, r.in.Header[c].Name, err)
		}
		builder.Bytes = date.Append(builder.Bytes)
		respelled = withCell(b, respelled, texts, row, builder.Done())
	}
	r.replace(b, c, texts, respelled)
	return nil
}
