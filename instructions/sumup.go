package instructions

import (
	"github.com/weft/weft/instructions/internal/summary"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var sumupSpec = spec.Spec{
	Name:    "sumup",
	Summary: "Adds running totals.",
	Details: "Each new cell is the exact total of its value over the rows so far, so `sort` first if they are not in " +
		"the order you want. An empty value leaves the total as it is, and the total is empty until the first " +
		"number. " + keysAsTyped,
	Leading: 1,
	Example: spec.Example{
		Script: `sumup({Spent} = {Spend}, by = "Campaign")`,
		Input:  "Campaign,Spend\nBrand,10.50\nVideo,4\nBrand,\nBrand,2.25\n",
		Want:   "Campaign,Spend,Spent\nBrand,10.50,10.5\nVideo,4,4\nBrand,,10.5\nBrand,2.25,12.75\n",
	},
	New: func() spec.Options { return &sumupOptions{} },
}

type sumupOptions struct {
	Fields []spec.Assignment `option:"fields,required" help:"The new columns, and the values to add up."`
	By     []spec.Column     `option:"by" help:"The columns of a key. Each key has a total of its own."`
}

func (o *sumupOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	header := in.Header
	var totals runningTotals
	for _, field := range o.Fields {
		totals = append(totals, c.Number(in.Header, field.Value))
		header = c.NewColumn(header, field.At, engine.Field{Name: field.Name, Type: engine.NumberType})
	}
	keys := c.DistinctColumns(in.Header, o.By)
	out := grouped(in, groupby.Step{
		Keys: keys, Header: header, GroupBytes: summary.TotalBytes * len(totals),
		Check: func(b *engine.Batch) error {
			_, err := totals.read(b)
			return err
		},
		Run: totals.run,
	}).Reading(keys...)
	for i, total := range totals {
		out.Making(len(in.Header)+i, total.Columns()...)
	}
	return out
}

// runningTotals is the values to add up.
type runningTotals []*expression.Program

func (t runningTotals) read(b *engine.Batch) ([][]scalar.Number, error) {
	numbers := make([][]scalar.Number, len(t))
	for i, value := range t {
		var err error
		if numbers[i], err = value.Numbers(b); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

func (t runningTotals) run(g *groupby.Groups) error {
	sums := make([]groupby.PerGroup[summary.Total], len(t))
	return g.Map(func(rows *groupby.Rows) error {
		numbers, err := t.read(rows.Batch)
		if err != nil {
			return err
		}
		for i := range sums {
			running := engine.Make[scalar.Number](rows.Arena, rows.Len)
			err := sums[i].Update(rows, func(totals []*summary.Total) error {
				for row, total := range totals {
					if err := total.Add(numbers[i][row]); err != nil {
						return rows.RowError(row, err)
					}
					running[row] = total.Sum
				}
				return nil
			})
			if err != nil {
				return err
			}
			rows.Add(rows.NumberColumn(running))
		}
		return nil
	})
}
