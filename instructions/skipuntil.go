package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var skipuntilSpec = spec.Spec{
	Name:    "skipuntil",
	Summary: "Drops the rows before the first one for which a condition holds.",
	Details: "That row and all after it stay, and the condition is not worked out for the later ones.",
	Leading: 1,
	Example: spec.Example{
		Script: `skipuntil({Clicks} > 0)`,
		Input:  "Date,Clicks\n2026-01-04,0\n2026-01-05,25\n2026-01-06,0\n",
		Want:   "Date,Clicks\n2026-01-05,25\n2026-01-06,0\n",
	},
	New: func() spec.Options { return &skipuntilOptions{} },
}

type skipuntilOptions struct {
	Where spec.Formula `option:"where,required" help:"The condition that marks the first row to keep."`
}

func (o *skipuntilOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	where := c.Condition(in.Header, o.Where)
	found := false
	return in.MapInOrder(in.Header, func(b *engine.Batch) error {
		if found {
			return nil
		}
		holds, err := where.Holds(b)
		first := slices.Index(holds, true)
		if first < 0 {
			b.Keep(nil)
			return err
		}
		// A cell that cannot be read does not matter if it comes after the match.
		found, *b = true, *b.Slice(first, b.Len)
		return nil
	}).Reading(where.Columns()...)
}
