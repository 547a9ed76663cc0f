package instructions_test

import (
	"cmp"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

// The instructions that hold rows are compared with plain code on slices, maps and big.Rat.

type grid = [][]string

var groupsHeader = engine.NewHeader("Key", "Label", "N")

const keyColumn, labelColumn, numberColumn = 0, 1, 2

func drawGrid(t *rapid.T) grid {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	keys := rapid.SampledFrom([]int{1, 4, 150}).Draw(t, "keys")
	rows := make(grid, rapid.SampledFrom([]int{0, 1, 9, 300, 300}).Draw(t, "rows"))
	for i := range rows {
		rows[i] = []string{
			strings.Repeat("é,", r.IntN(2)) + strings.Repeat("k", r.IntN(keys)),
			[]string{"", "a", "B", `say "b"`, "line\nbreak"}[r.IntN(5)],
			[]string{
				"", strconv.Itoa(r.IntN(4)), fmt.Sprintf("%d.%02d", r.IntN(9)-4, r.IntN(100)), "2.0",
				"9000000000000000000", fmt.Sprintf("-%d000000000000000000000.5", r.IntN(3)+1),
			}[r.IntN(3+3*(i%2))],
		}
	}
	return rows
}

// history is a catalog of earlier extracts.
type history struct {
	extracts.Catalog
	rows []grid
}

func (h history) Earlier() (chosen []extracts.Chosen, _ error) {
	for _, rows := range h.rows {
		chosen = append(chosen, extracts.Chosen{Rows: table.FromRows("earlier", groupsHeader, rows)})
	}
	return chosen, nil
}

// checkOracle runs a script under random limits. The oracle also gets the rows of the earlier extracts.
func checkOracle(t *testing.T, script string, oracle func(rows, earlier grid) grid) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		rows, earlier := drawGrid(t), history{}
		if strings.HasPrefix(script, "delta") {
			earlier.rows = rapid.SliceOfN(rapid.Custom(drawGrid), 0, 2).Draw(t, "earlier")
		}
		run := engine.NewRun(t.Context(), engine.Limits{
			Memory:     rapid.SampledFrom([]int64{1 << 30, 1 << 30, 1, 30_000}).Draw(t, "memory"),
			BatchBytes: rapid.SampledFrom([]int{700, 5000, 100_000}).Draw(t, "batch"),
			Workers:    rapid.IntRange(1, 4).Draw(t, "workers"),
			SpillDir:   dir,
		})
		defer run.Close()
		var got grid
		_, err := dsl.Parse("script.weft", script).Run((*table.Run)(run), table.FromRows("input.csv", groupsHeader, rows),
			dsl.Env{Catalog: earlier}, func(s table.Stream) (err error) {
				got, err = engine.Collect(run, handle.Rows(s))
				return err
			})
		if want := oracle(rows, slices.Concat(earlier.rows...)); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("error %v\ngot  %q\nwant %q", err, got, want)
		}
	})
}

func rat(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func compareNumbers(a, b string) int { return rat(a).Cmp(rat(b)) }

// mean returns the sum of numbers divided by n, or "" if there are none.
func mean(numbers []string, n int) string {
	if len(numbers) == 0 {
		return ""
	}
	sum := new(big.Rat)
	for _, number := range numbers {
		sum.Add(sum, rat(number))
	}
	text := sum.Quo(sum, big.NewRat(int64(n), 1)).FloatString(12)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// filled returns the cells of a column that are not empty.
func filled(rows grid, column int) (cells []string) {
	for _, row := range rows {
		if row[column] != "" {
			cells = append(cells, row[column])
		}
	}
	return cells
}

func where(rows grid, keep func(i int, row []string) bool) (kept grid) {
	for i, row := range rows {
		if keep(i, row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// alike returns the rows that agree with one in a column.
func alike(rows grid, one []string, column int) grid {
	return where(rows, func(_ int, row []string) bool { return row[column] == one[column] })
}

func firstRows(rows grid, column int) grid {
	return where(rows, func(i int, row []string) bool { return alike(rows[:i], row, column) == nil })
}

func holds(rows grid, one []string) bool {
	return slices.ContainsFunc(rows, func(row []string) bool { return slices.Equal(row, one) })
}

func emptyLast(a, b string, compare func(a, b string) int) int {
	if a == "" || b == "" {
		return cmp.Compare(b, a)
	}
	return compare(a, b)
}

func sortOracle(rows, _ grid) grid {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b []string) int {
		return cmp.Or(
			emptyLast(a[keyColumn], b[keyColumn], strings.Compare),
			emptyLast(a[numberColumn], b[numberColumn], func(a, b string) int { return compareNumbers(b, a) }))
	})
}

const allAggregates = `{Rows} = count(), {Count} = count({N}), {Sum} = sum({N}), {Avg} = avg({N}),
	{Kinds} = count_distinct({Label}), {List} = list({Label}, "|"),
	{Median} = median({N}), {Min} = min({N}), {Max} = max({N}), {First} = first({N}), {Last} = last({N}))`

func aggregatesOf(rows grid) []string {
	numbers, labels := filled(rows, numberColumn), filled(rows, labelColumn)
	n, kinds := len(numbers), len(slices.Compact(slices.Sorted(slices.Values(labels))))
	cells := []string{
		strconv.Itoa(len(rows)), strconv.Itoa(n), mean(numbers, 1), mean(numbers, n), strconv.Itoa(kinds),
		strings.Join(labels, "|"),
	}
	if n == 0 {
		return append(cells, "", "", "", "", "")
	}
	sorted := slices.SortedFunc(slices.Values(numbers), compareNumbers)
	return append(cells, mean([]string{sorted[(n-1)/2], sorted[n/2]}, 2),
		slices.MinFunc(numbers, compareNumbers), slices.MaxFunc(numbers, compareNumbers), numbers[0], numbers[n-1])
}

func aggregateOracle(rows, _ grid) (want grid) {
	for _, first := range firstRows(rows, keyColumn) {
		want = append(want, append([]string{first[keyColumn]}, aggregatesOf(alike(rows, first, keyColumn))...))
	}
	return want
}

func pivotOracle(rows, _ grid) (want grid) {
	labels := firstRows(rows, labelColumn)
	for _, first := range firstRows(rows, keyColumn) {
		cells, group := []string{first[keyColumn]}, alike(rows, first, keyColumn)
		for _, label := range labels {
			cells = append(cells, mean(filled(alike(group, label, labelColumn), numberColumn), 1))
		}
		want = append(want, cells)
	}
	return want
}

func sumupOracle(rows, _ grid) (want grid) {
	totals := map[string]string{}
	for _, row := range rows {
		key := row[keyColumn]
		totals[key] = mean(filled(grid{{totals[key]}, {row[numberColumn]}}, 0), 1)
		want = append(want, append(slices.Clone(row), totals[key]))
	}
	return want
}

func conflictsOracle(rows, _ grid) grid {
	return where(rows, func(_ int, row []string) bool {
		differs := func(other []string) bool { return !slices.Equal(row, other) }
		return slices.ContainsFunc(alike(rows, row, keyColumn), differs)
	})
}

func deltaFieldOracle(rows, earlier grid) grid {
	return where(rows, func(_ int, row []string) bool {
		return !slices.ContainsFunc(filled(alike(earlier, row, keyColumn), numberColumn), func(old string) bool {
			return row[numberColumn] == "" || compareNumbers(old, row[numberColumn]) >= 0
		})
	})
}

func TestHoldingInstructionsAgreeWithPlainCode(t *testing.T) {
	type oracleCase struct {
		script string
		oracle func(rows, earlier grid) grid
	}
	firstOfKey := func(rows, _ grid) grid { return firstRows(rows, keyColumn) }
	for name, c := range map[string]oracleCase{
		"sort":           {`sort(["Key", "N"], reverse = [false, true])`, sortOracle},
		"aggregate":      {`aggregate(by = "Key", ` + allAggregates, aggregateOracle},
		"aggregate all":  {`aggregate(` + allAggregates, func(rows, _ grid) grid { return grid{aggregatesOf(rows)} }},
		"pivot":          {`pivot("Key", "Label", sum({N}))`, pivotOracle},
		"sumup":          {`sumup({Total} = {N}, by = "Key")`, sumupOracle},
		"conflicts":      {`conflicts("Key")`, conflictsOracle},
		"expect unique":  {`expect(unique = "Key", action = "drop")`, firstOfKey},
		"distinct first": {`distinct("Key")`, firstOfKey},
		"distinct last": {`distinct(keep = "last")`, func(rows, _ grid) grid {
			return where(rows, func(i int, row []string) bool { return !holds(rows[i+1:], row) })
		}},
		"expect break": {`expect(unique = ["Key", "Label", "N"], action = "break")`, func(rows, _ grid) grid {
			broken := false
			return where(rows, func(i int, row []string) bool {
				broken = broken || holds(rows[:i], row)
				return !broken
			})
		}},
		"delta": {`delta()`, func(rows, earlier grid) grid {
			return where(rows, func(_ int, row []string) bool { return !holds(earlier, row) })
		}},
		"delta field": {`delta("Key", "N")`, deltaFieldOracle},
	} {
		t.Run(name, func(t *testing.T) { checkOracle(t, c.script, c.oracle) })
	}
}
