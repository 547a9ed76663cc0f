package table

import (
	"errors"
	"strings"
)

// ErrNotBool is the error for a cell in none of the spellings of [ParseBool].
var ErrNotBool = errors.New("not true or false")

// ParseBool reads true, yes or 1, and false, no, 0 or nothing, in any letter case.
func ParseBool(text string) (bool, error) {
	switch text = trimSpace(text); {
	case text == "true" || text == "1":
		return true, nil
	case text == "false" || text == "0" || text == "":
		return false, nil
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "yes"):
		return true, nil
	case strings.EqualFold(text, "false") || strings.EqualFold(text, "no"):
		return false, nil
	}
	return false, ErrNotBool
}

// UnreadableError is the error for a text that cannot be read as asked. Its message shows the text.
type UnreadableError struct {
	Text string
	Err  error
}

// Unreadable returns a parser's error with a copy of the text, and with what to do about it.
func Unreadable(text string, err error) error { return &UnreadableError{strings.Clone(text), err} }

func (e *UnreadableError) Unwrap() error { return e.Err }

func (e *UnreadableError) Error() string {
	text := Quote(e.Text)
	switch {
	case isError(e.Err, ErrNotNumber) && IsDate(e.Text):
		return text + ` is a date, not a number; use date_add or date_diff, or compare it with a date such as "2026-01-31"`
	case isError(e.Err, ErrNotNumber):
		return text + " is not a number; correct the cell, or give a fallback with try(num(...), nil)"
	case isError(e.Err, ErrNotDate):
		return text + " is not a date; give its format with date(..., format), or a fallback with try(date(...), nil)"
	case isError(e.Err, ErrNotBool):
		return text + " is not true, yes, 1, false, no or 0; compare the cell with a value instead"
	case isError(e.Err, ErrDoubtful):
		return text + " could have the day or the month first; set date_order, or give the date's format"
	case isError(e.Err, ErrMixedOrder):
		return text + " does not have the column's order of day and month; correct the cell or date_order"
	}
	return "cannot read " + text + ": " + e.Err.Error()
}

// IsDate reports whether text spells a date, in one order of day and month or the other.
func IsDate(text string) bool {
	d, _, err := ParseDate(text, UnknownOrder)
	return !d.IsEmpty() || isError(err, ErrDoubtful)
}

// Number reads the text of a cell as a number. The cell's habit is asked only if the text leaves a doubt.
func (c Column) Number(row int, text string) (Number, error) {
	n, _, err := ParseNumber(text, UnknownMark)
	if isError(err, ErrDoubtful) {
		var mark DecimalMark
		if mark, err = c.Habit(row).Decimal(); err == nil {
			n, _, err = ParseNumber(text, mark.orPoint())
		}
	}
	if err != nil {
		return Number{}, Unreadable(text, err)
	}
	return n, nil
}

func (m DecimalMark) orPoint() DecimalMark {
	if m == UnknownMark {
		return Point
	}
	return m
}

// Date reads the text of a cell as a date. The cell's habit is asked only if the order of day and month matters:
// to settle 01/05/2026, and to make sure that 25/01/2026 agrees with the rest of its column.
func (c Column) Date(row int, text string) (Date, error) {
	d, shown, err := ParseDate(text, UnknownOrder)
	if doubtful := isError(err, ErrDoubtful); doubtful || shown != UnknownOrder {
		switch order, unsettled := c.Habit(row).Order(); {
		case unsettled != nil && (doubtful || errors.Is(unsettled, ErrMixedOrder)):
			err = unsettled
		case unsettled == nil && order != shown:
			d, _, err = ParseDate(text, order)
		}
	}
	if err != nil {
		return Date{}, Unreadable(text, err)
	}
	return d, nil
}

// Numbers reads a column as numbers. An error is a [*DataError] that calls the column name.
func (b *Batch) Numbers(column int, name string) ([]Number, error) {
	c, numbers := b.Columns[column], MakeDirty[Number](b.Arena, b.Len)
	mark := UnknownMark
	if habit, sole := c.SoleHabit(); sole && habit == PlainHabit {
		mark = Point
	}
	for row, text := range b.Texts(column) {
		n, ok := parsePlainNumber(text, mark)
		if !ok {
			var err error
			if n, err = c.Number(row, text); err != nil {
				return nil, b.CellError(row, column, name, err)
			}
		}
		numbers[row] = n
	}
	return numbers, nil
}

// Dates reads a column as dates. An error is a [*DataError] that calls the column name.
func (b *Batch) Dates(column int, name string) ([]Date, error) {
	c, dates := b.Columns[column], MakeDirty[Date](b.Arena, b.Len)
	for row, text := range b.Texts(column) {
		d, ok := parsePlainDay(text)
		if !ok {
			var err error
			if d, err = c.Date(row, text); err != nil {
				return nil, b.CellError(row, column, name, err)
			}
		}
		dates[row] = d
	}
	return dates, nil
}

// NumberColumn returns a column of numbers in their shortest exact form.
func (b *Batch) NumberColumn(numbers []Number) Column {
	return PlainColumn(NumberTexts(b.Arena, numbers))
}

// NumberTexts returns numbers in their shortest exact form.
func NumberTexts(a *Arena, numbers []Number) []string {
	// Each has a place of its own, so that none waits for the length of the one before. A longer one allocates.
	const room = 32
	texts, data := MakeDirty[string](a, len(numbers)), a.Bytes(room*len(numbers))
	for i, n := range numbers {
		texts[i] = View(n.Append(data[i*room : i*room : (i+1)*room]))
	}
	return texts
}

// DateColumn returns a column of dates in ISO 8601.
func (b *Batch) DateColumn(dates []Date) Column {
	cells, builder := MakeDirty[string](b.Arena, len(dates)), b.Arena.Builder()
	for i, d := range dates {
		if i > 0 && d == dates[i-1] {
			cells[i] = cells[i-1]
			continue
		}
		builder.Bytes = d.Append(builder.Bytes)
		cells[i] = builder.Done()
	}
	return PlainColumn(cells)
}

// BoolColumn returns a column of true and false.
func (b *Batch) BoolColumn(flags []bool) Column {
	cells := MakeDirty[string](b.Arena, len(flags))
	for i, flag := range flags {
		if cells[i] = "false"; flag {
			cells[i] = "true"
		}
	}
	return PlainColumn(cells)
}
