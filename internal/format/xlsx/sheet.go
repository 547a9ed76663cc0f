package xlsx

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/scalar"
)

// Sheet is one sheet as CSV, with a record for each of its rows.
type Sheet struct {
	cells input.Spool
	// numeric and ambiguous say which columns hold a number, and which a text such as 1.234.
	numeric, ambiguous [excelize.MaxColumns + 1]bool
	rows               []row
}

// row is the outline of a row. Its cells from first to last wait in a spool.
type row struct {
	size        int
	first, last int // columns from 1, or 0 for a blank row
	hasNumber   bool
	left, right int // the columns of the table that it is part of
}

func (r row) isBlank() bool { return r.last == 0 }
func (r row) isLone() bool  { return r.first == r.last }

// Open reads the sheet of this name or number, or with neither, the only one that holds data.
func Open(ctx context.Context, source *input.Source, choice string) (*Sheet, error) {
	book, err := openWorkbook(ctx, source)
	if err != nil {
		return nil, err
	}
	part, err := book.choose(choice)
	if err != nil {
		return nil, err
	}
	s := new(Sheet)
	if err := s.collect(book, part); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Text starts a pass over the CSV, which adds empty cells on both sides of those that were collected.
func (s *Sheet) Text() (io.ReadCloser, error) {
	return input.Produced(func(out *bufio.Writer) error {
		in := bufio.NewReaderSize(s.cells.Reader(), 256<<10)
		var line []byte
		for _, r := range s.rows {
			line = slices.Grow(appendRepeated(line[:0], ',', r.first-r.left), r.size)
			if _, err := io.ReadFull(in, line[len(line):len(line)+r.size]); err != nil {
				return err
			}
			line = append(appendRepeated(line[:len(line)+r.size], ',', r.right-r.last), '\n')
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

// Close removes the cells.
func (s *Sheet) Close() error { return s.cells.Close() }

// collect writes each row's cells from its first to its last, and notes its outline.
func (s *Sheet) collect(book *workbook, part sheetPart) error {
	out, total := bufio.NewWriterSize(&s.cells, 256<<10), int64(0)
	formulas := formulaCheck{book: book, firstBlank: map[int]int{}, calculated: map[int]bool{}}
	err := book.eachCell(part, func(c *cell) error {
		if err := formulas.add(c); err != nil || c.text == "" {
			return err
		}
		for len(s.rows) < c.row {
			s.rows = append(s.rows, row{})
		}
		r, text := &s.rows[c.row-1], out.AvailableBuffer()
		if r.isBlank() {
			r.first, r.last = c.column, c.column
		}
		text = engine.AppendCell(appendRepeated(text, ',', c.column-r.last), c.text)
		r.last, r.size, r.hasNumber = c.column, r.size+len(text), r.hasNumber || c.isNumber
		switch total += int64(len(text)); {
		case book.ctx.Err() != nil: // a few bytes of a sheet can stand for much text, so watching the reads is not enough
			return context.Cause(book.ctx)
		case total > book.limit:
			return book.explain(book.tooLarge())
		case r.size > input.MaxRecordBytes:
			return input.ErrorAt(book.name, int64(c.row), "the row is over %d MiB, which is the limit", input.MaxRecordBytes>>20)
		}
		if c.isNumber {
			s.numeric[c.column] = true
		} else if _, _, err := scalar.ParseNumber(c.text, scalar.UnknownMark); errors.Is(err, scalar.ErrAmbiguous) {
			s.ambiguous[c.column] = true
		}
		_, err := out.Write(text)
		return err
	})
	if err := cmp.Or(err, formulas.finish(), out.Flush()); err != nil {
		return err
	}
	frameTables(s.rows)
	for _, r := range s.rows {
		total += int64(r.first - r.left + r.right - r.last)
	}
	if total > book.limit {
		return book.explain(book.tooLarge())
	}
	return nil
}

// frameTables sets the columns that each row is padded to. A sheet's rows have no width of their own, so a new
// table is taken to start at a header over numbers, after a blank row that follows numbers.
func frameTables(rows []row) {
	start, width, numbersAbove := 0, 0, false
	for i, r := range rows {
		if i > 0 && rows[i-1].isBlank() && !r.isBlank() && numbersAbove && startsTable(rows[i:]) {
			width, start = frame(rows[start:i], width), i
		}
		if !r.isBlank() {
			numbersAbove = r.hasNumber
		}
	}
	frame(rows[start:], width)
}

func startsTable(rows []row) bool {
	const mostTitles = 16
	header := slices.IndexFunc(rows[:min(len(rows), mostTitles)], func(r row) bool { return !r.isLone() || r.hasNumber })
	return header >= 0 && header+1 < len(rows) && !rows[header].hasNumber && rows[header+1].hasNumber
}

// frame pads one table's rows to a width other than that of the table above, and returns it.
func frame(rows []row, widthAbove int) int {
	header := max(slices.IndexFunc(rows, func(r row) bool { return !r.isLone() }), 0)
	left, right := input.MaxColumns, 0
	for _, r := range rows[header:] {
		if !r.isBlank() {
			left, right = min(left, r.first), max(right, r.last)
		}
	}
	if right-left+1 == widthAbove {
		right++
	}
	for i := range rows {
		if r := &rows[i]; i < header || r.isBlank() {
			r.left, r.right = r.first, r.last
		} else {
			r.left, r.right = left, right
		}
	}
	return right - left + 1
}

// HoldsNumbers reports whether a column of the table under a header has numbers, and no text that could be taken
// for one in two ways.
func (s *Sheet) HoldsNumbers(headerLine int64, column int) bool {
	column += s.rows[headerLine-1].left
	return column < len(s.numeric) && s.numeric[column] && !s.ambiguous[column]
}
