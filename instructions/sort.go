package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/plan"
)

var sortSpec = spec.Spec{
	Name:    "sort",
	Summary: "Puts the rows in order.",
	Details: "Numbers come first, by value; then dates, by time; then other text, by code point, so `Z` is before `a`. " +
		"Empty cells are last, also in reverse, and so are dashes, `n/a`, `null` and `NaN`. Rows with equal keys keep " +
		"their order. A column that the script made as text is sorted as text throughout. Eight digits count as a " +
		"number, so use `convertdates` on a column that mixes `20260105` with other spellings.",
	Leading: 2,
	Example: spec.Example{
		Script: `sort(["Country", "Clicks"], reverse = [false, true])`,
		Input:  "Country,Clicks\nUS,9\nDE,\nUS,10\nDE,4\n",
		Want:   "Country,Clicks\nDE,4\nDE,\nUS,10\nUS,9\n",
	},
	New: func() spec.Options { return &sortOptions{} },
}

type sortOptions struct {
	Keys    []spec.Column `option:"keys,required" help:"The columns to sort by. Later ones break ties."`
	Reverse []bool        `option:"reverse" help:"Highest first: one flag for all keys, or one per key."`
}

func (o *sortOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	keys := c.DistinctColumns(in.Header, o.Keys)
	reverse := reverseFlags(c, &o.Reverse, "keys", len(keys))
	keysOf := func(b *engine.Batch) ([]string, error) {
		by := engine.Make[orderby.Ordering](b.Arena, len(keys))
		for i, key := range keys {
			by[i] = orderby.Ordering{Column: b.Columns[key], Field: in.Header[key], Reverse: reverse[i]}
		}
		return orderby.Keys(b, c.Scope.Zone, by...)
	}
	return in.Apply(in.Header, func(rows engine.Rows) engine.Rows { return orderby.Sort(rows, keysOf) }).Reading(keys...)
}

// reverseFlags returns a flag for each of the n columns that another option lists.
func reverseFlags(c *spec.Context, given *[]bool, option string, n int) []bool {
	flags := make([]bool, n)
	if len(*given) > 1 && len(*given) != n && !c.Failed() {
		c.Errorf(c.At(given), "reverse has %d flags, and %s has %d; give one flag, or one per key", len(*given), option, n)
	}
	for i := 0; i < n && len(*given) > 0; i++ {
		flags[i] = (*given)[i%len(*given)]
	}
	return flags
}
