package format_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func TestRecords(t *testing.T) {
	at := func(path string) format.Settings { return format.Settings{Records: path} }
	const reply = `{"meta": {"n": 2}, "result": {"rows": [{"a": 1.50}, {"a": 2, "b": [{"c": 1}]}]}, "next": null}`
	for _, e := range []example{
		{name: "by a path", in: reply, settings: at("result.rows"), want: "a,b\n1.50,\n2,\"[{\"\"c\"\":1}]\"\n"},
		{name: "without one", in: reply, err: `set records = "result.rows", or records = "."`},
		{name: "a wrong one", in: reply, settings: at("data"), err: `nothing at records = "data"; set records = "result.rows"`},
		{name: "half of one", in: reply, settings: at("result"), err: `set records = "result.rows"`},
		{name: "an object", in: reply, settings: at("meta"), want: "n\n2\n"},
		{name: "the whole", in: `{"a": [{"b": 1}]}`, settings: at("."), want: "a\n\"[{\"\"b\"\":1}]\"\n"},
		{name: "a flat object", in: `{"a": [1]}`, want: "a\n[1]\n"},
		{name: "several objects", in: `{"a": [{}]} {"a": 1}`, want: "a\n[{}]\n1\n"},
		{name: "several replies", in: `{"d": [{"a": 1}]} {"d": null} {"d": [{"a": 2}]}`, settings: at("d"), want: "a\n1\n2\n"},
		{name: "a position", in: `[{"x.y": [{"a": 1}]}]`, settings: at("0.x.y"), want: "a\n1\n"},
		{name: "none", in: `{"d": []}`, settings: at("d"), err: format.ErrNoRecords.Error()},
		{name: "left out", in: `{}`, settings: at("d?"), err: format.ErrNoRecords.Error()},
		{name: "an error message", in: `{"error": "quota"}`, settings: at("d"), err: "may be an error message"},
		{name: "not objects", in: `{"d": [[1]]}`, settings: at("d"), err: "not an object"},
		{name: "cut off", in: "{\"d\": [{\"a\": 1}]\n", settings: at("d"), err: "not valid"},
		{name: "empty", in: "", settings: at("d"), err: "no JSON"},
	} {
		t.Run(e.name, func(t *testing.T) { e.check(t, "in.json") })
	}
	example{in: `{"a": [{}]}`, want: "a\n[{}]\n"}.check(t, "in.jsonl")
	got := read(t, "in.json", "{\n\"d\": [\n{\"a\":\n1},\n\n{\"a\": 2}]}", at("d"))
	if !slices.Equal(got.lines, []int64{3, 6}) {
		t.Errorf("the records are on the lines %v", got.lines)
	}
}

func TestRecordsReadAsTheirArrayAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		record := rapid.MapOfN(rapid.SampledFrom([]string{"a", "rows", "c"}), rapid.String(), 1, 3)
		records := rapid.SliceOfN(record, 1, 5).Draw(t, "records")
		indent := rapid.SampledFrom([]string{"", " "}).Draw(t, "indent")
		bare, _ := json.Marshal(records)
		wrapped, _ := json.MarshalIndent(map[string]any{"a": records, "in": map[string]any{"rows": records}, "rows": records[0]}, "", indent)
		want := read(t, "in.json", string(bare), format.Settings{})
		if got := read(t, "in.json", string(wrapped), format.Settings{Records: "in.rows"}); got.err != nil || got.text() != want.text() {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func FuzzRecords(f *testing.F) {
	f.Add(`{"a": {"b": [{"c": 1}]}, "d": [[], {}]}`, "a.b")
	f.Fuzz(func(t *testing.T, text, path string) {
		got := readWith("in.json", strings.NewReader(text), format.Settings{Records: path}, engine.Limits{})
		if got.err != nil && strings.Contains(got.err.Error(), "internal error") {
			t.Fatal(got.err)
		}
	})
}

// zipOf takes names and contents.
func zipOf(files ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for pair := range slices.Chunk(files, 2) {
		member, _ := w.Create(pair[0])
		fmt.Fprint(member, pair[1])
	}
	_ = w.Close()
	return packed.String()
}

func TestZip(t *testing.T) {
	one := zipOf("report/", "", "report/ads.tsv", "a\tb\n1\t2\n", "__MACOSX/report/._ads.tsv", "x", "README.txt", "Hello")
	two := zipOf("ads_0105.csv", "a\n1\n", "x/costs.json", `{"d": [{"b": 2}]}`)
	var huge bytes.Buffer
	w := zip.NewWriter(&huge)
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "a.csv", UncompressedSize64: 1 << 30})
	_, _ = w.CreateRaw(&zip.FileHeader{Name: "locked.csv", Flags: 1})
	wrong, _ := w.CreateRaw(&zip.FileHeader{Name: "wrong.csv", CRC32: 1, CompressedSize64: 4, UncompressedSize64: 4})
	fmt.Fprint(wrong, "a\n1\n")
	_ = w.Close()
	for _, e := range []example{
		{name: "one data file", in: one, want: "a,b\n1,2\n"},
		{name: "two", in: two, err: `holds 2 data files; set member to "ads_0105.csv" or "x/costs.json"`},
		{name: "by a pattern", in: two, settings: format.Settings{Member: "ads_*"}, want: "a\n1\n"},
		{name: "by its name", in: two, settings: format.Settings{Member: "costs.json", Records: "d"}, want: "b\n2\n"},
		{name: "no such member", in: two, settings: format.Settings{Member: "b.csv"}, err: "holds 0 files that match"},
		{name: "the member's format", in: zipOf("a.dat", `[{"a": 1}]`), settings: format.Settings{Format: "json"}, want: "a\n1\n"},
		{name: "a bad row", in: zipOf("a.csv", "a,b\n1,2\n1,2,3\n1,2\n"), err: "in.ZIP/a.csv"},
		{name: "empty", in: zipOf(), err: "holds no file"},
		{name: "cut off", in: two[:len(two)-30], err: "download it again"},
		{name: "a web page", in: "<!DOCTYPE html><html>", err: "HTML"},
		{name: "too large", in: huge.String(), settings: format.Settings{Member: "a.csv"}, err: "the limit"},
		{name: "a password", in: huge.String(), settings: format.Settings{Member: "locked.csv"}, err: "password"},
		{name: "damaged", in: huge.String(), settings: format.Settings{Member: "wrong.csv"}, err: "checksum"},
	} {
		t.Run(e.name, func(t *testing.T) { e.check(t, "in.ZIP") })
	}
	example{in: one, settings: format.Settings{Format: "zip"}, want: "a,b\n1,2\n"}.check(t, "stdin")
}
