package xlsx

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

// cell is a cell with text or a formula. Its text lasts until the next one is read.
type cell struct {
	row, column int // from 1
	text        string
	isNumber    bool // or a date
	result      result
}

// cellType is how a cell stores its value, by the letter that a sheet has for it.
type cellType byte

const (
	numberCell  cellType = 'n'
	sharedCell  cellType = 's'
	boolCell    cellType = 'b'
	isoDateCell cellType = 'd'
	textCell    cellType = 0 // any other, also an error such as #N/A
)

// sheetReader follows a sheet's rows and cells, whose positions may be given or left to be counted.
type sheetReader struct {
	*workbook
	xml                    *scanner
	row, column            int
	value, inline, spelled []byte
}

// eachCell visits a sheet's cells in order. An error from visit is returned as it is.
func (w *workbook) eachCell(sheet sheetPart, visit func(*cell) error) error {
	r := sheetReader{workbook: w}
	var stopped error
	err := w.scan(sheet.path, maxUnpacked, func(s *scanner) error {
		r.xml = s
		return r.each(func(c *cell) error {
			stopped = visit(c)
			return stopped
		})
	})
	if err != nil && stopped == nil {
		return w.explain(fmt.Errorf("sheet %s, row %d: %w", phrase.Quote(sheet.name), r.row, err))
	}
	return err
}

func (r *sheetReader) each(visit func(*cell) error) error {
	for r.xml.nextWithin(1) {
		if r.xml.name == "sheetData" {
			break
		}
	}
	var c cell
	for depth := max(r.xml.depth(), 1); r.xml.nextWithin(depth); {
		var err error
		switch r.xml.name {
		case "row":
			err = r.startRow()
		case "c":
			if err = r.readCell(&c); err == nil && (c.text != "" || c.result != noFormula) {
				err = visit(&c)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *sheetReader) startRow() error {
	row := r.row + 1
	if given := r.xml.attribute("r"); given != "" {
		row, _ = strconv.Atoi(given)
	}
	if row <= r.row || row > excelize.TotalRows {
		return errors.New("the next row is out of order or out of range")
	}
	r.row, r.column = row, 0
	return nil
}

// columnOf returns 28 for AB12, and 0 for a position without letters.
func columnOf(position string) int {
	column := 0
	for i := 0; i < len(position) && column <= excelize.MaxColumns; i++ {
		letter := position[i] | ('a' - 'A')
		if letter < 'a' || letter > 'z' {
			break
		}
		column = column*26 + int(letter-'a') + 1
	}
	return column
}

func (r *sheetReader) readCell(c *cell) (err error) {
	column, kind, style := r.column+1, numberCell, 0
	for _, a := range r.xml.attributes {
		switch {
		case a.value == "":
		case a.name == "r":
			column = columnOf(a.value)
		case a.name == "t":
			if kind = textCell; len(a.value) == 1 && strings.ContainsAny(a.value, "nsbd") {
				kind = cellType(a.value[0])
			}
		case a.name == "s":
			style, _ = strconv.Atoi(a.value)
		}
	}
	if column <= r.column || column > excelize.MaxColumns || r.row == 0 {
		return errors.New("a cell is out of order or out of range")
	}
	r.column = column
	*c = cell{row: r.row, column: column, result: r.readContent(kind)}
	switch value := mem.View(r.value); {
	case r.xml.err != nil:
		return r.xml.err
	case len(r.inline) > 0 && (kind == textCell || value == ""):
		// Some writers repeat an inline string as the value.
		c.text = mem.View(r.inline)
	case value == "":
	case kind == sharedCell:
		c.text, err = r.sharedString(value)
	case kind == boolCell:
		c.text = strconv.FormatBool(slices.Contains([]string{"1", "true"}, strings.ToLower(strings.TrimSpace(value))))
	case kind == textCell:
		c.text = mem.View(unescape(r.value, 0))
	case kind == isoDateCell:
		r.spelled = r.formatOf(style).appendISODate(r.spelled[:0], value)
		c.text, c.isNumber = mem.View(r.spelled), true
	default:
		r.spelled = r.formatOf(style).appendNumber(r.spelled[:0], value, r.is1904)
		c.text, c.isNumber = mem.View(r.spelled), true
	}
	return err
}

// readContent sets value and inline from the cell that has just started.
func (r *sheetReader) readContent(kind cellType) result {
	r.value, r.inline = r.value[:0], r.inline[:0]
	var hasFormula, hasValue bool
	for depth := r.xml.depth(); r.xml.nextWithin(depth); {
		switch r.xml.name {
		case "v":
			r.value, hasValue = r.xml.appendText(r.value[:0]), true
		case "is":
			r.inline, hasValue = appendString(r.inline[:0], r.xml), true
		case "f":
			hasFormula = true
			r.xml.skip()
		case "extLst":
			r.xml.skip()
		}
	}
	switch {
	case !hasFormula:
		return noFormula
	case !hasValue || len(r.value)+len(r.inline) == 0 && kind != textCell:
		return noResult
	case len(r.inline) == 0 && kind != sharedCell && strings.Trim(mem.View(r.value), "0.") == "":
		return blankResult
	}
	return otherResult
}
