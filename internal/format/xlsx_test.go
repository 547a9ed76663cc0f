package format_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func TestTextThatLooksEscapedSurvivesASheet(t *testing.T) {
	for _, text := range []string{"_x1080_x1920_", "a_x000D_b", "_x005F_x0041_", " <&>_x0041__x0042_\r\n", "_x"} {
		content := write(t, "xlsx", streamOf([][]string{{"a"}, {text}}), engine.Limits{})
		if got := read(t, "in.xlsx", content, format.Settings{}); got.err != nil || got.rows[1][0] != text {
			t.Errorf("%q reads back as %s", text, got)
		}
		book, err := excelize.OpenReader(strings.NewReader(content))
		must(t, err)
		runs, err := book.GetCellRichText("Sheet1", "A2")
		must(t, err)
		var joined strings.Builder
		for _, run := range runs {
			joined.WriteString(run.Text)
		}
		if joined.String() != text {
			t.Errorf("excelize reads %q as %q", text, joined.String())
		}
	}
}

// book is the XML of a workbook, for what no library would write.
type book struct {
	settings, styles, strings string
	sheets                    []string // the rows of each
	states                    []string
	encode                    func(string) string
}

func (b book) zipped(t *testing.T) string {
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="%s" Type="http://x/%s" Target="%s"/>`, id, kind, target)
	}
	parts := map[string]string{
		"_rels/.rels":    "<Relationships>" + link("w", "officeDocument", "xl/workbook.xml") + "</Relationships>",
		"xl/styles.xml":  "<styleSheet>" + b.styles + "</styleSheet>",
		"xl/strings.xml": "<sst>" + b.strings + "</sst>",
	}
	links, sheets := link("a", "styles", "styles.xml")+link("b", "sharedStrings", "/xl/strings.xml"), ""
	for i, rows := range b.sheets {
		name, state := fmt.Sprint("s", i+1), "visible"
		if b.states != nil {
			state = b.states[i]
		}
		links += link(name, "worksheet", name+".xml")
		sheets += fmt.Sprintf(`<sheet name="%s" state="%s" r:id="%[1]s"/>`, name, state)
		parts["xl/"+name+".xml"] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	}
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	parts["xl/workbook.xml"] = "<workbook><sheets>" + sheets + "</sheets>" + b.settings + "</workbook>"
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, text := range parts {
		w, err := archive.Create(name)
		must(t, err)
		if b.encode != nil {
			text = b.encode(text)
		}
		_, err = io.WriteString(w, text)
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

// underHeader returns the rows of a table whose second column has these cells.
func underHeader(cells ...string) []string {
	const text = `<c t="inlineStr"><is><t>%s</t></is></c>`
	rows := fmt.Sprintf("<row>"+text+text+"</row>", "k", "v")
	for _, cell := range cells {
		rows += fmt.Sprintf("<row>"+text+"%s</row>", "x", cell)
	}
	return []string{rows}
}

func TestNumberFormatsOfCells(t *testing.T) {
	for _, c := range []struct{ code, stored, want string }{
		{"14", "2958465", "9999-12-31"}, {"22", "2958465.99999999999", "2958466"}, {"22", "2958465.999999999", "9999-12-31T23:59:59.999"},
		{"14", "20260105", "20260105"}, {"14", "59", "1900-02-28"}, {"14", "60", "1900-02-29"}, {"14", "61", "1900-03-01"},
		{"14", "0", "00:00:00"}, {"14", "-1", "1899-12-29"}, {"14", "46027.5", "2026-01-05T12:00:00"},
		{"31", "46027", "2026-01-05"}, {"34", "46027", "2026-01-05"}, {"55", "0.75", "18:00:00"}, {"71", "46027", "2026-01-05"},
		{"81", "46027", "2026-01-05"}, {"76", "0.5", "12:00:00"}, {"79", "1.5", "36:00:00"}, {"62", "5", "5.00"},
		{"h:mm", "1", "24:00:00"}, {"h:mm AM/PM", "46027.5", "2026-01-05T12:00:00"}, {"[h]:mm", "-0.0625", "-01:30:00"},
		{"mm:ss.000", "0.0000173611111", "00:00:01.5"}, {"[ss].00", "1", "24:00:00"}, {"mmm", "46027", "2026-01-05"},
		{`[$-411]ggge"年"m"月"d"日"`, "46027", "2026-01-05"}, {"TT.MM.JJJJ", "46027", "2026-01-05"},
		{"[$-F800]dddd", "46027", "2026-01-05"}, {`[=0]"-";d/m/yy`, "46027", "2026-01-05"}, {"yyyy-mm-dd 00:00", "46027", "2026-01-05"},
		{`0" per 1000 views"`, "5", "5"}, {`0.0" days; 0.00"`, "5", "5.0"}, {`#\ \d\0`, "5", "5"}, {`_-* #,##0.00_m`, "5", "5.00"},
		{"0.00 USD", "5", "5.00"}, {"Rs. #,##0.00", "5", "5.00"}, {"[Red][$USD]General", "5", "5"}, {"Standard", "5", "5"},
		{"0.00E+00", "5", "5"}, {"0.0%", "0.5", "0.5"}, {"00000", "123", "00123"}, {"0.00;(0.0)", "-1.5", "-1.50"},
		{"General", "1.5E-3", "0.0015"}, {"General", "2.2999999999999998", "2.3"},
	} {
		styles := `<cellXfs><xf numFmtId="` + c.code + `"/></cellXfs>`
		if id, _ := strconv.Atoi(c.code); id == 0 {
			styles = `<numFmts><numFmt numFmtId="200" formatCode="` + html.EscapeString(c.code) + `"/></numFmts>` +
				`<cellXfs><xf numFmtId="200"/></cellXfs><dxfs><dxf><numFmt numFmtId="200" formatCode="0.0000"/></dxf></dxfs>`
		}
		content := book{styles: styles, sheets: underHeader("<c><v>" + c.stored + "</v></c>")}.zipped(t)
		if got := read(t, "in.xlsx", content, format.Settings{}); got.text() != "k,v\nx,"+c.want+"\n" {
			t.Errorf("%s in the format %s gives %s, want %s", c.stored, c.code, got, c.want)
		}
	}
}

func TestWorkbooksOfOtherWriters(t *testing.T) {
	const styles = `<cellXfs><xf/><xf numFmtId="22"/><xf numFmtId="14"/><xf numFmtId="21"/></cellXfs>`
	const stale = `<calcPr fullCalcOnLoad="1"/>`
	either := func(xml string) string {
		return `<mc:AlternateContent><mc:Choice Requires="x">` + xml + `</mc:Choice><mc:Fallback>` + xml + `</mc:Fallback></mc:AlternateContent>`
	}
	iso := func(style int, text string) string { return fmt.Sprintf(`<c t="d" s="%d"><v>%s</v></c>`, style, text) }
	formula := func(value string) string { return "<c><f>A1</f><v>" + value + "</v></c>" }
	one, two := underHeader("<c><v>1</v></c>")[0], underHeader("<c><v>2</v></c>")[0]
	shared := book{strings: "<si><t>Köln 😀</t></si>", sheets: underHeader(`<c t="s"><v>0</v></c>`)}
	in := func(order unicode.Endianness) string {
		shared.encode = func(xml string) string { return inUTF16(order, `<?xml version="1.0" encoding="UTF-16"?>`+xml) }
		return shared.zipped(t)
	}
	checkAll(t, "in.xlsx", []example{
		{
			name: "Strict times", in: book{styles: styles, sheets: underHeader(iso(1, "2026-01-05T10:29:59.99999979045242400"),
				iso(1, "2026-01-05T00:00:00.000Z"), iso(2, "2026-01-05T00:00:00"), iso(3, "10:29:59.9999999"),
				iso(3, "1899-12-31T10:30:00"), iso(3, "PT36H0M1.5S"))}.zipped(t),
			want: "k,v\nx,2026-01-05T10:30:00\nx,2026-01-05T00:00:00\nx,2026-01-05\nx,10:30:00\nx,10:30:00\nx,36:00:01.5\n",
		},
		{
			name: "1904", want: "k,v\nx,1904-01-01\nx,9999-12-31\n",
			in: book{settings: `<workbookPr date1904="true"/><extLst><ext><x15:workbookPr/></ext></extLst>`, styles: styles,
				sheets: underHeader(`<c s="2"><v>0</v></c>`, `<c s="2"><v>2957003</v></c>`)}.zipped(t),
		},
		{name: "UTF-16LE", in: in(unicode.LittleEndian), want: "k,v\nx,Köln 😀\n"},
		{name: "UTF-16BE", in: in(unicode.BigEndian), want: "k,v\nx,Köln 😀\n"},
		{
			name: "alternate content", want: "k,v\nx,ab😀\nx,1\n",
			in: book{strings: either("<si><t>first</t></si>") + "<si>" + either("<r><t>a</t></r>") +
				"<r><t>b_xD83D__xDE00_</t></r><rPh><t>hint</t></rPh></si>",
				sheets: underHeader(`<c t="s"><v>1</v></c>`, either("<c><v>1</v></c>"))}.zipped(t),
		},
		{name: "inline text as a value", in: book{sheets: underHeader(`<c t="inlineStr"><v>007</v></c>`)}.zipped(t), want: "k,v\nx,007\n"},
		{name: "hidden sheets", in: book{sheets: []string{one, two, one}, states: []string{"hidden", "", "veryHidden"}}.zipped(t), want: "k,v\nx,2\n"},
		{name: "only a hidden sheet", in: book{sheets: []string{"", one}, states: []string{"", "hidden"}}.zipped(t), want: "k,v\nx,1\n"},
		{name: "calculated zero", in: book{sheets: underHeader(formula("0"))}.zipped(t), want: "k,v\nx,0\n"},
		{name: "given results", in: book{settings: stale, sheets: underHeader(formula("0"), formula("2"))}.zipped(t), want: "k,v\nx,0\nx,2\n"},
		{name: "placeholders", in: book{settings: stale, sheets: underHeader("<c><v>2</v></c>", formula("0"))}.zipped(t), err: "cell B3 has never been"},
		{name: "missing string", in: book{sheets: underHeader(`<c t="s"><v>0</v></c>`)}.zipped(t), err: "which is not there"},
	})
}

func TestNumbersOfASheetWithoutAHeader(t *testing.T) {
	const rows = `<row r="3"><c r="C3"><v>7</v></c><c><v>1.234</v></c></row><row><c r="C4"><v>8</v></c><c><v>2.206</v></c></row>`
	file, err := format.OpenReader("in.xlsx", strings.NewReader(book{sheets: []string{rows}}.zipped(t)), format.Settings{HeaderRow: format.NoHeader})
	must(t, err)
	defer file.Close()
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	var got []string
	must(t, file.Stream().Each(run, engine.InOrder(func(b *engine.Batch) error {
		numbers, err := b.Numbers(1, "column_2")
		for _, n := range numbers {
			got = append(got, n.String())
		}
		return err
	})))
	if strings.Join(got, " ") != "1.234 2.206" {
		t.Errorf("got %q, want 1.234 and 2.206", got)
	}
}

func TestASheetWithTooManyEmptyCellsIsRefused(t *testing.T) {
	farApart := `<row><c><v>1</v></c><c r="XFD"><v>1</v></c></row>` + strings.Repeat(`<row><c><v>1</v></c></row>`, 20_000)
	example{in: book{sheets: []string{farApart}}.zipped(t), err: "in.xlsx is too large"}.check(t, "in.xlsx")
}

// cancelOnRead ends a context at the first read of a file.
type cancelOnRead struct {
	*strings.Reader
	cancel func()
}

func (c cancelOnRead) ReadAt(into []byte, offset int64) (int, error) {
	defer c.cancel()
	return c.Reader.ReadAt(into, offset)
}

func TestOpeningAWorkbookCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	content := cancelOnRead{strings.NewReader(book{sheets: underHeader("<c><v>1</v></c>")}.zipped(t)), cancel}
	if _, err := format.OpenReaderContext(ctx, "in.xlsx", content, format.Settings{}, engine.Limits{}); !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v", err)
	}
}
