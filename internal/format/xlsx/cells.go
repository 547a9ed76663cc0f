package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

// cell is a cell that is not empty. Its text lasts until the next one is read.
type cell struct {
	row, column int // from 1
	text        string
	isNumber    bool // or a date
}

// sheetReader follows a sheet's rows and cells, whose positions may be given or left to be counted.
type sheetReader struct {
	*workbook
	decoder *xml.Decoder
	visit   func(cell) error
	cell    cell
	content content
	failed  error // the error is complete as it is
}

func (w *workbook) eachCell(sheet sheetPart, visit func(cell) error) error {
	r := sheetReader{workbook: w, visit: visit}
	err := w.read(sheet.path, func(d *xml.Decoder) error {
		r.decoder = d
		return eachStart(d, "sheetData", r.start)
	})
	if err != nil && r.failed == nil {
		return w.damaged(fmt.Errorf("sheet %s, row %d: %w", phrase.Quote(sheet.name), r.cell.row, err))
	}
	return err
}

func (r *sheetReader) start(element xml.StartElement) error {
	var position, kind, style string
	for _, attribute := range element.Attr {
		switch attribute.Name.Local {
		case "r":
			position = attribute.Value
		case "t":
			kind = attribute.Value
		case "s":
			style = attribute.Value
		}
	}
	switch element.Name.Local {
	case "row":
		row := r.cell.row + 1
		if position != "" {
			row, _ = strconv.Atoi(position)
		}
		if row <= r.cell.row || row > excelize.TotalRows {
			return errors.New("the next row is out of order or out of range")
		}
		r.cell = cell{row: row}
	case "c":
		column := r.cell.column + 1
		if position != "" {
			column, _ = excelize.ColumnNameToNumber(strings.TrimRight(position, "0123456789"))
		}
		if column <= r.cell.column || column > excelize.MaxColumns || r.cell.row == 0 {
			return errors.New("a cell is out of order or out of range")
		}
		r.cell.column = column
		return r.readCell(kind, style)
	}
	return nil
}

func (r *sheetReader) readCell(kind, style string) (err error) {
	if err := r.content.read(r.decoder); err != nil {
		return err
	}
	c := r.cell
	c.text = mem.View(r.content.text)
	switch {
	case c.text == "" && r.content.formula && (kind != "str" || !r.content.hasValue):
		name, _ := excelize.CoordinatesToCellName(c.column, c.row)
		r.failed = input.ErrorAt(r.name, int64(c.row), "the formula in cell %s has never been calculated; "+
			"open the workbook in a spreadsheet program and save it", name)
		return r.failed
	case c.text == "":
	case kind == "s":
		c.text, err = r.strings.at(c.text)
	case kind == "b":
		c.text = strconv.FormatBool(c.text == "1" || c.text == "true")
	case kind == "" || kind == "n":
		c.text, c.isNumber = r.formatOf(style).spell(c.text, r.is1904), true
	}
	if err != nil || c.text == "" {
		return err
	}
	r.failed = r.visit(c)
	return r.failed
}
