package spill_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/internal/engine/spill"
)

// pileOf buffers up rows from enginetest.DrawKeyedRows, each with its key, and with its number as a word.
func pileOf(t rapid.TB, run *engine.Run, rows [][]string) *spill.Buffer {
	buffer := spill.NewBuffer(run, enginetest.KeyedHeader)
	buffer.Overhead = 8
	must(t, engine.FromRows("in", enginetest.KeyedHeader, rows).Each(run, func(b *engine.Batch) error {
		numbers := make([]uint64, b.Len)
		for i, text := range b.Texts(1) {
			numbers[i], _ = strconv.ParseUint(text, 10, 64)
		}
		return buffer.Add(b, b.Texts(0), numbers)
	}))
	buffer.Seal()
	return buffer
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantBuffer checks the rows of a buffer from pileOf, with their keys, words and places.
func wantBuffer(t rapid.TB, run *engine.Run, buffer *spill.Buffer, want [][]string) {
	t.Helper()
	enginetest.WantRows(t, run, buffer.Stream(), want)
	if buffer.Len() != len(want) {
		t.Fatalf("Len is %d, want %d", buffer.Len(), len(want))
	}
	must(t, buffer.Each(func(b *engine.Batch, records []*spill.Record) error {
		for i, row := range b.Rows() {
			number := *records[i].Word(0)
			place := engine.Place{Source: "in", Line: int64(number) + 2}
			if records[i].Key() != row[0] || strconv.FormatUint(number, 10) != row[1] || b.Place(i) != place {
				t.Errorf("row %q has key %q, word %d and place %v", row, records[i].Key(), number, b.Place(i))
			}
		}
		return nil
	}))
}

func TestBufferKeepsRowsInOrder(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		run, rows := enginetest.DrawRun(t, dir), enginetest.DrawKeyedRows(t)
		buffer := pileOf(t, run, rows)
		if buffer.Bytes() > run.Memory && !buffer.Spilled() {
			t.Fatalf("%d bytes are held on a budget of %d", buffer.Bytes(), run.Memory)
		}
		wantBuffer(t, run, buffer, rows)
		must(t, buffer.Load())
		wantBuffer(t, run, buffer, rows)
		wantRisingRefs(t, buffer)
		buffer.Free()
		enginetest.WantBudgetBack(t, run)
	})
}

func wantRisingRefs(t rapid.TB, buffer *spill.Buffer) {
	var last spill.Ref
	for page := range buffer.Pages() {
		records, err := buffer.Page(new(engine.Arena), page)
		must(t, err)
		for _, record := range records {
			ref := buffer.Ref(page, record)
			if ref <= last || buffer.Record(ref) != record {
				t.Fatalf("ref %d, after %d, does not rise or does not lead back to its record", ref, last)
			}
			last = ref
		}
	}
}

func TestSplitDealsRowsOutInOrder(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		run, rows, n := enginetest.DrawRun(t, dir), enginetest.DrawKeyedRows(t), rapid.IntRange(1, 9).Draw(t, "parts")
		parts, err := pileOf(t, run, rows).Split(n, func(r *spill.Record) int { return len(r.Key()) % n })
		must(t, err)
		for i, part := range parts {
			want := slices.DeleteFunc(slices.Clone(rows), func(row []string) bool { return len(row[0])%n != i })
			if i%2 == 0 {
				must(t, part.Load())
				wantRisingRefs(t, part)
			}
			wantBuffer(t, run, part, want)
			part.Free()
		}
		enginetest.WantBudgetBack(t, run)
	})
}

func TestBufferHoldsRowsLargerThanItsPages(t *testing.T) {
	rows := [][]string{{"", "0"}, {strings.Repeat("x", 300_000), "1"}, {"y", "2"}, {strings.Repeat(`"`, 70_000), "3"}}
	for _, memory := range []int64{1, 1 << 30} {
		run := engine.NewRun(t.Context(), engine.Limits{Memory: memory, SpillDir: t.TempDir()})
		parts, err := pileOf(t, run, rows).Split(1, func(*spill.Record) int { return 0 })
		must(t, err)
		must(t, parts[0].Load())
		wantBuffer(t, run, parts[0], rows)
		wantRisingRefs(t, parts[0])
		run.Close()
	}
}

func TestHoldRunsItsSourceOnce(t *testing.T) {
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	rows, runs := [][]string{{"a", "0"}, {"b", "1"}}, 0
	held, free := spill.Repeatable(engine.FromRows("in", enginetest.KeyedHeader, rows).Then(func() error { runs++; return nil }))
	enginetest.WantRows(t, run, held, rows)
	enginetest.WantRows(t, run, held, rows)
	if free(); runs != 1 {
		t.Errorf("the source ran %d times", runs)
	}
	enginetest.WantBudgetBack(t, run)
}

func TestSpillingLeavesNoFileBehind(t *testing.T) {
	dir := t.TempDir()
	run := engine.NewRun(t.Context(), engine.Limits{Memory: 1, SpillDir: dir})
	if !pileOf(t, run, [][]string{{"a", "0"}}).Spilled() {
		t.Fatal("the buffer did not spill")
	}
	run.Close()
	if left, err := os.ReadDir(dir); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestFailingToSpillNamesTheFix(t *testing.T) {
	run := engine.NewRun(t.Context(), engine.Limits{Memory: 1, SpillDir: filepath.Join(t.TempDir(), "missing")})
	defer run.Close()
	_, err := spill.All(run, engine.FromRows("in", enginetest.KeyedHeader, [][]string{{"a", "0"}}))
	if err == nil || !strings.Contains(err.Error(), "raise the memory limit") {
		t.Errorf("got %v", err)
	}
}
