package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/diff"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func compare(t *testing.T, limits engine.Limits, before, after string, o diff.Options) *diff.Report {
	t.Helper()
	var tables []engine.Rows
	for _, text := range []string{before, after} {
		file, err := format.OpenReader("table.csv", strings.NewReader(text), format.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		tables = append(tables, file.Stream())
	}
	run := engine.NewRun(t.Context(), limits)
	defer run.Close()
	report, err := diff.Compare(run, tables[0], tables[1], o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestCellsAreComparedAsTheyWouldBeWritten(t *testing.T) {
	r := compare(t, engine.Limits{},
		"ID;Cost;Old\n007;1.234,5;x\n008;0,1;y\n", "Cost,ID,New\n0.2,008,1\n1234.5,007,2\n", diff.Options{Keys: []string{"id"}, Samples: 3})
	got := fmt.Sprint(r.RemovedColumns, r.AddedColumns, r.Added, r.Removed, r.Changed, r.Totals, r.Samples)
	if want := "[Old] [New] 0 0 1 [{Cost 1234.6 1234.7 0.1} {New  3 }] [{[008 0.1] [008 0.2]}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTablesWithoutASharedColumnDifferOnlyInTheirLengths(t *testing.T) {
	if r := compare(t, engine.Limits{}, "A\nx\n", "B\ny\nz\n", diff.Options{Samples: 3}); r.Added != 1 || r.Removed != 0 || r.Same() {
		t.Errorf("got %+v", r)
	}
}

func TestCountsAndTotalsMatchAModelUnderAnyBudget(t *testing.T) {
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		texts, cents := [2]string{}, [2]int{}
		balance := map[string]map[string]int{} // by key and row
		for side := range texts {
			lines := []string{"Key,Note,Cost"}
			for range 1 + random.IntN(3000) {
				key, cost := fmt.Sprint("k", random.IntN(400)), random.IntN(4)
				line := fmt.Sprintf("%s,%s,0.0%d", key, []string{"", `"a,b"`}[random.IntN(2)], cost)
				if balance[key] == nil {
					balance[key] = map[string]int{}
				}
				lines, cents[side] = append(lines, line), cents[side]+cost
				balance[key][line] += 2*side - 1
			}
			texts[side] = strings.Join(lines, "\n") + "\n"
		}
		o, want := diff.Options{Keys: []string{"Key"}[:seed%2]}, diff.Report{}
		for _, rows := range balance {
			var added, removed int64
			for _, count := range rows {
				added, removed = added+int64(max(count, 0)), removed+int64(max(-count, 0))
			}
			changed := min(added, removed) * int64(len(o.Keys))
			want.Added, want.Removed, want.Changed = want.Added+added-changed, want.Removed+removed-changed, want.Changed+changed
		}
		got := compare(t, engine.Limits{Memory: []int64{0, 1, 32 << 10}[seed%3]}, texts[0], texts[1], o)
		if got.Added != want.Added || got.Removed != want.Removed || got.Changed != want.Changed {
			t.Errorf("seed %d: got %+v, want %+v", seed, got, want)
		}
		for side, total := range []string{got.Totals[0].Before, got.Totals[0].After} {
			exact := fmt.Sprintf("%d.%02d", cents[side]/100, cents[side]%100)
			if !slices.Contains([]string{exact, strings.TrimSuffix(strings.TrimRight(exact, "0"), ".")}, total) {
				t.Errorf("seed %d: the total is %s, want %s", seed, total, exact)
			}
		}
	}
}
