package typing

import (
	"fmt"
	"strconv"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// Fitter rewrites one column of a stream in the plain form of a fixed type other than text.
type Fitter struct {
	Field engine.Field

	turn  engine.Turn // guards first
	first scalar.Date // of the times
}

// Fit rewrites a column of a batch, and fails at a cell whose value the type cannot hold exactly.
func (f *Fitter) Fit(b *engine.Batch, column int) error {
	switch f.Field.Type {
	case engine.NumberType:
		return f.fitNumbers(b, column)
	case engine.DateType:
		return f.fitDates(b, column)
	}
	return f.fitBooleans(b, column)
}

func (f *Fitter) misfit(b *engine.Batch, row, column int, why string) error {
	return b.CellError(row, column, f.Field.Name,
		fmt.Errorf("%s does not fit the type %s: %s", phrase.Quote(b.Texts(column)[row]), f.Field.Fixed, why))
}

func (f *Fitter) fitNumbers(b *engine.Batch, column int) error {
	numbers, err := b.Numbers(column, f.Field.Name)
	if err != nil {
		return err
	}
	places, cells, builder := f.Field.Places, engine.MakeDirty[string](b.Arena, b.Len), b.Arena.Builder()
	for row, n := range numbers {
		if n.Scale() > places && n.Trim().Scale() > places {
			return f.misfit(b, row, column, "it has more decimal places; allow for them, or use round first")
		}
		builder.Bytes = n.AppendFixed(builder.Bytes, places)
		cells[row] = builder.Done()
		if len(cells[row]) <= int64Digits {
			continue
		}
		digits, _ := numeral.Prefix(cells[row])
		if _, fits := n.Int(); digits.Total() > MaxPrecision || !fits && f.Field.Fixed == engine.FixedInteger {
			return f.misfit(b, row, column, `it is too long; give the type "text"`)
		}
	}
	b.Columns[column] = b.ScratchColumn(cells)
	return nil
}

func (f *Fitter) fitDates(b *engine.Batch, column int) error {
	dates, err := b.Dates(column, f.Field.Name)
	if err != nil {
		return err
	}
	wantsTimes := f.Field.Fixed == engine.FixedTime
	for row, d := range dates {
		if d.IsEmpty() || d.IsDay() && !wantsTimes {
			continue
		}
		_, nanos := d.Instant(time.UTC)
		switch {
		case !wantsTimes && (d.HasOffset() || !d.IsMidnight()):
			return f.misfit(b, row, column, `it has a time of day; give the type "time", or use date_trunc first`)
		case !wantsTimes:
			dates[row] = d.Day()
		case nanos%1000 != 0:
			return f.misfit(b, row, column, `it is finer than a microsecond; give the type "text"`)
		case d.IsDay():
			dates[row] = scalar.LocalOf(d.Time(time.UTC))
		}
	}
	if wantsTimes {
		if err := f.turn.Do(b, func() error { return f.checkOffsets(b, column, dates) }); err != nil {
			return err
		}
	}
	b.Columns[column] = b.DateColumn(dates)
	return nil
}

// checkOffsets refuses a mix of times with and without an offset, for which no database has a type.
func (f *Fitter) checkOffsets(b *engine.Batch, column int, times []scalar.Date) error {
	for row, d := range times {
		if f.first.IsEmpty() {
			f.first = d
		} else if !d.IsEmpty() && d.HasOffset() != f.first.HasOffset() {
			return f.misfit(b, row, column,
				fmt.Sprintf("of it and the earlier %s, only one has an offset; use to_zone first", f.first))
		}
	}
	return nil
}

func (f *Fitter) fitBooleans(b *engine.Batch, column int) error {
	cells := engine.Make[string](b.Arena, b.Len)
	for row, text := range b.Texts(column) {
		switch flag, err := scalar.ParseBool(text); {
		case scalar.IsMissing(text):
		case err != nil:
			return f.misfit(b, row, column, "it is none of true, false, yes, no, 1 and 0; correct it")
		default:
			cells[row] = strconv.FormatBool(flag)
		}
	}
	b.Columns[column] = b.ScratchColumn(cells)
	return nil
}
