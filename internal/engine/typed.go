package engine

import (
	"time"

	"github.com/weft/weft/internal/scalar"
)

// Number reads the text of a cell as a number, by the cell's notation.
func (c Column) Number(row int, text string) (scalar.Number, error) {
	if n, ok := scalar.ParsePlainNumber(text, scalar.UnknownMark); ok {
		return n, nil
	}
	return c.Notation(row).Number(text)
}

// Date reads the text of a cell as a date, by the cell's notation.
func (c Column) Date(row int, text string) (scalar.Date, error) {
	if d, ok := scalar.ParsePlainDay(text); ok {
		return d, nil
	}
	return c.Notation(row).Date(text)
}

// AppendNatural appends the key of a cell in the natural order, by the cell's notation.
func (c Column) AppendNatural(dst []byte, row int, text string, zone *time.Location) ([]byte, error) {
	if key, ok := scalar.AppendPlainKey(dst, text, zone); ok {
		return key, nil
	}
	return c.Notation(row).AppendKey(dst, text, zone)
}

// StoredNumbers returns a column's numbers if its file holds them as such, and else nil.
func (b *Batch) StoredNumbers(column int) []scalar.Number {
	if c := b.Columns[column]; c.grid.stored != nil {
		return c.grid.stored.Numbers(b.Arena, b.Len, c.rows)
	}
	return nil
}

// Numbers reads a column as numbers. An error is a [*DataError] that calls the column name.
func (b *Batch) Numbers(column int, name string) ([]scalar.Number, error) {
	if numbers := b.StoredNumbers(column); numbers != nil {
		return numbers, nil
	}
	c, numbers := b.Columns[column], MakeDirty[scalar.Number](b.Arena, b.Len)
	mark := scalar.UnknownMark
	if notation, sole := c.SoleNotation(); sole && notation == scalar.PlainNotation {
		mark = scalar.Point
	}
	// A plain number has no quotes, so only the other cells are decoded.
	cells, builder := c.encoded(b.Arena, b.Len, 1), b.Arena.Builder()
	for row := 0; ; row++ {
		if row += scalar.ParsePlainNumbers(numbers[row:], cells[row:], mark); row == b.Len {
			return numbers, nil
		}
		var err error
		if numbers[row], err = c.Notation(row).Number(builder.Decode(cells[row])); err != nil {
			return nil, b.CellError(row, column, name, err)
		}
	}
}

// Dates reads a column as dates. An error is a [*DataError] that calls the column name.
func (b *Batch) Dates(column int, name string) ([]scalar.Date, error) {
	c, dates := b.Columns[column], MakeDirty[scalar.Date](b.Arena, b.Len)
	for row, text := range b.Texts(column) {
		var err error
		if dates[row], err = c.Date(row, text); err != nil {
			return nil, b.CellError(row, column, name, err)
		}
	}
	return dates, nil
}

// ScratchColumn is [PlainColumn] for texts in the arena. It leaves no garbage, which counts in a wide batch.
func (b *Batch) ScratchColumn(texts []string) Column {
	return Column{grid: place(b.Arena, grid{width: 1, lines: texts, unquoted: true})}
}

// NumberColumn returns a column of numbers in their shortest exact form.
func (b *Batch) NumberColumn(numbers []scalar.Number) Column {
	return b.ScratchColumn(NumberTexts(b.Arena, numbers))
}

// NumberTexts returns numbers in their shortest exact form.
func NumberTexts(a *Arena, numbers []scalar.Number) []string {
	texts, builder := MakeDirty[string](a, len(numbers)), Builder{arena: a, piece: builderSlack} // which few numbers need
	rooms := MakeDirty[scalar.ShortText](a, len(numbers))
	for i := range numbers {
		text, short := rooms[i].Spell(&numbers[i])
		if !short {
			builder.Bytes = numbers[i].Append(builder.Bytes)
			text = builder.Done()
		}
		texts[i] = text
	}
	return texts
}

// DateColumn returns a column of dates in ISO 8601.
func (b *Batch) DateColumn(dates []scalar.Date) Column {
	cells, builder := MakeDirty[string](b.Arena, len(dates)), b.Arena.Builder()
	for i, d := range dates {
		if i > 0 && d == dates[i-1] {
			cells[i] = cells[i-1]
			continue
		}
		builder.Bytes = d.Append(builder.Bytes)
		cells[i] = builder.Done()
	}
	return b.ScratchColumn(cells)
}
