package orderby_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
	"github.com/weft/weft/internal/engine/orderby"
)

func TestSortAgreesWithAStableSort(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		run, rows := enginetest.DrawRun(t, dir), enginetest.DrawKeyedRows(t)
		want := slices.Clone(rows)
		slices.SortStableFunc(want, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
		in := engine.FromRows("in", engine.NewHeader("key", "row"), rows)
		enginetest.WantRows(t, run, orderby.Sort(in, func(b *engine.Batch) ([]string, error) { return b.Texts(0), nil }), want)
		enginetest.WantBudgetBack(t, run)
	})
}
