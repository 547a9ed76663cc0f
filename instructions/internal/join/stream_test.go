package join_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
)

func TestAnAggregateOfAStreamedRightSideIsThatOfTheNestedLoop(t *testing.T) {
	header := engine.NewHeader("k1", "k2", "start", "stop", "amount", "note")
	joined := engine.NewHeader(append(header.Names(), "r_k2", "r_start", "r_stop", "r_amount", "r_note", "side")...)
	columns := []string{"k1", "start", "amount", "note", "r_start", "r_stop", "r_amount", "r_note", "side"}
	calls := []string{
		"count()", "sum({amount})", "avg({r_amount})", "median({r_stop})", "count_distinct({r_note})", "list({r_start})",
		"first({r_note})", "last({r_note})", "last({note})", "min({r_start} * 0)", "max({k1})", "min({k1})",
	}
	rapid.Check(t, func(t *rapid.T) {
		s := drawScenario(t, rapid.SampledFrom([]string{"inner", "left"}).Draw(t, "how"))
		s.prorata, s.distinct = "", false
		by := rapid.SliceOfNDistinct(rapid.SampledFrom(columns), 0, 2, rapid.ID).Draw(t, "by")
		after := rapid.SampledFrom([]string{"", `select({r_start} != 3)`, `convert({r_stop} = {start})`, `splitdown("r_note", ",")`}).Draw(t, "between")
		after += fmt.Sprintf("\naggregate(by = %s", strings.ReplaceAll(fmt.Sprintf("%q", by), " ", ","))
		for i, call := range rapid.SliceOfN(rapid.SampledFrom(calls), 1, 3).Draw(t, "calls") {
			after += fmt.Sprintf(", {x%d} = %s", i, call)
		}
		after += ")"
		run := func(limits engine.Limits, script string) (outcome, error) {
			left := engine.FromRows("left", header, s.left)
			left.Repeatable = len(s.right)%2 == 0
			return execute(limits, script, left, streams{"r": engine.FromRows("r", header, s.right)})
		}
		rows, nearMiss := s.want()
		plain, plainErr := run(allLimits[0], s.script("partition"))
		want, wantErr := execute(allLimits[0], after, engine.FromRows("joined", slices.Delete(slices.Clone(joined), 6, 5+s.keys), rows), nil)
		for _, limits := range append(allLimits, engine.Limits{Workers: 3, BatchBytes: 200, Memory: 9000}) {
			got, err := run(limits, s.script("partition")+"\n"+after)
			if nearMiss && err != nil && plainErr != nil {
				continue
			}
			if nearMiss || err != nil || wantErr != nil || !slices.EqualFunc(got.rows, want.rows, slices.Equal) {
				t.Fatalf("%s\n%s with %+v: errors %v, %v\ngot  %q\nwant %q", s.script("partition"), after, limits, err, wantErr, got.rows, want.rows)
			}
			if got.report.Spilled = false; limits.Memory > 0 || limits.Workers > 1 {
				got.report.Left.Samples, got.report.Right.Samples = plain.report.Left.Samples, plain.report.Right.Samples
			}
			if !reflect.DeepEqual(got.report, plain.report) {
				t.Fatalf("with %+v the report is\n%+v, want\n%+v", limits, got.report, plain.report)
			}
		}
	})
}

// manyPerKey returns a left side of 20 keys, and a right side whose rows take turns in them, last key first.
func manyPerKey(value func(row int) string) (left engine.Rows, right streams) {
	var lefts, rights [][]string
	for row := range 20 {
		lefts = append(lefts, []string{fmt.Sprint("k", row)})
	}
	for row := range 8000 {
		rights = append(rights, []string{fmt.Sprint("k", 19-row%20), value(row)})
	}
	return engine.FromRows("left", engine.NewHeader("k"), lefts), streams{"r": engine.FromRows("r", engine.NewHeader("k", "v"), rights)}
}

func TestOnlyAnAggregateThatNeedsNoOrderSparesTheRightSide(t *testing.T) {
	const sum = "\n" + `aggregate(by = "k", {n} = sum({v}), {z} = last({v}))`
	left, right := manyPerKey(func(row int) string { return fmt.Sprint(row) })
	for after, streamed := range map[string]bool{
		sum:                                      true,
		`addfield({w} = {v})` + sum:              true,
		`splitdown("v", ",")` + sum:              false,
		`expect({v} > 9, action = "warn")` + sum: false,
		`aggregate({n} = list({v}))`:             false,
		`cut(["v"], into = "other")` + sum:       false,
		"":                                       false,
	} {
		script := `join("inner", "r", "k", strategy = "partition")` + "\n" + after
		got, err := execute(engine.Limits{Memory: 200 << 10, BatchBytes: 2000}, script, left, right)
		if err != nil || got.report.Spilled == streamed {
			t.Errorf("%s: error %v, spilled %t", script, err, got.report.Spilled)
		}
	}
}

func TestAStreamedRightSideGivesTheErrorThatIsFirstInTheResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bad := rapid.SliceOfN(rapid.IntRange(0, 7999), 1, 4).Draw(t, "bad")
		left, right := manyPerKey(func(row int) string {
			return map[bool]string{true: "x", false: ""}[slices.Contains(bad, row)] + fmt.Sprint(row)
		})
		after := rapid.SampledFrom([]string{`aggregate({n} = sum({v}))`, `aggregate(by = "v", {n} = first({v}) * 2)`}).Draw(t, "after")
		limits := engine.Limits{Workers: 3, BatchBytes: 5000}
		_, want := execute(limits, `join("inner", "r", "k", strategy = "prefetch")`+"\n"+after, left, right)
		_, got := execute(limits, `join("inner", "r", "k", strategy = "partition")`+"\n"+after, left, right)
		if want == nil || fmt.Sprint(got) != want.Error() {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
