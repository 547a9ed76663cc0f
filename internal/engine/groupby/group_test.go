package groupby_test

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/mem"
)

// countRows counts each group's rows. Unless running is nil, it gets the count after each row.
func countRows(counts *groupby.PerGroup[int], rows *groupby.Rows, running []string) error {
	return counts.Update(rows, func(counts []*int) error {
		for row, count := range counts {
			if *count++; running != nil {
				running[row] = strconv.Itoa(*count)
			}
		}
		return nil
	})
}

func addCounts(b *engine.Batch, of func(row int) int) {
	texts := make([]string, b.Len)
	for row := range texts {
		texts[row] = strconv.Itoa(of(row))
	}
	b.Add(engine.PlainColumn(texts))
}

func runningCount(g *groupby.Groups) error {
	var counts groupby.PerGroup[int]
	return g.Map(func(rows *groupby.Rows) error {
		running := make([]string, rows.Len)
		rows.Add(engine.PlainColumn(running))
		return countRows(&counts, rows, running)
	})
}

func countOnEachRow(g *groupby.Groups) error {
	var counts groupby.PerGroup[int]
	return g.Twice(
		func(rows *groupby.Rows) error { return countRows(&counts, rows, nil) },
		func(rows *groupby.Rows) error {
			addCounts(rows.Batch, func(row int) int { return counts.At(int(rows.Groups[row])) })
			return nil
		})
}

func countPerGroup(g *groupby.Groups) error {
	var counts groupby.PerGroup[int]
	if err := g.Each(func(rows *groupby.Rows) error { return countRows(&counts, rows, nil) }); err != nil {
		return err
	}
	return g.Summarize(func(b *engine.Batch, first int) error {
		addCounts(b, func(row int) int { return counts.At(first + row) })
		return nil
	})
}

func TestGroupingAgreesWithAMap(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		run, rows := enginetest.DrawRun(t, dir), enginetest.DrawKeyedRows(t)
		var running, onEachRow, perGroup [][]string
		counts := map[string]int{}
		for _, row := range rows {
			counts[row[0]]++
			running = append(running, append(slices.Clone(row), strconv.Itoa(counts[row[0]])))
		}
		for _, row := range running {
			total := strconv.Itoa(counts[row[0]])
			if onEachRow = append(onEachRow, []string{row[0], row[1], total}); row[2] == "1" {
				perGroup = append(perGroup, []string{row[0], total})
			}
		}
		group := func(width int, step func(*groupby.Groups) error) engine.Rows {
			in := engine.FromRows("in", enginetest.KeyedHeader, rows)
			return groupby.Apply(in, groupby.Step{Keys: []int{0}, Header: make(engine.Header, width), GroupBytes: 8, Run: step})
		}
		enginetest.WantRows(t, run, group(3, runningCount), running)
		enginetest.WantRows(t, run, group(3, countOnEachRow), onEachRow)
		enginetest.WantRows(t, run, group(2, countPerGroup), perGroup)
		enginetest.WantBudgetBack(t, run)
	})
}

func TestManyGroupsStayWithinTheBudget(t *testing.T) {
	const keys, memory = 60_000, 1 << 20
	var rows, want [][]string
	for i := range 2 * keys {
		if rows = append(rows, []string{strconv.Itoa(i % keys), ""}); i < keys {
			want = append(want, []string{strconv.Itoa(i), "2"})
		}
	}
	run := engine.NewRun(t.Context(), engine.Limits{Memory: memory, SpillDir: t.TempDir()})
	defer run.Close()
	most := 0
	step := func(g *groupby.Groups) error {
		defer func() { most = max(most, g.Len()) }()
		return countPerGroup(g)
	}
	grouping := groupby.Step{Keys: []int{0}, Header: enginetest.KeyedHeader, GroupBytes: 8, Run: step}
	enginetest.WantRows(t, run, groupby.Apply(engine.FromRows("in", enginetest.KeyedHeader, rows), grouping), want)
	if most > keys/2 {
		t.Errorf("one pass held %d groups", most)
	}
}

func TestStringsAgreeWithASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var got mem.Strings
		want := make([]string, rapid.IntRange(1, 5).Draw(t, "length"))
		got.Extend(len(want))
		for _, text := range rapid.SliceOf(rapid.StringN(0, 400, -1)).Draw(t, "texts") {
			if i := rapid.IntRange(0, len(want)).Draw(t, "at"); i < len(want) {
				got.Set(i, text)
				want[i] = text
			} else {
				got.Append(text)
				want = append(want, text)
			}
		}
		for i := range want {
			if got.At(i) != want[i] {
				t.Fatalf("string %d is %q, want %q", i, got.At(i), want[i])
			}
		}
	})
}
