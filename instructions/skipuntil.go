package instructions

import (
	"slices"
	"sync/atomic"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/expression"
	"github.com/weft/weft/instructions/spec"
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

func (o *skipuntilOptions) Bind(c *spec.Context, in table.Stream) table.Stream {
	where := c.Condition(in.Header, o.Where)
	var found atomic.Bool
	turn := new(table.Turn)
	return in.Map(in.Header, func(b *table.Batch) error {
		if found.Load() {
			return nil
		}
		first, err := firstMatch(where, b)
		return turn.Do(b, func() error {
			if found.Load() {
				return nil
			}
			found.Store(err == nil && first < b.Len)
			*b = *b.Slice(first, b.Len)
			return err
		})
	})
}

// firstMatch returns the first row for which the condition holds, or b.Len. An error in a later row does not count.
func firstMatch(where *expression.Program, b *table.Batch) (int, error) {
	holds, err := where.Holds(b)
	if err == nil {
		if first := slices.Index(holds, true); first >= 0 {
			return first, nil
		}
		return b.Len, nil
	}
	if b.Len == 1 {
		return 0, err
	}
	half := b.Len / 2
	if first, err := firstMatch(where, b.Slice(0, half)); err != nil || first < half {
		return first, err
	}
	first, err := firstMatch(where, b.Slice(half, b.Len))
	return half + first, err
}
