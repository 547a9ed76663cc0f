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

// The early groups are added up on each core, and again in the totals that take over once there are many.
func TestTotalsOfManyGroups(t *testing.T) {
	const groups = 60_000
	var rows, want, got grid
	for _, n := range []string{"1", "0.25", ""} {
		for key := range groups {
			rows = append(rows, []string{strconv.Itoa(key), "", n})
		}
	}
	for key := range groups {
		want = append(want, []string{strconv.Itoa(key), "1.25", "0.625", "3"})
	}
	run := engine.NewRun(t.Context(), engine.Limits{Workers: 3})
	defer run.Close()
	script := dsl.Parse("script.weft", `aggregate("Key", {Sum} = sum({N}), {Avg} = avg({N}), {Rows} = count())`)
	_, err := script.Run((*table.Run)(run), table.FromRows("in", groupsHeader, rows), dsl.Env{}, func(s table.Stream) (err error) {
		got, err = engine.Collect(run, handle.Rows(s))
		return err
	})
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("error %v, and %d rows that begin %q", err, len(got), got[:min(len(got), 3)])
	}
}
