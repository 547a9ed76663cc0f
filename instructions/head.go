package instructions

import (
	"sync/atomic"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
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

func (o *headOptions) Bind(c *spec.Context, in table.Stream) table.Stream {
	if o.Rows < 0 {
		c.Errorf(c.At(&o.Rows), "rows cannot be negative; give 0 or more")
	}
	// Stopping the input early would let the size of a batch decide whether a later bad row fails the run.
	var kept atomic.Int64
	keepFirst := table.InOrder(func(b *table.Batch) error {
		if room := o.Rows - kept.Load(); room < int64(b.Len) {
			*b = *b.Slice(0, int(room))
		}
		kept.Add(int64(b.Len))
		return nil
	})
	return in.Map(in.Header, func(b *table.Batch) error {
		if kept.Load() == o.Rows {
			b.Keep(nil)
			return nil
		}
		return keepFirst(b)
	})
}
