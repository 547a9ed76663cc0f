package extracts_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/history"
)

func drawLimits(t *rapid.T) engine.Limits {
	return engine.Limits{BatchBytes: rapid.IntRange(1, 800).Draw(t, "batch"), Workers: rapid.IntRange(1, 4).Draw(t, "workers")}
}

func TestRowsComeBackAsTheyWentInUnderAnyLimits(t *testing.T) {
	root := t.TempDir()
	// Among them is all that a received file would have skipped or read otherwise.
	cells := rapid.SampledFrom([]string{"", " ", "a", "Total", "# x", "a;b", "a,b", `"`, "\n", "\r", "x\r\n\ny", "\uFEFF", "é", "007"})
	rapid.Check(t, func(t *rapid.T) {
		dir := must(os.MkdirTemp(root, ""))
		store, width := unsynced(dir), rapid.IntRange(1, 3).Draw(t, "width")
		header := engine.NewHeader(rapid.SliceOfNDistinct(cells, width, width, rapid.ID).Draw(t, "names")...)
		rows := rapid.SliceOfN(rapid.SliceOfN(cells, width, width), 0, 30).Draw(t, "rows")
		one := must(commit{stream: "ads", rows: engine.FromRows("rows", header, rows)}.to(store))
		two := must(commit{stream: "ads", rows: engine.FromRows("rows", header, rows), limits: drawLimits(t)}.to(store))
		if one.Data != two.Data {
			t.Fatalf("the data depends on the limits: %v and %v", one.Data, two.Data)
		}
		x := must(open(store, "ads", 2))
		stored := string(must(os.ReadFile(filepath.Join(x.Folder(), "data.csv"))))
		if want := must(read(engine.FromRows("rows", header, rows))); stored != want || must(read(x.Table())) != want {
			t.Fatalf("stored %q, want %q", stored, want)
		}
		offset, count := rapid.IntRange(0, len(rows)).Draw(t, "offset"), rapid.IntRange(0, 12).Draw(t, "count")
		page := must(x.Page(t.Context(), int64(offset), count))
		if want := rows[offset:min(offset+count, len(rows))]; !slices.EqualFunc(page, want, slices.Equal) {
			t.Fatalf("got the page %q, want %q", page, want)
		}
	})
}

// readings returns how each cell reads as a number and as a date.
func readings(rows engine.Rows) []string {
	run := engine.NewRun(context.Background(), engine.Limits{})
	defer run.Close()
	var all []string
	must(0, rows.Each(run, engine.InOrder(func(b *engine.Batch) error {
		for row, cells := range b.Rows() {
			for c, text := range cells {
				number, notNumber := b.Columns[c].Number(row, text)
				date, notDate := b.Columns[c].Date(row, text)
				all = append(all, fmt.Sprintln(text, number, notNumber, date, notDate))
			}
		}
		return nil
	})))
	return all
}

func TestStoringNeverChangesHowACellReads(t *testing.T) {
	files := []string{
		"Cost;Day\n2.206;01/05/2026\n1,5;25/05/2026\n",         // a decimal comma, day first
		"Cost,Day\n2.206,01/05/2026\n1.5,05/25/2026\n",         // a decimal point, month first
		"Cost;Day\n2.206;01/05/2026\n3.100;02/05/2026\n",       // neither is settled
		"Cost;Day\n2.206;25/05/2026\n1,5;05/25/2026\n1.5;\n",   // both conflict
		"Cost,Day\n7,2026-05-01\n8,2026-05-02\n",               // nothing is doubtful
		"Day;Cost\n2026-05-01;1,234\n2026-05-02;1.234.567,5\n", // only numbers are
	}
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		var parts []engine.Rows
		for i, text := range rapid.SliceOfN(rapid.SampledFrom(files), 1, 4).Draw(t, "files") {
			parts = append(parts, csvStream(fmt.Sprint("file", i), text))
		}
		rows := func() engine.Rows { return engine.Stack(parts...) }
		if rapid.Bool().Draw(t, "interleave") {
			rows = func() engine.Rows {
				return orderby.Sort(engine.Stack(parts...), func(b *engine.Batch) ([]string, error) { return b.Encoded(0), nil })
			}
		}
		store, want, stored := unsynced(must(os.MkdirTemp(root, ""))), readings(rows()), rows()
		for number := 1; number <= 2; number++ {
			must(commit{stream: "ads", rows: stored, limits: drawLimits(t)}.to(store))
			stored = must(open(store, "ads", number)).Table()
			if got := readings(stored); !slices.Equal(got, want) {
				t.Fatalf("stored %d times, the cells read\n%v\nwant\n%v", number, got, want)
			}
		}
	})
}

func TestRowsKnowTheirLinesAndTypes(t *testing.T) {
	store, rows := unsynced(t.TempDir()), csvStream("report.csv", sample)
	rows.Header = engine.Header{{Name: "Two\nlines", Type: engine.NumberType}, {Name: "Note"}}
	must(commit{stream: "ads", rows: rows}.to(store))
	stored := must(open(store, "ads", 1)).Table()
	run := engine.NewRun(t.Context(), engine.Limits{Workers: 1})
	defer run.Close()
	var places []string
	must(0, stored.Each(run, func(b *engine.Batch) error {
		for row := range b.Len {
			places = append(places, b.Place(row).String())
		}
		return nil
	}))
	if got := strings.Join(places, " "); got != "ads@1:3 ads@1:4 ads@1:6" || !slices.Equal(stored.Header, rows.Header) {
		t.Errorf("got %s under %v", got, stored.Header)
	}
}

func TestKeyRangesAreThoseOfTheBatches(t *testing.T) {
	var rows [][]string
	for _, key := range strings.Fields("c b a d e f i g h j k l o n m") {
		rows = append(rows, []string{key})
	}
	var want []engine.KeyRange
	measure := func(b *engine.Batch) error {
		r := b.KeyRanges()[0]
		want = append(want, engine.KeyRange{Min: slices.Clone(r.Min), Max: slices.Clone(r.Max)})
		return nil
	}
	header, store := engine.NewHeader("Key"), unsynced(t.TempDir())
	measured := engine.FromRows("rows", header, rows).MapInOrder(header, measure)
	must(commit{stream: "ads", rows: measured, limits: engine.Limits{BatchBytes: 3 * 96}}.to(store))
	blocks := must(open(store, "ads", 1)).Table().Blocks
	if got := must(blocks.Ranges(0)); blocks.Count != 5 || blocks.Rows != 15 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q in %+v, want %q", got, blocks, want)
	}
}

func TestACommitFailsIfItsInputWasDeleted(t *testing.T) {
	store := unsynced(t.TempDir())
	must(commit{stream: "ads"}.to(store))
	s := snapshot(store, noon, "ads")
	must(s.Choose("ads", extracts.Choice{}))
	must(0, store.Delete(t.Context(), extracts.Ref{Stream: "ads", Number: 1}))
	_, err := commit{stream: "joined", inputs: s.Inputs()}.to(store)
	wantError(t, err, "ads@1 was deleted while it was in use")
	if got := contents(t, store); got != "" {
		t.Errorf("left %s", got)
	}
}

func TestAFileIsReadWhileItArrives(t *testing.T) {
	writer := must(unsynced(t.TempDir()).Lock(t.Context(), "ads"))
	defer writer.Close()
	draft := must(writer.Begin(0))
	defer draft.Close()
	source := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(os.ErrDeadlineExceeded))
	incoming := must(draft.Receive(extracts.Received{Name: "report.csv", Digest: extracts.Digest{Bytes: 8}}, source))
	kept, half := must(incoming.Reader()), make([]byte, 4)
	if must(kept.ReadAt(half, 0)); string(half) != "half" {
		t.Errorf("got %q", half)
	}
	_, err := kept.ReadAt(half, 4)
	if !errors.Is(err, os.ErrDeadlineExceeded) || !errors.Is(incoming.Finish(), os.ErrDeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsReadInAnyOrderIsWhatIsKept(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		store := unsynced(must(os.MkdirTemp(root, "")))
		writer := must(store.Lock(t.Context(), "ads"))
		defer writer.Close()
		draft := must(writer.Begin(0))
		defer draft.Close()
		file := rapid.SliceOfN(rapid.Byte(), 1, 100).Draw(t, "file")
		about := extracts.Received{Name: "report.csv"}
		about.Bytes = rapid.SampledFrom([]int64{0, int64(len(file))}).Draw(t, "announced")
		incoming := must(draft.Receive(about, iotest.HalfReader(bytes.NewReader(file))))
		reader := must(incoming.Reader())
		for range rapid.IntRange(0, 5).Draw(t, "reads") {
			from := rapid.IntRange(0, len(file)-1).Draw(t, "from")
			part := make([]byte, rapid.IntRange(0, len(file)-from).Draw(t, "size"))
			if must(reader.ReadAt(part, int64(from))); !bytes.Equal(part, file[from:][:len(part)]) {
				t.Fatalf("read %q at %d", part, from)
			}
			clear(part) // a reader may tidy its buffer in place
		}
		must(0, incoming.Finish())
		must(0, draft.Fail(t.Context(), io.ErrUnexpectedEOF))
		kept := must(must(open(store, "ads", 1)).OpenReceived())
		defer kept.Close()
		if got := must(io.ReadAll(kept)); !bytes.Equal(got, file) {
			t.Fatalf("kept %q", got)
		}
	})
}

func TestPackedFileComesBackWhole(t *testing.T) {
	store := unsynced(t.TempDir())
	store.Histories = map[string]history.Rule{"ads": {}}
	writer := must(store.Lock(t.Context(), "ads"))
	defer writer.Close()
	draft := must(writer.Begin(0))
	defer draft.Close()
	file := bytes.Repeat([]byte(sample), 150_000) // more than a spool holds in memory
	about := extracts.Received{Name: "report.csv", Digest: extracts.Digest{Bytes: int64(len(file))}}
	incoming := must(draft.Receive(about, bytes.NewReader(file)))
	must(incoming.Reader()) // which starts the packing
	must(0, incoming.Finish())
	must(0, draft.Fail(t.Context(), io.ErrUnexpectedEOF))
	x := must(open(store, "ads", 1))
	kept := must(x.OpenReceived())
	defer kept.Close()
	if got := must(io.ReadAll(kept)); !x.Received.Packed || !bytes.Equal(got, file) {
		t.Fatalf("kept %d bytes of %d in %s", len(got), len(file), x.Received.Kept)
	}

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	if _, err := x.OpenReceived(); runtime.GOOS != "windows" && (err == nil || !strings.Contains(err.Error(), "TMPDIR")) {
		t.Fatalf("without room to unpack it, got %v", err)
	}
}
