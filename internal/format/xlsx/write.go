package xlsx

import (
	"archive/zip"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/typing"
)

// exactDigits is how many digits of a number a spreadsheet keeps.
const exactDigits = 15

// Write writes a table as a workbook of one sheet. The rows are held until every column's type is known, so that
// no column is part numbers and part text. Text is never a formula.
func Write(run *engine.Run, w io.Writer, s engine.Rows) (err error) {
	if len(s.Header) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %d columns, and the result has %d; keep fewer, or write CSV or Parquet",
			excelize.MaxColumns, len(s.Header))
	}
	profiles := typing.NewTable(s.Header, output.TypeOf)
	var count atomic.Int64
	held, err := spill.All(run, s.Map(s.Header, func(b *engine.Batch) error {
		if count.Add(int64(b.Len)) >= excelize.TotalRows {
			return fmt.Errorf("a sheet holds %d rows, and the result has more; keep fewer, or write CSV or Parquet",
				excelize.TotalRows)
		}
		return profiles.Add(b)
	}))
	if err != nil {
		return err
	}
	defer held.Free()
	book := excelize.NewFile()
	defer book.Close()
	book.SetZipWriter(quickZip)
	sheet := sheetWriter{
		book: book, header: s.Header, types: profiles.Types(), styles: map[string]int{}, values: make([]any, len(s.Header)),
	}
	if sheet.rows, err = book.NewStreamWriter(book.GetSheetName(0)); err != nil {
		return err
	}
	for c, field := range s.Header {
		if sheet.values[c], err = textValue(field.Name); err != nil {
			return fmt.Errorf("column %s: %w", phrase.Quote(field.Name), err)
		}
	}
	if err := sheet.endRow(); err != nil {
		return err
	}
	if err := held.Stream().Each(run, engine.InOrder(sheet.add)); err != nil {
		return err
	}
	if err := sheet.rows.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

func quickZip(w io.Writer) excelize.ZipWriter {
	const level = 3
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, level) })
	return archive
}

type sheetWriter struct {
	book    *excelize.File
	rows    *excelize.StreamWriter
	header  engine.Header
	types   []typing.Type
	styles  map[string]int // by number format
	values  []any
	written int
}

func (s *sheetWriter) add(b *engine.Batch) (err error) {
	columns := make([][]string, len(s.header))
	for c := range columns {
		columns[c] = b.Texts(c)
	}
	for row := range b.Len {
		for c, cells := range columns {
			if s.values[c], err = s.value(b.Columns[c], row, cells[row], s.types[c]); err != nil {
				return b.CellError(row, c, s.header[c].Name, err)
			}
		}
		if err := s.endRow(); err != nil {
			return err
		}
	}
	return nil
}

func (s *sheetWriter) endRow() error {
	s.written++
	return s.rows.SetRow("A"+strconv.Itoa(s.written), s.values)
}

// value leaves numbers text where a sheet would drop digits or a currency sign, and dates where it would respell them.
func (s *sheetWriter) value(column engine.Column, row int, cell string, t typing.Type) (any, error) {
	switch {
	case cell == "":
		return nil, nil
	case t.IsNumber() && t.Longest <= exactDigits && t.Unit == "":
		n, err := column.Number(row, cell)
		if err != nil {
			return nil, err
		}
		if !n.IsEmpty() {
			return s.number(string(n.AppendFixed(nil, n.Scale())), n.Scale())
		}
	case t.Kind == typing.Boolean && t.Plain:
		return cell == "true", nil
	case t.Kind == typing.Date || t.Kind == typing.Time:
		if date, code, ok := dateValue(cell); ok {
			return s.styled(date, code)
		}
	}
	return textValue(cell)
}

// number gives a format only where the default would hide last zeros or show an exponent.
func (s *sheetWriter) number(plain string, places int) (any, error) {
	const shownSize = 11
	number, err := strconv.ParseFloat(plain, 64)
	switch {
	case places > 0 && (strings.HasSuffix(plain, "0") || len(plain) > shownSize):
		return s.styled(number, "0."+strings.Repeat("0", places))
	case places == 0 && len(plain) >= shownSize:
		return s.styled(number, "0")
	}
	return number, err
}

func dateValue(cell string) (date time.Time, code string, ok bool) {
	layout, code := time.DateOnly, "yyyy-mm-dd"
	if len(cell) > len(layout) {
		layout, code = "2006-01-02T15:04:05", "yyyy-mm-dd hh:mm:ss"
	}
	if len(cell) != len(layout) || cell[4] != '-' {
		return date, "", false
	}
	// Spreadsheets disagree about the days before March 1900.
	date, err := time.Parse(layout, cell)
	return date, code, err == nil && date.Year() > 1900
}

func (s *sheetWriter) styled(value any, code string) (_ any, err error) {
	style, ok := s.styles[code]
	if !ok {
		style, err = s.book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		s.styles[code] = style
	}
	return excelize.Cell{StyleID: style, Value: value}, err
}

// textValue refuses what the library would cut or replace without a word.
func textValue(cell string) (any, error) {
	size := 0
	for _, r := range cell {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return nil, fmt.Errorf("%s holds the character %U, which xlsx cannot; replace it, or write CSV or Parquet",
				phrase.Quote(cell), r)
		}
		size += utf16.RuneLen(r)
	}
	if size > excelize.TotalCellChars {
		return nil, fmt.Errorf("%s is longer than the %d characters that a sheet's cell holds; "+
			"shorten it, or write CSV or Parquet", phrase.Quote(cell), excelize.TotalCellChars)
	}
	if strings.Contains(cell, "_x") {
		return asRuns(cell), nil
	}
	return cell, nil
}

// asRuns cuts a text after each underscore, so that no reader takes _x1080_ for an escaped character. The library
// escapes such text itself, but misses the second of two that share an underscore, as in _x1080_x1920_.
func asRuns(cell string) []excelize.RichTextRun {
	var runs []excelize.RichTextRun
	for text := range strings.SplitAfterSeq(cell, "_") {
		if text != "" {
			runs = append(runs, excelize.RichTextRun{Text: text})
		}
	}
	return runs
}
