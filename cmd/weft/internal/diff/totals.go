package diff

import (
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/totals"
	"github.com/weft/weft/internal/engine"
)

// Total is the exact sum of a number column. A side that lacks the column, or has other cells in it, is empty.
type Total struct {
	Column string `json:"column"`
	Before string `json:"before"`
	After  string `json:"after"`
	Change string `json:"change"`
}

// compareTotals returns the totals of the columns that are numbers on either side, but for the keys.
func compareTotals(headers [2]engine.Header, sums [2]*totals.Sums, keys []string) (all []Total) {
	seen := map[string]bool{}
	for _, name := range slices.Concat(headers[0].Names(), headers[1].Names()) {
		if seen[name] || slices.ContainsFunc(keys, func(key string) bool { return engine.FoldName(key) == engine.FoldName(name) }) {
			continue
		}
		seen[name] = true
		var sides [2]totals.Total
		isNumber := false
		for side, header := range headers {
			if c := header.Exact(name); c >= 0 {
				sides[side] = sums[side].Of(c)
				isNumber = isNumber || sides[side].Type.IsNumber() && sides[side].Err == nil
			}
		}
		if isNumber {
			before, after := sides[0].Sum, sides[1].Sum
			change, _ := after.Sub(before) // empty if it has too many digits
			all = append(all, Total{name, before.String(), after.String(), change.String()})
		}
	}
	return all
}

// Signed marks a change that is above zero, and is empty for none.
func Signed(change string) string {
	switch {
	case strings.Trim(change, "0.") == "":
		return ""
	case change[0] == '-':
		return change
	}
	return "+" + change
}
