package instructions_test

import (
	"encoding/csv"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
)

func TestSpreadKeepsEveryTotal(t *testing.T) {
	e := newEdgeRunner(t, "spread", "")
	day := func(n int) string {
		return time.Date(2028, time.February, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	rapid.Check(t, func(r *rapid.T) {
		amount := rapid.StringMatching(`-?[1-9][0-9]{0,22}(\.[0-9]{1,2}|\.[0-9]{4})?|0\.0[0-9]`)
		includeStop := rapid.IntRange(0, 1).Draw(r, "include_stop")
		var rows [][]string
		var starts, lengths []int
		for id := range rapid.IntRange(0, 12).Draw(r, "rows") {
			start, length := rapid.IntRange(1, 40).Draw(r, "start"), rapid.IntRange(1, 100).Draw(r, "days")
			rows = append(rows, []string{fmt.Sprint(id), day(start), day(start + length - includeStop), amount.Draw(r, "a"), amount.Draw(r, "b")})
			starts, lengths = append(starts, start), append(lengths, length)
		}
		script := fmt.Sprintf(`spread(["A", "B"], "From", "To", %t)`, includeStop == 1)
		limits := rapid.SampledFrom(append(tinyBatches, engine.Limits{})).Draw(r, "limits")
		out, err := e.run(script, engine.NewHeader("ID", "From", "To", "A", "B"), rows, limits)
		if err != nil {
			r.Fatal(err)
		}
		got, _ := csv.NewReader(strings.NewReader(out)).ReadAll()
		got = got[1:]
		for id, row := range rows {
			for column := 3; column <= 4; column++ {
				whole, total := rational(row[column]), new(big.Rat)
				even := new(big.Rat).Quo(whole, big.NewRat(int64(lengths[id]), 1))
				for i, share := range got[:lengths[id]] {
					total.Add(total, rational(share[column]))
					off := new(big.Rat).Sub(rational(share[column]), even)
					if share[0] != row[0] || share[5] != day(starts[id]+i) || off.Abs(off).Cmp(big.NewRat(1, 100)) >= 0 {
						r.Fatalf("day %d of %q is %q", i, row, share)
					}
				}
				if total.Cmp(whole) != 0 {
					r.Fatalf("the shares of %s add up to %s", row[column], total.FloatString(4))
				}
			}
			got = got[lengths[id]:]
		}
		if len(got) > 0 {
			r.Fatalf("rows are left over: %q", got)
		}
	})
}

func rational(text string) *big.Rat {
	n, _ := new(big.Rat).SetString(text)
	return n
}
