package instructions

import (
	"sync/atomic"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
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
	Rows int64 `option:"rows,required" help:"How many rows to keep. -2 keeps all but the last two."`
}

func (o *headOptions) Bind(_ *spec.Context, in *plan.Node) *plan.Node {
	if o.Rows < 0 {
		return in.Apply(in.Header, o.dropLast).Reading()
	}
	return in.MapInOrder(in.Header, keepFirst(o.Rows)).Reading()
}

// dropLast reads the rows twice: to count them, and to keep all but the last.
func (o *headOptions) dropLast(in engine.Rows) engine.Rows {
	return in.Pipe(in.Header, func(run *engine.Run, visit engine.Visit) error {
		rows, free := spill.Repeatable(in)
		defer free()
		var count atomic.Int64
		err := rows.Each(run, func(b *engine.Batch) error {
			count.Add(int64(b.Len))
			return nil
		})
		if err != nil {
			return err
		}
		return rows.MapInOrder(in.Header, keepFirst(max(count.Load()+o.Rows, 0))).Each(run, visit)
	})
}

// keepFirst never stops its input early, which would let the size of a batch decide whether a later bad row fails the run.
func keepFirst(room int64) func(*engine.Batch) error {
	return func(b *engine.Batch) error {
		kept := min(room, int64(b.Len))
		*b = *b.Slice(0, int(kept))
		room -= kept
		return nil
	}
}
