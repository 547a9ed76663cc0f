package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/plan"
)

var cutoutSpec = spec.Spec{
	Name:    "cutout",
	Summary: "Drops these columns.",
	Leading: 1,
	Example: spec.Example{
		Script: `cutout("Device")`,
		Input:  "Campaign,Device,Clicks\nBrand,phone,25\n",
		Want:   "Campaign,Clicks\nBrand,25\n",
	},
	New: func() spec.Options { return &cutoutOptions{} },
}

type cutoutOptions struct {
	Columns []spec.Column `option:"columns,required" help:"The columns to drop."`
}

func (o *cutoutOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	kept := columnsExcept(in.Header, c.DistinctColumns(in.Header, o.Columns))
	if len(kept) == 0 {
		c.Errorf(c.At(&o.Columns), "this would drop every column; keep at least one")
		return nil
	}
	return in.Pick(kept)
}
