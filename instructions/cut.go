package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/plan"
)

var cutSpec = spec.Spec{
	Name:    "cut",
	Summary: "Keeps these columns, in this order.",
	Leading: 1,
	Example: spec.Example{
		Script: `cut(["Clicks", "Campaign"])`,
		Input:  "Campaign,Device,Clicks\nBrand,phone,25\n",
		Want:   "Clicks,Campaign\n25,Brand\n",
	},
	New: func() spec.Options { return &cutOptions{} },
}

type cutOptions struct {
	Columns []spec.Column `option:"columns,required" help:"The columns to keep."`
}

func (o *cutOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	kept := c.DistinctColumns(in.Header, o.Columns)
	if c.Failed() {
		return in // It has every column that was meant, so later statements are still checked.
	}
	return in.Pick(kept)
}
