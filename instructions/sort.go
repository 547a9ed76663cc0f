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
	order := bindOrder(c, in.Header, o.Keys, "keys", &o.Reverse)
	return in.Apply(in.Header, func(rows engine.Rows) engine.Rows { return orderby.Sort(rows, order.Keys) }).Reading(order.Columns...)
}

// bindOrder returns the order of the columns that an option lists.
func bindOrder(c *spec.Context, h engine.Header, columns []spec.Column, option string, reverse *[]bool) orderby.Order {
	order := orderby.Order{Header: h, Columns: c.DistinctColumns(h, columns), Zone: c.Scope.Zone}
	flags, n := len(*reverse), len(order.Columns)
	if flags > 1 && flags != n && !c.Failed() {
		c.Errorf(c.At(reverse), "reverse has %d flags, and %s has %d; give one flag, or one per key", flags, option, n)
	}
	for i := range n {
		order.Reverse = append(order.Reverse, flags > 0 && (*reverse)[i%flags])
	}
	return order
}
