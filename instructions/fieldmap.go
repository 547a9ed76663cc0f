package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/plan"
)

var fieldmapSpec = spec.Spec{
	Name:    "fieldmap",
	Summary: "Builds the table from these columns alone.",
	Details: "Every value reads the input, so a new column can take the name of an old one that later values still use.",
	Example: spec.Example{
		Script: `fieldmap({Campaign} = {Campaign name}, {Spend} = {Cost micros} / 1000000, {Channel} = "Search")`,
		Input:  "Campaign name,Status,Cost micros\nBrand,active,12500000\n",
		Want:   "Campaign,Spend,Channel\nBrand,12.5,Search\n",
	},
	New: func() spec.Options { return &fieldmapOptions{} },
}

type fieldmapOptions struct {
	Fields []spec.Assignment `option:"fields,required" help:"The columns of the result and their values."`
}

func (o *fieldmapOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	var header engine.Header
	values := make([]*expression.Program, len(o.Fields))
	for i, field := range o.Fields {
		values[i] = c.Value(in.Header, field.Value)
		header = c.NewColumn(header, field.At, values[i].Field(field.Name))
	}
	out := in.Map(header, func(b *engine.Batch) (err error) {
		columns := engine.Make[engine.Column](b.Arena, len(values))
		for i, value := range values {
			if columns[i], err = value.Column(b); err != nil {
				return err
			}
		}
		b.Columns = columns
		return nil
	})
	for i, field := range o.Fields {
		trace(out, i, assignment{i, field.Value, values[i]}.isCopy(), values[i].Columns())
	}
	return out.RowByRow()
}
