package format_test

import (
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/delimited"
)

// drawRows returns a header and rows of awkward cells, each row with one that is filled.
func drawRows(t *rapid.T, alphabet string) [][]string {
	width := rapid.IntRange(1, 5).Draw(t, "width")
	cell := rapid.OneOf(
		rapid.StringOfN(rapid.RuneFrom([]rune(alphabet)), 0, 50, -1),
		rapid.SampledFrom([]string{"", "007", "90.50", "-0", "1e3", "2.206", "12020000273332217199", "2026-01-05", "=1+1"}),
	)
	rows := [][]string{[]string{"a", "b,\"", "ö", "d\ne", "f"}[:width]}
	for range rapid.IntRange(0, 30).Draw(t, "rows") {
		row := rapid.SliceOfN(cell, width, width).Draw(t, "row")
		row[rapid.IntRange(0, width-1).Draw(t, "filled")] += "x"
		rows = append(rows, row)
	}
	return rows
}

func TestReaderAgreesWithEncodingCSV(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		separator := rapid.SampledFrom([]string{",", ";", "\t", "|"}).Draw(t, "separator")
		ends := rapid.SampledFrom([][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n", "\n\n"}}).Draw(t, "line ends")
		needless := rapid.Bool().Draw(t, "needless quotes")
		var text strings.Builder
		for _, row := range drawRows(t, "aaa1é😀 ,;\t|\"\n#") {
			for i, cell := range row {
				if strings.ContainsAny(cell, separator+"\"\n") || needless && rapid.Bool().Draw(t, "quoted") {
					row[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
				}
			}
			text.WriteString(strings.Join(row, separator) + rapid.SampledFrom(ends).Draw(t, "end"))
		}
		oracle := csv.NewReader(strings.NewReader(text.String()))
		oracle.Comma = rune(separator[0])
		var want result
		for row, err := oracle.Read(); err == nil; row, err = oracle.Read() {
			line, _ := oracle.FieldPos(0)
			want.rows, want.lines = append(want.rows, row), append(want.lines, int64(line))
		}
		got := read(t, "in.csv", text.String(), format.Settings{Delimiter: separator, HeaderRow: 1, SkipFirst: "0", SkipLast: "0"})
		if got.err != nil || !slices.EqualFunc(got.rows, want.rows, slices.Equal) || !slices.Equal(got.lines, want.lines[1:]) {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	})
}

// A report reads the same whatever is put around it, with no settings.
func TestDressedReportReadsLikeACleanOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
		rows, clicks, views := [][]string{{"Day", "Name", "Clicks", "Views"}}, 0, 0
		for range rapid.IntRange(2, 40).Draw(t, "rows") {
			c, v := rapid.IntRange(50, 999).Draw(t, "clicks"), rapid.IntRange(50, 99999).Draw(t, "views")
			name := pick("name", "Brand", "Total Fitness", "a, b", "x;y", "p|q", "two\nlines", "#1")
			rows, clicks, views = append(rows, []string{"2026-01-05", name, strconv.Itoa(c), strconv.Itoa(v)}), clicks+c, views+v
		}
		lines := slices.Clone(rows)
		total := []string{pick("label", "", "Total", "Totale: account"), pick("blank", "", " --"), fmt.Sprint(clicks), fmt.Sprint(views)}
		if at := rapid.SampledFrom([]int{0, 1, len(rows)}).Draw(t, "total"); at > 0 {
			lines = slices.Insert(lines, at, total)
		}
		for range rapid.IntRange(0, 3).Draw(t, "fillers") {
			filler := make([]string, rapid.SampledFrom([]int{1, 4}).Draw(t, "filler"))
			lines = slices.Insert(lines, rapid.IntRange(0, len(lines)).Draw(t, "at"), filler)
		}
		above := [][][]string{nil, {{"Report"}, {"July 8, 2026"}}, {{"# Export"}, {""}}, {{"Account", "Shop"}, {"Zone", "CET"}, {""}}}
		below := [][][]string{nil, {{""}, {"©2026 Example"}}, {{""}, {"Report Time:", "noon"}, {"Group By:", "Day"}}}
		lines = slices.Concat(rapid.SampledFrom(above).Draw(t, "above"), lines, rapid.SampledFrom(below).Draw(t, "below"))
		if rapid.Bool().Draw(t, "padded") {
			for i, line := range lines {
				lines[i] = append(slices.Clone(line), make([]string, 4-len(line))...)
			}
		}
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rune(pick("separator", ",", ";", "\t", "|")[0])
		_ = w.WriteAll(lines)
		example{in: text.String(), want: result{rows: rows}.text()}.check(t, "in.csv")
	})
}

func TestRoundTrips(t *testing.T) {
	for _, name := range []string{"csv", "tsv", "csv.gz", "tsv.zst", "jsonl", "json", "json.gz", "parquet", "xlsx"} {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) {
				rows := drawRows(t, "aaa01.-é😀 ,;\t|\"\n\r\\<&_x")
				if len(rows) == 1 && strings.HasPrefix(name, "json") {
					t.Skip("JSON has no names without rows")
				}
				if name == "xlsx" { // A sheet respells a column of nothing but numbers.
					rows = append(rows, slices.Repeat([]string{"text"}, len(rows[0])))
				}
				limits := engine.Limits{BatchBytes: rapid.SampledFrom([]int{1, 500, 0}).Draw(t, "batch"), Workers: 3}
				content := write(t, name, streamOf(rows), limits)
				settings := format.Settings{SkipFirst: "0", SkipLast: "0"}
				if strings.HasPrefix(name, "csv") {
					settings.Delimiter = ","
				}
				got := readWith("rows."+name, strings.NewReader(content), settings, limits)
				if got.err != nil || !slices.EqualFunc(got.rows, rows, slices.Equal) {
					t.Fatalf("got %s\nwant %q", got, rows)
				}
			})
		})
	}
}

func TestParseBlockReadsWhatABatchWrote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 3).Draw(t, "width")
		cell := rapid.StringOfN(rapid.RuneFrom([]rune("aé ,\"\n\r")), 0, 3, -1)
		rows := rapid.SliceOf(rapid.SliceOfN(cell, width, width)).Draw(t, "rows")
		a := new(engine.Arena)
		text := engine.RowsBatch(a, width, rows).CSV()
		b, err := delimited.ParseBlock(a, text, width)
		if err != nil || !slices.EqualFunc(b.Rows(), rows, slices.Equal) || string(b.CSV()) != string(text) {
			t.Fatalf("%q does not read back: %v", text, err)
		}
	})
	for _, damaged := range []string{"a,b", "a\n", "a,b,c\n", "\"a\",b\n", "a,\"b\n", "a,\xff\n", "a,b\r\n", "a,b\n\n"} {
		if _, err := delimited.ParseBlock(new(engine.Arena), []byte(damaged), 2); err == nil {
			t.Errorf("%q was accepted", damaged)
		}
	}
}
