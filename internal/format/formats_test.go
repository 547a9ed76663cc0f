package format_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadingJSON(t *testing.T) {
	many := strings.Repeat(`{"a":"}{\"\\"},`+"\n", 40_000)
	checkAll(t, "in.json", []example{
		{name: "digits", in: `{"id":12020000273332217199,"cost":90.50,"on":true,"x":null}`, want: "id,cost,on,x\n12020000273332217199,90.50,true,\n"},
		{name: "names come and go", in: "{\"a\":1}\n\n{\"b\":2,\"\\u0061\":3}\n{}\n", want: "a,b\n1,\n3,2\n,\n"},
		{name: "nested", in: `[{"a": {"b": [1, "x"]}}]`, want: "a\n\"{\"\"b\"\":[1,\"\"x\"\"]}\"\n"},
		{name: "indented", in: "\ufeff [\n {\n  \"a\": 1\n },\n {\"a\": 2}\n]\n", want: "a\n1\n2\n"},
		{name: "name in the last row", in: "[" + many + `{"b":1}]`, want: "a,b\n" + strings.Repeat("\"}{\"\"\\\",\n", 40_000) + ",1\n"},
		{name: "late fault", in: "[" + many + `{"b":tru}]`, err: "in.json:40001: the JSON is not valid"},
		{name: "cut-off array", in: `[{"a":1},`, err: "never closed"},
		{name: "cut-off line", in: "{\"a\":1}\n{\"a\":", err: "in.json:2:"},
		{name: "missing comma", in: `[{"a":1} {"a":2}]`, err: "unexpected"},
		{name: "not objects", in: "{\"a\":1}\n5\n", err: "in.json:2: unexpected"},
		{name: "name twice", in: `{"a":1,"a":2}`, err: `the name "a" twice`},
		{name: "bad byte", in: "{\"a\":\"\xf6\"}", err: "encoding"},
		{name: "empty", in: "[]", err: "empty"},
	})
}

func typedRows() engine.Rows {
	header := engine.Header{
		{Name: "id"}, {Name: "count", Type: engine.NumberType}, {Name: "cost", Type: engine.NumberType},
		{Name: "huge", Type: engine.NumberType}, {Name: "day", Type: engine.DateType}, {Name: "at", Type: engine.DateType},
		{Name: "on", Type: engine.BoolType}, {Name: "unfit", Native: engine.NumberType},
	}
	return engine.FromRows("rows", header, [][]string{
		{"12", "3", "1.5", "-12345678901234567890.5", "2026-01-05", "2026-01-05T10:30:00Z", "true", "007"},
		{"", "", "-0.125", "1", "", "", "", "1"},
	})
}

func TestJSONKeepsTypes(t *testing.T) {
	const want = `{"id":"12","count":3,"cost":1.5,"huge":-12345678901234567890.5,"day":"2026-01-05",` +
		`"at":"2026-01-05T10:30:00Z","on":true,"unfit":"007"}` + "\n" +
		`{"id":null,"count":null,"cost":-0.125,"huge":1,"day":null,"at":null,"on":null,"unfit":1}` + "\n"
	if got := write(t, "jsonl", typedRows(), engine.Limits{}); got != want {
		t.Fatalf("got %s", got)
	}
}

func TestParquetKeepsTypes(t *testing.T) {
	want := write(t, "csv", typedRows(), engine.Limits{})
	content := write(t, "parquet", typedRows(), engine.Limits{BatchBytes: 1})
	for _, pass := range []string{"from a script", "from Parquet"} {
		example{in: content, want: want}.check(t, "in.parquet")
		stored, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
		must(t, err)
		var types []string
		for _, field := range stored.Schema().Fields() {
			types = append(types, field.Type().String())
		}
		const wantTypes = "STRING INT(64,true) DECIMAL(18,3) DECIMAL(38,1) DATE " +
			"TIMESTAMP(isAdjustedToUTC=true,unit=MICROS) BOOLEAN STRING"
		if got := strings.Join(types, " "); got != wantTypes {
			t.Fatalf("%s the types are %s", pass, got)
		}
		file, err := format.OpenReader("in.parquet", strings.NewReader(content), format.Settings{})
		must(t, err)
		content = write(t, "parquet", file.Stream(), engine.Limits{})
		must(t, file.Close())
	}
}

func parquetOf[T any](t *testing.T, rows []T, options ...parquet.WriterOption) string {
	var out bytes.Buffer
	must(t, parquet.Write(&out, rows, options...))
	return out.String()
}

func TestParquetListsAndMapsAreJSON(t *testing.T) {
	type item struct {
		Name  *string `parquet:"name,optional" json:"name"`
		Sizes []int32 `parquet:"sizes,list" json:"sizes"`
	}
	type row struct {
		Tags  []string         `parquet:"tags"`
		Items []item           `parquet:"items,list"`
		Stock map[string]int64 `parquet:"stock"`
	}
	rows, want := make([]row, 500), []byte("tags,items,stock\n")
	for i := range rows {
		r := row{slices.Repeat([]string{`é "x"`}, i%3), []item{}, map[string]int64{}}
		for j := range i % 4 {
			r.Items, r.Stock["k"] = append(r.Items, item{Sizes: slices.Repeat([]int32{int32(i)}, j)}), int64(i)
		}
		if len(r.Items) > 1 {
			r.Items[1].Name = new("Köln")
		}
		for _, value := range []any{r.Tags, r.Items, r.Stock} {
			text, err := json.Marshal(value)
			must(t, err)
			want = append(engine.AppendCell(want, string(text)), ',')
		}
		rows[i], want[len(want)-1] = r, '\n'
	}
	content := parquetOf(t, rows, parquet.MaxRowsPerRowGroup(170), parquet.PageBufferSize(256))
	example{in: content, want: string(want)}.check(t, "in.parquet")
}

func TestParquetNullsAndIntervals(t *testing.T) {
	schema := parquet.NewSchema("t", parquet.Group{"a": parquet.IntervalNode(), "b": parquet.Optional(parquet.Leaf(parquet.NullType))})
	var out bytes.Buffer
	w := parquet.NewWriter(&out, schema)
	interval := parquet.FixedLenByteArrayValue([]byte{1, 0, 0, 0, 3, 0, 0, 0, 250, 0, 0, 0})
	_, err := w.WriteRows([]parquet.Row{{interval.Level(0, 0, 0), parquet.NullValue().Level(0, 0, 1)}})
	must(t, err)
	must(t, w.Close())
	example{in: out.String(), want: "a,b\nP1M3DT0.25S,\n"}.check(t, "in.parquet")
}

func TestReadingParquet(t *testing.T) {
	type place struct {
		City string `parquet:"city,dict"`
	}
	type row struct {
		N     int32   `parquet:"n,delta"`
		Cost  int64   `parquet:"cost,decimal(2:18)"`
		Rate  float64 `parquet:"rate"`
		Place *place  `parquet:"place,optional"`
	}
	rows, want := make([]row, 3000), "n,cost,rate,place.city\n"
	for i := range rows {
		rows[i] = row{int32(-i), 9050, 0.1, nil}
		city := ""
		if i%3 == 0 {
			rows[i].Place, city = &place{"Köln, DE"}, `"Köln, DE"`
		}
		want += fmt.Sprintf("%d,90.50,0.1,%s\n", -i, city)
	}
	content := parquetOf(t, rows, parquet.MaxRowsPerRowGroup(700), parquet.PageBufferSize(512), parquet.Compression(&parquet.Zstd))
	checkAll(t, "in.parquet", []example{
		{name: "groups and pages", in: content, want: want},
		{name: "cut off", in: content[:len(content)/2], err: "cannot be read as Parquet"},
		{name: "binary", in: parquetOf(t, []struct{ Blob []byte }{{[]byte{0xc3}}, {[]byte{0xa9}}}), err: "not UTF-8"},
	})
}

// workbook returns sheets that are named 1, 2 and so on, with their rows from the cell B2 on.
func workbook(t *testing.T, sheets ...[][]any) string {
	book := excelize.NewFile()
	for i, rows := range sheets {
		name := fmt.Sprint("Data ", i+1)
		_, err := book.NewSheet(name)
		must(t, err)
		for r, row := range rows {
			for c, value := range row {
				at, _ := excelize.CoordinatesToCellName(c+2, r+2)
				if styled, ok := value.(formatted); ok {
					style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &styled.code})
					must(t, err)
					must(t, book.SetCellStyle(name, at, at, style))
					value = styled.value
				}
				must(t, book.SetCellValue(name, at, value))
			}
		}
	}
	out, err := book.WriteToBuffer()
	must(t, err)
	return out.String()
}

type formatted struct {
	value any
	code  string
}

// edited returns a workbook with some text of its parts replaced.
func edited(t *testing.T, content, from, to string) string {
	in, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	must(t, err)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range in.File {
		r, err := part.Open()
		must(t, err)
		text, err := io.ReadAll(r)
		must(t, err)
		w, err := archive.Create(part.Name)
		must(t, err)
		_, err = io.WriteString(w, strings.ReplaceAll(string(text), from, to))
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func TestReadingSheets(t *testing.T) {
	small := [][]any{{"Name", "Cost"}, {"A", 41}, {"B", 42}}
	report := [][]any{{"Report"}, {}, {"Name", "Note", "Cost"}, {"A", "two\nlines", 1}, {}, {"B", nil, 2}, {"Total", nil, 3}, {}, {"© Example"}}
	twoTables := append(append(small[:3:3], []any{}), small...)
	values := [][]any{
		{"id", "zip", "cost", "exact", "sum", "share", "day", "at", "time", "on"},
		{
			int64(120200002733322171), formatted{123, "00000"}, formatted{90.5, `#,##0.00 "€"`}, formatted{1.23456, "0.0"},
			0.30000000000000004, formatted{0.125, "0.00%"}, formatted{46027, "dd/mm/yy"},
			time.Date(2026, 1, 5, 10, 30, 0, 0, time.UTC), formatted{1.5, "[h]:mm"}, true,
		},
	}
	checkAll(t, "in.xlsx", []example{
		{
			name: "values", in: workbook(t, values),
			want: "id,zip,cost,exact,sum,share,day,at,time,on\n" +
				"120200002733322171,00123,90.50,1.23456,0.3,0.125,2026-01-05,2026-01-05T10:30:00,36:00:00,true\n",
		},
		{
			name: "report", in: workbook(t, report), want: "Name,Note,Cost\nA,\"two\nlines\",1\nB,,2\n",
			skipped: "1 title line above the header (line 2); 1 total row (line 8); 1 footer line (line 10); 2 blank lines (lines 6, 9)",
		},
		{name: "two sheets", in: workbook(t, small, report), err: `2 sheets with data: "Data 1" and "Data 2"; set sheet`},
		{name: "sheet", in: workbook(t, report, small), settings: format.Settings{Sheet: "data 2"}, want: "Name,Cost\nA,41\nB,42\n"},
		{name: "no such sheet", in: workbook(t, small), settings: format.Settings{Sheet: "Date 1"}, err: `did you mean "Data 1"`},
		{name: "two tables", in: workbook(t, twoTables), err: "holds 2 tables"},
		{name: "table", in: workbook(t, twoTables), settings: format.Settings{Table: "2"}, want: "Name,Cost\nA,41\nB,42\n"},
		{name: "empty", in: workbook(t), err: "empty"},
		{name: "malformed", in: edited(t, workbook(t, small), "<v>42", "<v>&42"), err: "row 4"},
		{name: "formula without a value", in: edited(t, workbook(t, small), "<v>42</v>", "<f>1+1</f>"), err: "cell C4"},
		{name: "not a workbook", in: abc, err: "cannot be read as xlsx"},
	})
}

func TestWritingSheets(t *testing.T) {
	cells := []string{"=1+1", "@SUM(A1)", "120200002733322171", "007", "2.206", "90.50", "123456789012", "2026-01-05"}
	content := write(t, "xlsx", streamOf([][]string{strings.Fields("a b c d e f g h"), cells}), engine.Limits{})
	book, err := excelize.OpenReader(strings.NewReader(content))
	must(t, err)
	for i, want := range cells {
		at := fmt.Sprintf("%c2", 'A'+i)
		shown, _ := book.GetCellValue("Sheet1", at)
		formula, _ := book.GetCellFormula("Sheet1", at)
		kind, _ := book.GetCellType("Sheet1", at)
		if isText := kind == excelize.CellTypeInlineString; shown != want || formula != "" || isText != (i < 4) {
			t.Errorf("%q shows as %q, with the formula %q and the type %v", want, shown, formula, kind)
		}
	}
	for cell, want := range map[string]string{"bell\a": "U+0007", strings.Repeat("😀", 16384): "longer than"} {
		_, err := tryWrite("xlsx", streamOf([][]string{{"a"}, {cell}}), engine.Limits{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), `rows:2: column "a"`) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestCutOffArchivesAreRefused(t *testing.T) {
	rows := streamOf([][]string{{"a", "b"}, {"1", "2"}, {"3", "4"}})
	for _, name := range []string{"in.csv.gz", "in.csv.zst"} {
		content := write(t, name, rows, engine.Limits{})
		example{in: content[:len(content)-3], err: "cannot unpack"}.check(t, name)
		example{in: abc, err: "cannot unpack"}.check(t, name)
	}
}

func TestGzipAgreesWithTheStandardLibrary(t *testing.T) {
	text := adsCSV(8000)
	rapid.Check(t, func(t *rapid.T) {
		var packed bytes.Buffer
		size := rapid.IntRange(0, len(text)-1).Draw(t, "size")
		want := text[:size+strings.IndexByte(text[size:], '\n')+1]
		for member := range slices.Chunk([]byte(want), rapid.IntRange(len(want)/3, len(want)).Draw(t, "member")) {
			w, _ := gzip.NewWriterLevel(&packed, rapid.IntRange(gzip.HuffmanOnly, gzip.BestCompression).Draw(t, "level"))
			_, _ = w.Write(member)
			_ = w.Close()
		}
		read := func(content []byte) result {
			return readWith("in.csv.gz", bytes.NewReader(content), format.Settings{}, engine.Limits{})
		}
		if got := read(packed.Bytes()); got.err != nil || got.text() != want {
			t.Fatalf("the rows differ: %v", got.err)
		}
		packed.Bytes()[rapid.IntRange(0, packed.Len()-1).Draw(t, "damaged")] ^= 1
		if got := read(packed.Bytes()); got.err == nil && got.text() != want {
			t.Fatalf("a damaged file gave other rows")
		}
	})
}

func TestTypedParquetWaitsInTheSpillFolder(t *testing.T) {
	rows := [][]string{{"1.5", strings.Repeat("x", 5<<20)}}
	typed := engine.FromRows("rows", engine.Header{{Name: "a", Type: engine.NumberType}, {Name: "b"}}, rows)
	missing := filepath.Join(t.TempDir(), "missing")
	if _, err := tryWrite("parquet", typed, engine.Limits{SpillDir: missing}); err == nil || !strings.Contains(err.Error(), missing) {
		t.Fatalf("the error is %v, want one that names the folder", err)
	}
}

func TestParquetUnpacksOnlyWantedColumns(t *testing.T) {
	type row struct {
		Blob []byte
		Name string
	}
	content := parquetOf(t, []row{{[]byte{0xff}, "a"}, {nil, "b"}})
	file, err := format.OpenReader("in.parquet", strings.NewReader(content), format.Settings{})
	must(t, err)
	defer file.Close()
	s, run := file.Stream(), newRun(t, engine.Limits{})
	rows, err := engine.Collect(run, s.Project([]int{1}).Pick([]int{1}))
	if got := fmt.Sprint(rows); err != nil || got != "[[a] [b]]" {
		t.Fatalf("got %s and %v", got, err)
	}
	if _, err := engine.Collect(run, s); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Fatalf("a later pass over all columns gave the error %v", err)
	}
}

func TestParquetNullsStayInPlaceWhenPagesAreCut(t *testing.T) {
	type row struct {
		On   *bool   `parquet:"on,optional"`
		N    *int64  `parquet:"n,optional"`
		Name *string `parquet:"name,optional,plain"`
	}
	rows, want := make([]row, 200), "on,n,name\n"
	for i := range rows {
		cells := make([]string, 3)
		if i%3 > 0 {
			rows[i].On, cells[0] = new(i%7 == 0), fmt.Sprint(i%7 == 0)
		}
		if i%5 > 1 {
			rows[i].N, cells[1] = new(int64(i)), fmt.Sprint(i)
		}
		if i > 50 && i%2 == 0 {
			cells[2] = fmt.Sprint("é", i)
			rows[i].Name = &cells[2]
		}
		want += strings.Join(cells, ",") + "\n"
	}
	example{in: parquetOf(t, rows, parquet.MaxRowsPerRowGroup(130)), want: want}.check(t, "in.parquet")
}
