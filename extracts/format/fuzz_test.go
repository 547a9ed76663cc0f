package format_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/extracts/format"
	"github.com/weft/weft/extracts/table"
)

// checkAnyInput insists on an error or a sound table, and never an internal error.
func checkAnyInput(t *testing.T, got result) {
	if got.err != nil {
		if strings.Contains(got.err.Error(), "internal error") {
			t.Fatal(got.err)
		}
		return
	}
	for _, row := range got.rows {
		if len(row) != len(got.rows[0]) || !utf8.ValidString(strings.Join(row, ",")) {
			t.Fatalf("the row %q is not sound", row)
		}
	}
}

// FuzzCSV also checks that the result does not depend on where the chunks end.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{
		abc, "Report\n\n" + header + body + "Total,,15,3.75\n\n© Example\n", "a;b;\r\n\"x\"\"\";1,5;\r\n;;\r\n",
		"sep=|\na| b\n1| \"2|3\"", "\xff\xfea\x00\t\x00b\x00", "# x\na,b\n1,2\n3,4\n\n# y\nc,d,e\n,5,Grand total\n",
	} {
		f.Add(seed, uint8(0))
	}
	settings := []format.Settings{
		{}, {Table: "2"}, {HeaderRow: 2}, {Totals: "keep"}, {Totals: "drop", Delimiter: ";"}, {Encoding: "shift_jis"},
	}
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		s := settings[int(choice)%len(settings)]
		whole := readWith("in.csv", strings.NewReader(content), s, table.Limits{})
		tiny := readWith("in.csv", pipe{strings.NewReader(content)}, s, table.Limits{BatchBytes: 1 + int(choice)/8})
		checkAnyInput(t, whole)
		checkAnyInput(t, tiny)
		if whole.String() != tiny.String() {
			t.Fatalf("in small chunks the result is\n%s\nbut read whole it is\n%s", tiny, whole)
		}
	})
}

func FuzzOtherFormats(f *testing.F) {
	names := []string{"in.json", "in.jsonl", "in.parquet", "in.xlsx", "in.csv.gz", "in.csv.zst"}
	typed := table.Header{{Name: "a"}, {Name: "b", Type: table.NumberType}, {Name: "c", Type: table.DateType}}
	rows := slices.Repeat([][]string{{"x,y", "1.5", "2026-01-05"}, {"", "", ""}}, 3)
	for i, name := range names {
		f.Add(write(f, name, table.FromRows("rows", typed, rows), table.Limits{}), uint8(i))
	}
	f.Fuzz(func(t *testing.T, content string, choice uint8) {
		checkAnyInput(t, readWith(names[int(choice)%len(names)], strings.NewReader(content), format.Settings{}, table.Limits{}))
	})
}
