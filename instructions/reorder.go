package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/plan"
)

var reorderSpec = spec.Spec{
	Name:    "reorder",
	Summary: "Moves these columns to the front.",
	Details: "The others follow in the order that they had.",
	Leading: 1,
	Example: spec.Example{
		Script: `reorder(["Date", "Clicks"])`,
		Input:  "Campaign,Clicks,Date\nBrand,25,2026-01-05\n",
		Want:   "Date,Clicks,Campaign\n2026-01-05,25,Brand\n",
	},
	New: func() spec.Options { return &reorderOptions{} },
}

type reorderOptions struct {
	Columns []spec.Column `option:"columns,required" help:"The columns to put first, in this order."`
}

func (o *reorderOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	front := c.DistinctColumns(in.Header, o.Columns)
	return in.Pick(slices.Concat(front, columnsExcept(in.Header, front)))
}
