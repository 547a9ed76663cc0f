package instructions_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

func TestExpectReportsTheSameUnderAnyLimits(t *testing.T) {
	var rows [][]string
	for i := range 2000 {
		rows = append(rows, []string{strconv.Itoa(i % 1998)})
	}
	for script, want := range map[string][]string{
		`expect({N} >= 0)`: {"passed: {N} >= 0"},
		`expect({N} < 1997, "too high", action = "warn")`: {
			"warning: failed in 1 of 2,000 rows: too high: expected {N} < 1997", `  in:1999: {N} is "1997"`,
		},
		`expect({N} < 9, action = "break")`: {
			"failed in 1 of 10 rows, 1,991 dropped: expected {N} < 9", `  in:11: {N} is "9"`,
		},
		`expect({N} < 9)`: {"failed in 1 of 10 rows: expected {N} < 9", `  in:11: {N} is "9"`},
		`expect(unique = "N", action = "drop")`: {
			`failed in 2 of 2,000 rows, 2 dropped: expected unique "N"`,
			`  in:2000: {N} is "0", as in in:2`, `  in:2001: {N} is "1", as in in:3`,
		},
	} {
		for _, limits := range []engine.Limits{{}, {BatchBytes: 700, Workers: 3, Memory: 1}} {
			run := engine.NewRun(t.Context(), limits)
			result, err := dsl.Parse("script.weft", script).Run((*table.Run)(run), table.FromRows("in", engine.NewHeader("N"), rows),
				dsl.Env{}, func(s table.Stream) error { return handle.Rows(s).Each(run, func(*engine.Batch) error { return nil }) })
			if got := result.Steps[0].Lines(); !slices.Equal(got, want) {
				t.Errorf("%s under %+v: got %q and error %v, want %q", script, limits, got, err, want)
			}
			run.Close()
		}
	}
}
