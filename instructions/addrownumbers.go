package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var addrownumbersSpec = spec.Spec{
	Name:    "addrownumbers",
	Summary: "Adds a column that numbers the rows from 1.",
	Leading: 1,
	Example: spec.Example{
		Script: `addrownumbers("Rank")`,
		Input:  "Campaign,Clicks\nBrand,25\nGeneric,20\n",
		Want:   "Campaign,Clicks,Rank\nBrand,25,1\nGeneric,20,2\n",
	},
	New: func() spec.Options { return &addrownumbersOptions{Column: "row"} },
}

type addrownumbersOptions struct {
	Column string `option:"column" help:"The name of the new column."`
}

func (o *addrownumbersOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	header := c.NewColumn(in.Header, c.At(&o.Column), engine.Field{Name: o.Column, Type: engine.NumberType})
	var counted int64
	return in.MapInOrder(header, func(b *engine.Batch) error {
		numbers := engine.Make[scalar.Number](b.Arena, b.Len)
		for row := range numbers {
			counted++
			numbers[row] = scalar.NewNumber(counted, 0)
		}
		b.Add(b.NumberColumn(numbers))
		return nil
	}).Reading()
}
