package format_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// checkAnyInput insists on an error or a sound table, and never an internal error.
func checkAnyInput(t tester, got result) {
	if got.err != nil {
		if strings.Contains(got.err.Error(), "internal error") {
			t.Fatalf("%v", got.err)
		}
		return
	}
	for _, row := range got.rows {
		if len(row) != len(got.rows[0]) || !utf8.ValidString(strings.Join(row, ",")) {
			t.Fatalf("the row %q is not sound", row)
		}
	}
}

// checkAnyText also insists that the result does not depend on where the chunks end.
func checkAnyText(t tester, content string, choice uint8) {
	settings := []format.Settings{
		{}, {Table: "2"}, {HeaderRow: 2}, {Totals: "keep"}, {Totals: "drop", Delimiter: ","}, {Encoding: "shift_jis"},
		{SkipFirst: "1"}, {SkipLast: "2"}, {HeaderRow: format.NoHeader, SkipFirst: "1", SkipLast: "0"},
	}
	s := settings[int(choice)%len(settings)]
	whole := readWith("in.csv", strings.NewReader(content), s, engine.Limits{})
	tiny := readWith("in.csv", pipe{strings.NewReader(content)}, s, engine.Limits{BatchBytes: 1 + int(choice)/8})
	checkAnyInput(t, whole)
	checkAnyInput(t, tiny)
	if whole.String() != tiny.String() {
		t.Fatalf("in small chunks %q gives\n%s\nbut read whole it gives\n%s", content, tiny, whole)
	}
}

func TestAnyMixOfLines(t *testing.T) {
	pieces := []string{
		"a,b,c\n", "x,1,2\n", "y,2,3\r\n", ",3,5\n", "Total,,\n", "z,,\n", ",,\n", "\n", "\r", "Note\n", "k:,v\n", "p,1\n",
		",1,1,Grand total\n", "# c\n", "2026-01-05,1,2.5\n", "2 rows\n", ",b,c\n", "\"", "\"q\n\"", ",", ";", " ", "\xf6",
	}
	rapid.Check(t, func(t *rapid.T) {
		content := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 2, 20).Draw(t, "pieces"), "")
		checkAnyText(t, content, rapid.Uint8().Draw(t, "choice"))
	})
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		abc, "Report\n\n" + header + body + "Total,,15,3.75\n\n© Example\n", "a;b;\r\n\"x\"\"\";1,5;\r\n;;\r\n",
		"sep=|\na| b\n1| \"2|3\"", "\xff\xfea\x00\t\x00b\x00", "# x\na,b\n1,2\n3,4\n\n# y\nc,d,e\n,5,Grand total\n",
	} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, content string, choice uint8) { checkAnyText(t, content, choice) })
}

func FuzzOtherFormats(f *testing.F) {
	names := []string{"in.json", "in.jsonl", "in.parquet", "in.xlsx", "in.csv.gz", "in.csv.zst"}
	typed := engine.Header{{Name: "a"}, {Name: "b", Type: engine.NumberType}, {Name: "c", Type: engine.DateType}}
	rows := slices.Repeat([][]string{{"x,y", "1.5", "2026-01-05"}, {"", "", ""}}, 3)
	for i, name := range names {
		f.Add(write(f, name, engine.FromRows("rows", typed, rows), engine.Limits{}), uint8(i))
	}
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		checkAnyInput(t, readWith(names[int(choice)%len(names)], strings.NewReader(content), format.Settings{}, engine.Limits{}))
	})
}

func TestParquetWithAnyByteDamaged(t *testing.T) {
	content := write(t, "parquet", typedRows(), engine.Limits{})
	for at := range len(content) {
		damaged := []byte(content)
		damaged[at] ^= 1 << (at % 8)
		checkAnyInput(t, readWith("in.parquet", bytes.NewReader(damaged), format.Settings{}, engine.Limits{BatchBytes: 1}))
	}
}
