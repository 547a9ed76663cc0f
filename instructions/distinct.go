package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/plan"
)

// keysAsTyped is part of the details of every instruction that groups rows.
const keysAsTyped = "Keys are equal if they are the same text, and empty equals empty. So `Brand` and `brand` are two " +
	"keys, and so are `7` and `007`, or two spellings of one date: to make them one, first rewrite the column with " +
	"`lower`, `convertnumbers` or `convertdates`."

var distinctSpec = spec.Spec{
	Name:    "distinct",
	Summary: "Keeps one row per key.",
	Details: "The rows that stay keep their order. " + keysAsTyped,
	Leading: 2,
	Example: spec.Example{
		Script: `distinct("Campaign", keep = "last")`,
		Input:  "Campaign,Budget\nBrand,100\nVideo,50\nBrand,120\n",
		Want:   "Campaign,Budget\nVideo,50\nBrand,120\n",
	},
	New: func() spec.Options { return &distinctOptions{Keep: "first"} },
}

type distinctOptions struct {
	Keys []spec.Column `option:"keys" help:"The columns that make the key. By default it is the whole row."`
	Keep string        `option:"keep" choices:"first|last" help:"Which row of a key stays."`
}

func (o *distinctOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	step := groupby.Step{Keys: columnsOrAll(c, in.Header, o.Keys), Header: in.Header, Run: keepFirstRows}
	holds := plan.Groups
	if o.Keep == "last" {
		step.Run, step.GroupBytes, holds = keepLastRows, 8, plan.AllRows
	}
	return grouped(in, step).ByGroup(step.Keys...).Holding(holds)
}

func keepFirstRows(g *groupby.Groups) error {
	return g.Map(func(rows *groupby.Rows) error {
		rows.KeepIf(rows.IsFirst)
		return nil
	})
}

func keepLastRows(g *groupby.Groups) error {
	var last groupby.PerGroup[uint64]
	return g.Twice(func(rows *groupby.Rows) error {
		return last.Update(rows, func(positions []*uint64) error {
			for row, position := range positions {
				*position = rows.Positions[row]
			}
			return nil
		})
	}, func(rows *groupby.Rows) error {
		rows.KeepIf(func(row int) bool { return last.At(int(rows.Groups[row])) == rows.Positions[row] })
		return nil
	})
}
