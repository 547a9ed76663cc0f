package join_test

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

var (
	kinds      = []string{"left", "right", "inner", "outer", "semi", "anti", "interval", "leftinterval"}
	strategies = []string{"auto", "prefetch", "partition", "row_by_row"}
	allLimits  = []engine.Limits{
		{Workers: 1},
		{Workers: 4, BatchBytes: 300},
		{Workers: 1, BatchBytes: 700, Memory: 1},
		{Workers: 3, BatchBytes: 400, Memory: 3000},
	}
)

func TestEveryWayToJoinAgreesWithANestedLoop(t *testing.T) {
	header := engine.NewHeader("k1", "k2", "start", "stop", "amount", "note")
	for _, how := range kinds {
		t.Run(how, rapid.MakeCheck(func(t *rapid.T) {
			s := drawScenario(t, how)
			if rapid.Bool().Draw(t, "sorted") {
				slices.SortStableFunc(s.right, func(a, b []string) int {
					keyA, _ := scalar.AppendRangeKey(nil, a[0])
					keyB, _ := scalar.AppendRangeKey(nil, b[0])
					return bytes.Compare(keyA, keyB)
				})
			}
			want, nearMiss := s.want()
			for i, strategy := range strategies {
				// Each case has every strategy and every set of limits; the cases together have every pair.
				limits := allLimits[(i+len(s.left))%len(allLimits)]
				left := engine.FromRows("left", header, s.left)
				left.Repeatable = len(s.right)%2 == 0
				got, err := execute(limits, s.script(strategy), left, streams{"r": inBlocks(header, s.right, 4)})
				switch {
				case nearMiss && (err == nil || !strings.Contains(err.Error(), `match = "loose"`)):
					t.Fatalf("%s with %+v: got error %v, want a near miss", s.script(strategy), limits, err)
				case nearMiss:
				case err != nil || !slices.EqualFunc(got.rows, want, slices.Equal):
					t.Fatalf("%s with %+v: error %v\ngot  %q\nwant %q", s.script(strategy), limits, err, got.rows, want)
				case got.report.RowsOut != int64(len(want)) || got.report.Right.Rows != int64(len(s.right)) ||
					got.report.Left.Rows != int64(len(s.left)) || got.report.Right.Matched != s.matchedRights():
					t.Fatalf("%s with %+v: the report is %+v", s.script(strategy), limits, got.report)
				}
			}
		}))
	}
}

// The other tests' tables are too small for an index to be built by several cores, or in several rounds.
func TestALargeRightSideKeepsEachKeysRowsInOrder(t *testing.T) {
	const keys, rows = 40_000, 150_000
	random, key := rand.New(rand.NewPCG(1, 1)), 0
	var left, right [][]string
	partners := make([][]string, keys)
	for row := range rows {
		if random.IntN(3) > 0 { // or else it is its neighbour's
			key = random.IntN(keys)
		}
		right = append(right, []string{fmt.Sprint(key), fmt.Sprint(row)})
		partners[key] = append(partners[key], fmt.Sprint(row))
	}
	for key := range keys {
		left = append(left, []string{fmt.Sprint(key)})
	}
	for distinct, most := range map[bool]int{false: rows, true: 1} {
		var want [][]string
		for key, own := range partners {
			for _, row := range own[:min(len(own), most)] {
				want = append(want, []string{fmt.Sprint(key), row})
			}
		}
		script := fmt.Sprintf(`join(how = "inner", streams = "r", keys = "k", distinct_join = %t)`, distinct)
		got, err := execute(engine.Limits{Workers: 5}, script, engine.FromRows("left", engine.NewHeader("k"), left),
			streams{"r": engine.FromRows("r", engine.NewHeader("k", "row"), right)})
		if err != nil || !slices.EqualFunc(got.rows, want, slices.Equal) || got.report.Right.Matched != int64(len(want)) {
			t.Errorf("%s: error %v; %d rows and %d matched, want %d", script, err, len(got.rows), got.report.Right.Matched, len(want))
		}
	}
}

func TestDroppingUnreadColumnsChangesNoOtherCell(t *testing.T) {
	header := engine.NewHeader("k1", "k2", "start", "stop", "amount", "note")
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t, rapid.SampledFrom(kinds).Draw(t, "how"))
		script := s.script("auto") + rapid.SampledFrom([]string{"",
			"\n" + `select({note} != None)`, "\n" + `addfield({length} = len({note}))`,
			"\n" + `join(how = "left", streams = "r", keys = "note", columns = "amount", distinct_join = true)`,
		}).Draw(t, "between")
		limits := rapid.SampledFrom(allLimits).Draw(t, "limits")
		run := func(script string) (outcome, error) {
			return execute(limits, script, engine.FromRows("left", header, s.left), streams{"r": engine.FromRows("r", header, s.right)})
		}
		all, err := run(script)
		if err != nil {
			return
		}
		kept := rapid.SliceOfNDistinct(rapid.IntRange(0, len(all.header)-1), 1, 3, rapid.ID).Draw(t, "kept")
		pick := func(row []string) (cells []string) {
			for _, column := range kept {
				cells = append(cells, row[column])
			}
			return cells
		}
		got, err := run(script + "\n" + `cut(["` + strings.Join(pick(all.header), `", "`) + `"])`)
		if err != nil || !slices.EqualFunc(got.rows, all.rows, func(got, all []string) bool { return slices.Equal(got, pick(all)) }) {
			t.Fatalf("%s: error %v\ngot %q\nof  %q", script, err, got.rows, all.rows)
		}
	})
}

func TestProrataKeepsEveryTotal(t *testing.T) {
	amount := rapid.StringMatching(`-?[1-9][0-9]{3,24}(\.[0-9]{1,6})?|0\.[0-9]{1,9}|`)
	row := rapid.Custom(func(t *rapid.T) []string {
		return []string{fmt.Sprint(rapid.IntRange(1, 4).Draw(t, "key")), amount.Draw(t, "amount"),
			strings.TrimPrefix(amount.Draw(t, "weight"), "-")}
	})
	total := func(t *rapid.T, rows [][]string, column int) string {
		sum := new(big.Rat)
		for _, row := range rows {
			if n, ok := new(big.Rat).SetString(row[column]); ok {
				sum.Add(sum, n)
			} else if row[column] != "" {
				t.Fatalf("%q is no number", row[column])
			}
		}
		return sum.String()
	}
	rapid.Check(t, func(t *rapid.T) {
		left, right := rapid.SliceOf(row).Draw(t, "left"), rapid.SliceOf(row).Draw(t, "right")
		script := `join(how = "outer", streams = "r", keys = "k", prorata = ["a", "b"]` +
			rapid.SampledFrom([]string{")", `, prorata_by = "w")`}).Draw(t, "weights")
		got, err := execute(rapid.SampledFrom(allLimits).Draw(t, "limits"), script,
			engine.FromRows("left", engine.NewHeader("k", "a", "w"), left),
			streams{"r": engine.FromRows("r", engine.NewHeader("k", "b", "w"), right)})
		if err != nil || total(t, got.rows, 1) != total(t, left, 1) || total(t, got.rows, 3) != total(t, right, 1) {
			t.Fatalf("error %v, rows %q", err, got.rows)
		}
	})
}

func TestAChainOfJoinsIsTheSameUnderAnyBudget(t *testing.T) {
	header := engine.NewHeader("k1", "k2", "start", "stop", "amount", "note")
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t, rapid.SampledFrom(kinds).Draw(t, "how"))
		s.match, s.prorata = "loose", ""
		want, _ := s.want()
		// The chain's other joins leave each row once, and add a cell that can be told from it.
		const lookup = `join("left", "amounts", "amount", match = "exact", columns = "twice", prefix = "j%d")` + "\n"
		var amounts [][]string
		for cents := range int64(2001) {
			amounts = append(amounts, []string{money(cents), money(2 * cents)})
		}
		script, joins := s.script("prefetch")+"\n", rapid.IntRange(1, 6).Draw(t, "joins")
		for i := range joins {
			script += fmt.Sprintf(lookup, i)
			for row, cells := range want {
				twice := ""
				if cells[amountCell] != "" {
					twice = money(2 * cents(cells[amountCell]))
				}
				want[row] = append(slices.Clip(cells), twice)
			}
		}
		limits := engine.Limits{Workers: 3, BatchBytes: 4000, Memory: rapid.Int64Range(100<<10, 700<<10).Draw(t, "memory")}
		got, err := execute(limits, script, engine.FromRows("left", header, s.left), streams{
			"r": engine.FromRows("r", header, s.right), "amounts": engine.FromRows("amounts", engine.NewHeader("amount", "twice"), amounts),
		})
		if err != nil || !slices.EqualFunc(got.rows, want, slices.Equal) {
			t.Fatalf("%s with %+v: error %v\ngot  %q\nwant %q", script, limits, err, got.rows, want)
		}
	})
}
