// Package enginetest has what the tests of the engine's packages share.
package enginetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
)

// DrawRun returns a run with small batches and, half the time, a budget that makes it spill.
func DrawRun(t *rapid.T, spillDir string) *engine.Run {
	run := engine.NewRun(t.Context(), engine.Limits{
		Memory:     rapid.SampledFrom([]int64{1 << 30, 1 << 30, 1, 20_000}).Draw(t, "memory"),
		Workers:    rapid.IntRange(1, 4).Draw(t, "workers"),
		BatchBytes: rapid.SampledFrom([]int{400, 3000, 100_000}).Draw(t, "batch"),
		SpillDir:   spillDir,
	})
	t.Cleanup(run.Close)
	return run
}

// WantBudgetBack fails unless all that the run reserved has been released.
func WantBudgetBack(t rapid.TB, run *engine.Run) {
	t.Helper()
	if !run.Reserve(run.Memory) || run.Reserve(1) {
		t.Fatal("the memory budget is not as it was before the run")
	}
}

var keyShapes = []func(r *rand.Rand, row int) string{
	func(_ *rand.Rand, row int) string { return fmt.Sprintf("%06d", row) },
	func(_ *rand.Rand, row int) string { return fmt.Sprintf("%06d", 999_999-row) },
	func(*rand.Rand, int) string { return "same" },
	func(r *rand.Rand, _ int) string { return strconv.Itoa(r.IntN(1 << r.IntN(20))) },
	func(r *rand.Rand, _ int) string { return strings.Repeat("\x00", r.IntN(80)) },
	func(r *rand.Rand, _ int) string { return strings.Repeat("long é ", 20) + strconv.Itoa(r.IntN(50)) },
	func(r *rand.Rand, _ int) string {
		return strings.Repeat([]string{"größe,", "日本語", `"`}[r.IntN(3)], r.IntN(30)) + strconv.Itoa(r.IntN(9))
	},
	func(r *rand.Rand, _ int) string {
		return fmt.Sprintf("%x%x", rand.NewPCG(r.Uint64N(9), 0).Uint64(), r.Uint64())
	},
}

// DrawKeyedRows returns rows of a key and the row's number.
func DrawKeyedRows(t *rapid.T) [][]string {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	shapes := rapid.SliceOfN(rapid.IntRange(0, len(keyShapes)-1), 1, 2).Draw(t, "shapes")
	rows := make([][]string, rapid.SampledFrom([]int{0, 1, 2, 30, 300, 1000}).Draw(t, "rows"))
	for i := range rows {
		rows[i] = []string{keyShapes[shapes[r.IntN(len(shapes))]](r, i), strconv.Itoa(i)}
	}
	return rows
}

// WantRows fails unless a stream gives exactly these rows.
func WantRows(t rapid.TB, run *engine.Run, s engine.Rows, want [][]string) {
	t.Helper()
	got, err := engine.Collect(run, s)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
}

// KeyedHeader names the columns of [DrawKeyedRows].
var KeyedHeader = engine.NewHeader("key", "row")
