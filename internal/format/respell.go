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
// A scan of its punctuation shows that most batches have nothing to respell. Numbers are respelled as they
// pass. Whether dates must be respelled is known only after the last row, so a run that stacks tables holds its rows back from
// the first such date on.
type Respeller struct {
	in        engine.Rows
	respelled []atomic.Bool
	// hasComma holds the notation of each column that is being respelled because its file's first rows have decimal commas.
	hasComma []atomic.Pointer[scalar.Notation]
	orders   []columnOrders
	// hadNeeds is set once a cell needs its notation. Until then, no file's first rows are read for their decimal mark.
	hadNeeds atomic.Bool
	// batches counts those that were inspected, and sole has the notation that each column has had in the later ones.
	batches atomic.Int64
	sole    []atomic.Pointer[scalar.Notation]
}

// Respell returns rows as they leave weft. A [Writer] calls it itself.
func Respell(rows engine.Rows) *Respeller {
	width := len(rows.Header)
	return &Respeller{
		in: rows, respelled: make([]atomic.Bool, width), hasComma: make([]atomic.Pointer[scalar.Notation], width),
		orders: make([]columnOrders, width), sole: make([]atomic.Pointer[scalar.Notation], width),
	}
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
	var turn engine.Turn
	var held *spill.Buffer
	err := r.in.Each(run, func(b *engine.Batch) error {
		hasDates, err := r.inspect(b, run.IsStacking())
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
	return r.finishDates(run, held, visit)
}

// inspect respells the numbers of a batch, and reports whether it has dates that start with a day or a month.
func (r *Respeller) inspect(b *engine.Batch, stacking bool) (hasDates bool, err error) {
	columns, fromFiles := r.searched(b)
	const shortResult = 16 // in which it does not pay to find out what is settled
	if !stacking && r.batches.Add(1) > shortResult {
		fromFiles = slices.DeleteFunc(fromFiles, func(c int) bool { return r.isSettled(b, c) })
		columns = fromFiles
	}
	if len(fromFiles) == 0 {
		return false, nil
	}
	// Columns that are known to change go first, so that the scan does not stop at each of their cells.
	done := engine.Make[bool](b.Arena, len(b.Columns))
	for c := range done {
		if done[c] = r.hasComma[c].Load() != nil; done[c] {
			if err := r.respellNumbers(b, c, true); err != nil {
				return false, err
			}
		}
	}
	searched := *b
	searched.Pick(columns)
	mayHaveComma := func(c int) bool { return !opensWithPoint(b.Columns[c]) }
	ignore := Needs{Dotted: !stacking, Decimal: r.hadNeeds.Load() && !slices.ContainsFunc(fromFiles, mayHaveComma)}
	for i, needs := range findNeeds(&searched, searched.CSV(), ignore) {
		c := columns[i]
		if !r.hadNeeds.Load() {
			r.hadNeeds.Store(true)
		}
		if needs.Order || needs.Dotted {
			hasDates = r.orders[c].add(b, c) || hasDates
		}
		if needs.Spelling && !done[c] {
			if err := r.respellNumbers(b, c, needs.Fraction); err != nil {
				return false, err
			}
		}
	}
	return hasDates, nil
}

// searched returns the columns that may need a notation, and those of them that come from files. Cells that a file holds
// as numbers need none.
func (r *Respeller) searched(b *engine.Batch) (columns, fromFiles []int) {
	columns, fromFiles = engine.MakeDirty[int](b.Arena, len(b.Columns))[:0], engine.MakeDirty[int](b.Arena, len(b.Columns))[:0]
	for c, column := range b.Columns {
		if stored, _ := column.Stored(); stored != nil || !r.in.Header[c].HasNotation() {
			continue
		}
		columns = append(columns, c)
		if notation, sole := column.SoleNotation(); !sole || notation != scalar.PlainNotation {
			fromFiles = append(fromFiles, c)
		}
	}
	return columns, fromFiles
}

// isSettled reports whether a column of a batch need not be scanned: it still has one notation, so its dates have one
// order, and its file opens with a decimal point and has had no decimal comma since.
func (r *Respeller) isSettled(b *engine.Batch, c int) bool {
	if !opensWithPoint(b.Columns[c]) {
		return false
	}
	notation, _ := b.Columns[c].SoleNotation()
	isSame := r.sole[c].CompareAndSwap(nil, notation) || r.sole[c].Load() == notation
	return isSame && notation.HadNoComma != nil && notation.HadNoComma()
}

// opensWithPoint reports whether a column comes from one file, which opens with a decimal point.
func opensWithPoint(column engine.Column) bool {
	notation, sole := column.SoleNotation()
	if !sole || notation.Opening == nil {
		return false
	}
	mark, _ := notation.Opening() // An error comes again if a cell asks.
	return mark == scalar.Point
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
func (r *Respeller) replace(b *engine.Batch, c int, texts, respelled []string, needsQuotes bool) {
	if respelled == nil {
		return
	}
	old, column := b.Columns[c], engine.PlainColumn(respelled)
	if needsQuotes {
		column = b.TextColumn(respelled)
	}
	if _, sole := old.SoleNotation(); !sole {
		column = b.WithNotations(column, func(row int) *scalar.Notation {
			if respelled[row] != texts[row] {
				return scalar.PlainNotation
			}
			return old.Notation(row)
		})
	}
	b.Columns[c] = column
	r.respelled[c].Store(true)
}

// finishDates hands on the rows that were held, with the columns that have both orders in ISO 8601.
func (r *Respeller) finishDates(run *engine.Run, held *spill.Buffer, visit engine.Visit) error {
	for c := range r.orders {
		// Settled batches were not searched for dates, so they count as having some if any other batch has.
		if notation := r.sole[c].Load(); notation != nil && r.orders[c].sources != nil {
			r.orders[c].sources[dateSource{notation: notation}] = struct{}{}
		}
	}
	mixed := slices.DeleteFunc(engine.Positions(len(r.orders)), func(c int) bool { return !r.orders[c].differ() })
	switch {
	case held == nil && len(mixed) > 0:
		return fmt.Errorf("column %q has both day-first and month-first dates; use convertdates before they are combined",
			r.in.Header[mixed[0]].Name)
	case held == nil:
		return nil
	}
	held.Seal()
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
	r.replace(b, c, texts, respelled, true)
	return nil
}
