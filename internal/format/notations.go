package format

import (
	"errors"
	"fmt"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// notations returns each column's notation. The first doubtful number that a script reads starts one pass over the file
// for all columns, and the first doubtful date another.
func (f *File) notations(c choices) []*scalar.Notation {
	numbers := sync.OnceValues(func() ([]witness, error) { return f.gather(markShown) })
	dates := sync.OnceValues(func() ([]witness, error) { return f.gather(orderShown) })
	notations := make([]*scalar.Notation, len(f.header))
	for i := range f.header {
		notations[i] = scalar.NewNotation(func() (scalar.DecimalMark, error) {
			if f.holdsPlainNumbers(i) {
				return scalar.Point, nil
			}
			if c.decimal != scalar.UnknownMark {
				return c.decimal, nil
			}
			columns, err := numbers()
			if err != nil {
				return scalar.UnknownMark, err
			}
			return f.decimalMark(columns, i)
		}, func() (scalar.DateOrder, error) {
			if c.order != scalar.UnknownOrder {
				return c.order, nil
			}
			columns, err := dates()
			if err != nil {
				return scalar.UnknownOrder, err
			}
			return dateOrder(columns[i])
		})
	}
	return notations
}

// holdsPlainNumbers reports whether a column's numbers are stored as such, and so were never spelled by a person.
func (f *File) holdsPlainNumbers(column int) bool {
	typed, ok := f.reader.(interface{ HoldsNumbers(column int) bool })
	return f.header[column].Native == engine.NumberType || ok && typed.HoldsNumbers(column)
}

// gather reads every cell of the file.
func (f *File) gather(read func(cell string) reading) ([]witness, error) {
	columns := make([]witness, len(f.header))
	var mu sync.Mutex
	err := f.ahead.Do(func(run *engine.Run) error {
		return f.pass(run, func(b *engine.Batch) error {
			own := engine.Make[witness](b.Arena, len(columns))
			for c := range own {
				own[c].hear(b.Texts(c), read, func(row int) int64 { return b.Place(row).Line })
			}
			mu.Lock()
			defer mu.Unlock()
			for c := range own {
				columns[c].merge(&own[c])
			}
			return nil
		})
	})
	if text, ok := f.reader.(laidOut); ok {
		for _, row := range text.TotalRows() {
			for c := range row {
				if cell := row[c : c+1]; read(cell[0]) < eitherWay {
					columns[c].hear(cell, read, func(int) int64 { return 0 })
				}
			}
		}
	}
	return columns, err
}

func (f *File) decimalMark(columns []witness, column int) (scalar.DecimalMark, error) {
	const advice = `set decimal = "." or ","`
	w, scope := columns[column], "column"
	if !w.shows(firstWay) && !w.shows(secondWay) {
		scope = "file"
		for i := range columns {
			if columns[i].mostlyNumbers() && !f.holdsPlainNumbers(i) {
				w.merge(&columns[i])
			}
		}
	}
	text, ok := f.reader.(laidOut)
	switch {
	case w.shows(firstWay) && w.shows(secondWay):
		return scalar.UnknownMark, fmt.Errorf("the %s has both a decimal point (%s) and a decimal comma (%s); %s",
			scope, w.examples[firstWay], w.examples[secondWay], advice)
	case w.shows(secondWay):
		return scalar.Comma, nil
	case !w.shows(firstWay) && ok && text.UsesSemicolons():
		return scalar.UnknownMark, errors.New("no other number in this file with semicolons shows the decimal mark; " + advice)
	}
	return scalar.Point, nil
}

func dateOrder(w witness) (scalar.DateOrder, error) {
	switch {
	case w.shows(firstWay) && w.shows(secondWay):
		return scalar.UnknownOrder, fmt.Errorf("%w (%s and %s); correct the cells that are wrong, "+
			`or set date_order = "dmy" or "mdy" to find them`, scalar.ErrMixedOrder, w.examples[firstWay], w.examples[secondWay])
	case w.shows(firstWay):
		return scalar.DayFirst, nil
	case w.shows(secondWay):
		return scalar.MonthFirst, nil
	}
	return scalar.UnknownOrder, errors.New(`no other date in the column shows whether the day or the month comes first; ` +
		`set date_order = "dmy" or "mdy"`)
}
