package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/scalar"
)

func cellsWithNotation(mark scalar.DecimalMark, order scalar.DateOrder, unsettled error, cells ...string) *Batch {
	b := NewBatch(new(Arena), len(cells))
	b.Add(b.TextColumn(cells))
	notation := scalar.NewNotation(
		func() (scalar.DecimalMark, error) { return mark, unsettled },
		func() (scalar.DateOrder, error) { return order, unsettled })
	b.From(&Source{Name: "in.csv", Notations: []*scalar.Notation{notation}}, 2)
	return b
}

func TestNotationSettlesOnlyDoubtfulCells(t *testing.T) {
	unsettled := errors.New("set it")
	for _, c := range []struct {
		batch *Batch
		dates bool
		want  string
	}{
		{cellsWithNotation(scalar.Comma, 0, nil, "2.206", "0.125", "", "2,206"), false, "[2206 0.125  2.206]"},
		{cellsWithNotation(0, 0, unsettled, "12", "2.5"), false, "[12 2.5]"},
		{cellsWithNotation(0, 0, unsettled, "12", "2.206"), false, `in.csv:3: column "x": cannot read "2.206": set it`},
		{cellsWithNotation(0, 0, nil, "12", "many"), false, `in.csv:3: column "x": "many" is not a number`},
		{cellsWithNotation(0, scalar.DayFirst, nil, "01/05/2026", "25/05/2026"), true, "[2026-05-01 2026-05-25]"},
		{cellsWithNotation(0, 0, unsettled, "25/05/2026", "01/01/2026"), true, "[2026-05-25 2026-01-01]"},
		{cellsWithNotation(0, 0, nil, "01/05/2026"), true, "date_order"},
		{cellsWithNotation(0, scalar.DayFirst, nil, "25/05/2026", "05/26/2026"), true, `in.csv:3: column "x": "05/26/2026"`},
		{cellsWithNotation(0, 0, fmt.Errorf("%w; set it", scalar.ErrMixedOrder), "25/05/2026"), true, "both day-first and month-first"},
	} {
		got := fmt.Sprint(c.batch.Numbers(0, "x"))
		if c.dates {
			got = fmt.Sprint(c.batch.Dates(0, "x"))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q: got %s, want %s", c.batch.Texts(0), got, c.want)
		}
	}
}
