package xlsx

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/engine"
)

func writeSheet(t *testing.T, old []byte, name string, header engine.Header, rows ...[]string) (*excelize.File, []byte) {
	t.Helper()
	run := engine.NewRun(t.Context(), engine.Limits{BatchBytes: 1, Workers: 3})
	defer run.Close()
	var existing *Existing
	if old != nil {
		existing = &Existing{"old.xlsx", io.NewSectionReader(bytes.NewReader(old), 0, int64(len(old)))}
	}
	var out bytes.Buffer
	if err := WriteSheet(run, &out, engine.FromRows("in", header, rows), name, existing); err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(bytes.NewReader(out.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return book, out.Bytes()
}

func TestColumnsGetTheirTypes(t *testing.T) {
	for _, c := range []struct {
		field                engine.Type
		cells, stored, shown string
	}{
		{"", "90.50|3|-1.5", "90.5|3|-1.5", "90.50|3|-1.5"},
		{"", "1,234.50|n/a", "1234.5|'n/a", "1234.50|n/a"},
		{engine.NumberType, "90.5|3|1.25", "90.5|3|1.25", "90.50|3.00|1.25"},
		{engine.NumberType, "1234.333333333333|2", "1234.33333333333|2", ""},
		{engine.NumberType, "12345678901234.567|2", "'12345678901234.567|'2", ""},
		{"", "2026-01-05|31.01.2026|1900-01-01", "46027|46053|'1900-01-01", "2026-01-05|2026-01-31|1900-01-01"},
		{"", "2026-01-05 06:00:00|2026-01-05T06:00:00.5", "46027.25|'2026-01-05T06:00:00.5", "2026-01-05 06:00:00|2026-01-05T06:00:00.5"},
		{"", "2026-01-05T06:00:00Z", "'2026-01-05T06:00:00Z", ""},
		{"", "true|false", "1|0", "TRUE|FALSE"},
		{"", "007|8|=1+1| a\t<&>|a_x_b", "'007|'8|'=1+1|' a\t<&>|'a_x_b", ""},
		{engine.TextType, "12|2026-01-05", "'12|'2026-01-05", ""},
	} {
		var rows [][]string
		for cell := range strings.SplitSeq(c.cells, "|") {
			rows = append(rows, []string{cell})
		}
		book, _ := writeSheet(t, nil, "S", engine.Header{{Name: "A", Type: c.field}}, rows...)
		var stored, shown []string
		for row := range rows {
			at := fmt.Sprint("A", row+2)
			text, _ := book.GetCellValue("S", at)
			raw, _ := book.GetCellValue("S", at, excelize.Options{RawCellValue: true})
			if kind, _ := book.GetCellType("S", at); kind == excelize.CellTypeInlineString {
				raw = "'" + raw
			}
			stored, shown = append(stored, raw), append(shown, text)
		}
		if strings.Join(stored, "|") != c.stored || c.shown != "" && strings.Join(shown, "|") != c.shown {
			t.Errorf("%q is stored as %q and shown as %q", c.cells, stored, shown)
		}
	}
}

func TestSheetIsLaidOut(t *testing.T) {
	book, _ := writeSheet(t, nil, "Costs", engine.NewHeader("N", "Campaign", "Note"),
		[]string{"1", strings.Repeat("広", 15), strings.Repeat("long ", 100)})
	panes, _ := book.GetPanes("Costs")
	id, _ := book.GetCellStyle("Costs", "B1")
	style, _ := book.GetStyle(id)
	if !panes.Freeze || panes.YSplit != 1 || !style.Font.Bold || !slices.Equal(book.GetSheetList(), []string{"Costs"}) {
		t.Errorf("the sheets %q have the panes %+v and the font %+v", book.GetSheetList(), panes, style.Font)
	}
	for column, want := range map[string][2]float64{"A": {4, 8}, "B": {30, 40}, "C": {60, 75}} {
		if width, _ := book.GetColWidth("Costs", column); width < want[0] || width > want[1] {
			t.Errorf("column %s is %v wide", column, width)
		}
	}
}

func TestOtherSheetsStay(t *testing.T) {
	own := excelize.NewFile()
	_ = own.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
	_, _ = own.NewSheet("Data")
	_ = own.SetCellValue("Data", "C9", "old")
	_ = own.SetCellValue("Sheet1", "A1", "typed by hand")
	_ = own.SetCellFormula("Sheet1", "B1", "SUM(Data!B:B)")
	italic, _ := own.NewStyle(&excelize.Style{Font: &excelize.Font{Italic: true}})
	_ = own.SetCellStyle("Sheet1", "A1", "A1", italic)
	saved, _ := own.WriteToBuffer()

	header, content, sizes := engine.NewHeader("Day", "Cost"), saved.Bytes(), map[uint64]bool{}
	var book *excelize.File
	for range 3 {
		book, content = writeSheet(t, content, "DATA", header, []string{"2026-01-05", "1.50"}, []string{"2026-01-06", "2"})
		parts, _ := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		sizes[parts.File[slices.IndexFunc(parts.File, func(f *zip.File) bool { return f.Name == "xl/styles.xml" })].UncompressedSize64] = true
	}
	rows, _ := book.GetRows("Data")
	text, _ := book.GetCellValue("Sheet1", "A1")
	sum, _ := book.CalcCellValue("Sheet1", "B1")
	id, _ := book.GetCellStyle("Sheet1", "A1")
	style, _ := book.GetStyle(id)
	got := fmt.Sprintln(book.GetSheetList(), rows, text, sum, style.Font.Italic)
	if want := "[Sheet1 Data] [[Day Cost] [2026-01-05 1.50] [2026-01-06 2]] typed by hand 3.5 true\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if len(sizes) > 1 {
		t.Errorf("the styles grow with each write: %v", sizes)
	}
}
