package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var headSpec = spec.Spec{
	Name:    "head",
	Summary: "Keeps the first rows.",
	Details: "The steps before it still see every row, so their checks and counts cover the whole input.",
	Leading: 1,
	Example: spec.Example{
		Script: `head(2)`,
		Input:  "Campaign,Clicks\nBrand,25\nGeneric,20\nVideo,3\n",
		Want:   "Campaign,Clicks\nBrand,25\nGeneric,20\n",
	},
	New: func() spec.Options { return &headOptions{} },
}

type headOptions struct {
	Rows int64 `option:"rows,required" help:"How many rows to keep."`
}

func (o *headOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	if o.Rows < 0 {
		c.Errorf(c.At(&o.Rows), "rows cannot be negative; give 0 or more")
	}
	// Stopping the input early would let the size of a batch decide whether a later bad row fails the run.
	room := o.Rows
	return in.MapInOrder(in.Header, func(b *engine.Batch) error {
		kept := min(room, int64(b.Len))
		*b = *b.Slice(0, int(kept))
		room -= kept
		return nil
	}).Reading()
}
