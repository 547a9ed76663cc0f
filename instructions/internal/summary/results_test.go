package summary

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/internal/scalar"
)

func TestRowResultsComeBackInOrderWithTheirNotations(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		const batches, batchRows = 10, 40
		run, random := enginetest.DrawRun(t, dir), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		width := rapid.SampledFrom([]int{1, 2, 20}).Draw(t, "width")
		notations := make([]scalar.Notation, rapid.SampledFrom([]int{1, 3, 1000}).Draw(t, "notations"))
		want := make([][]engine.Cell, batches*batchRows)
		for number := range want {
			for range width {
				text := strings.Repeat([]string{"x", "é", `",`}[random.IntN(3)], random.IntN(11))
				want[number] = append(want[number], engine.Cell{Text: text, Notation: &notations[random.IntN(len(notations))]})
			}
		}

		results, order := newRowResults(run, len(want), width), random.Perm(len(want))
		err := run.Parallel(batches, func(a *engine.Arena, i int) error {
			b, numbers := engine.NewBatch(a, batchRows), order[i*batchRows:][:batchRows]
			for c := range width {
				texts := make([]string, b.Len)
				for row, number := range numbers {
					texts[row] = want[number][c].Text
				}
				b.Add(b.WithNotations(b.TextColumn(texts), func(row int) *scalar.Notation { return want[numbers[row]][c].Notation }))
			}
			return results.add(b, numbers)
		})
		if err = cmp.Or(err, results.seal()); err != nil {
			t.Fatal(err)
		}
		err = run.Parallel(batches, func(a *engine.Arena, i int) error {
			b := engine.NewBatch(a, batchRows)
			columns, err := results.next(b)
			for c, column := range columns {
				for row, text := range b.TextsOf(column) {
					if got, want := (engine.Cell{Text: text, Notation: column.Notation(row)}), want[i*batchRows+row][c]; got != want {
						return fmt.Errorf("row %d, column %d: got %v, want %v", i*batchRows+row, c, got, want)
					}
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		results.free()
		enginetest.WantBudgetBack(t, run)
	})
}
