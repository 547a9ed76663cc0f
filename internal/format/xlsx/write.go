package xlsx

import (
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/rivo/uniseg"
	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/typing"
)

const (
	// exactDigits is how many digits of a number a spreadsheet keeps.
	exactDigits = 15
	// maxHeld is the most memory for the rows that wait for their columns' types. The rest wait on disk.
	maxHeld = 32 << 20
	// maxWidth is the most characters that a column is widened for.
	maxWidth = 60
)

// Write writes a table as a workbook of one sheet.
func Write(run *engine.Run, w io.Writer, s engine.Rows) error {
	return WriteSheet(run, w, s, "Sheet1", nil)
}

// WriteSheet writes a workbook in which the named sheet holds a table. The other sheets are those of old, if there is
// one. The rows are held until every column's type is known, so that no column is part numbers and part text.
func WriteSheet(run *engine.Run, w io.Writer, s engine.Rows, name string, old *Existing) error {
	if len(s.Header) > excelize.MaxColumns {
		return fmt.Errorf("a sheet holds %d columns, and the result has %d; keep fewer, or write CSV or Parquet",
			excelize.MaxColumns, len(s.Header))
	}
	book, err := openOutline(old)
	if err != nil {
		return err
	}
	if err := book.clearSheet(name); err != nil {
		return err
	}
	holding := run.Within(maxHeld)
	defer holding.Close()
	held := spill.NewBuffer(holding, s.Header)
	defer held.Free()
	sheet := &sheetWriter{profiles: typing.NewTable(s.Header, output.TypeOf), widths: make([]int, len(s.Header))}
	err = s.Each(run, func(b *engine.Batch) error {
		if err := sheet.survey(b); err != nil {
			return err
		}
		return held.Add(b, nil)
	})
	held.Seal()
	if err != nil {
		return err
	}
	for c, t := range sheet.profiles.Types() {
		sheet.columns = append(sheet.columns, newColumn(book, c, s.Header[c], t, sheet.widths[c]))
	}
	if book.err != nil {
		return book.err
	}
	return book.write(run.Context(), w, name, func(part io.Writer) error { return sheet.write(run, part, held.Stream()) })
}

// sheetWriter writes the XML of one sheet.
type sheetWriter struct {
	rows     atomic.Int64
	profiles *typing.Table
	columns  []column // once all rows have been surveyed

	mu     sync.Mutex
	widths []int // of each column's widest cell, in characters
}

// survey notes what must be known of all rows before the first is written.
func (s *sheetWriter) survey(b *engine.Batch) error {
	if s.rows.Add(int64(b.Len)) >= excelize.TotalRows {
		return fmt.Errorf("a sheet holds %d rows, and the result has more; keep fewer, or write CSV or Parquet",
			excelize.TotalRows)
	}
	for c := range b.Columns {
		widest := 0
		for _, cell := range b.Texts(c) {
			if len(cell) > widest && widest < maxWidth { // no text is wider than it has bytes
				widest = max(widest, widthOf(cell))
			}
		}
		s.mu.Lock()
		s.widths[c] = max(s.widths[c], widest)
		s.mu.Unlock()
	}
	return s.profiles.Add(b)
}

func widthOf(text string) int {
	for i := range len(text) {
		if text[i] >= 0xCC { // below U+0300, each character takes one place
			return uniseg.StringWidth(text)
		}
	}
	return len([]rune(text))
}

func (s *sheetWriter) write(run *engine.Run, w io.Writer, rows engine.Rows) error {
	start, err := s.start()
	if err != nil {
		return err
	}
	var turn engine.Turn
	next := 2
	encode := func(b *engine.Batch) ([]byte, error) {
		var first int
		if err := turn.Do(b, func() error { first, next = next, next+b.Len; return nil }); err != nil {
			return nil, err
		}
		return s.encode(b, first)
	}
	return output.Text{Start: start, Rows: encode, End: []byte("</sheetData></worksheet>")}.Write(run, w, rows, nil)
}

// start returns the sheet up to the end of its header, which stays in view as the rows scroll.
func (s *sheetWriter) start() (xml []byte, err error) {
	xml = fmt.Appendf(nil, `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`+"\n"+
		`<worksheet xmlns="%s"><dimension ref="A1:%s%d"/><sheetViews><sheetView workbookViewId="0">`+
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/><selection pane="bottomLeft"/>`+
		`</sheetView></sheetViews><cols>`,
		excelize.NameSpaceSpreadSheet.Value, s.columns[len(s.columns)-1].letters, s.rows.Load()+1)
	for c, column := range s.columns {
		// Widths count in digits, and capitals and bold letters are wider than those.
		xml = fmt.Appendf(xml, `<col min="%d" max="%[1]d" width="%.1f" customWidth="1"/>`, c+1, 1.15*float64(column.width)+2)
	}
	xml = append(xml, `</cols><sheetData><row r="1">`...)
	for _, column := range s.columns {
		if xml, err = appendText(fmt.Appendf(xml, `<c r="%s1"%s`, column.letters, column.nameStyle), column.name); err != nil {
			return nil, fmt.Errorf("column %s: %w", phrase.Quote(column.name), err)
		}
	}
	return append(xml, "</row>"...), nil
}

// encode returns the rows of a batch, whose first has the given number.
func (s *sheetWriter) encode(b *engine.Batch, first int) (xml []byte, err error) {
	const markupPerCell = 64
	texts := engine.Make[[]string](b.Arena, len(s.columns))
	for c := range texts {
		texts[c] = b.Texts(c)
	}
	xml = b.Arena.Bytes(b.Len * (b.RowBytes() + markupPerCell*len(s.columns)))[:0]
	var room [8]byte
	for row := range b.Len {
		number := strconv.AppendInt(room[:0], int64(first+row), 10)
		xml = append(append(append(xml, `<row r="`...), number...), `">`...)
		for c := range s.columns {
			if cell := texts[c][row]; cell != "" {
				if xml, err = s.columns[c].appendCell(xml, number, &b.Columns[c], row, cell); err != nil {
					return nil, b.CellError(row, c, s.columns[c].name, err)
				}
			}
		}
		xml = append(xml, "</row>"...)
	}
	return xml, nil
}
