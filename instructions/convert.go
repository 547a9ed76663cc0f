package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/plan"
)

var convertSpec = spec.Spec{
	Name:    "convert",
	Summary: "Rewrites columns in place.",
	Details: "Columns are rewritten in order, so each value sees the ones before it already changed.",
	Example: spec.Example{
		Script: `convert({Country} = upper({Country}), {Spend} = {Spend} * 1.19)`,
		Input:  "Country,Spend\nat,10.00\nde,200\n",
		Want:   "Country,Spend\nAT,11.9\nDE,238\n",
	},
	New: func() spec.Options { return &convertOptions{} },
}

type convertOptions struct {
	Fields []spec.Assignment `option:"fields,required" help:"The columns and their new values."`
}

func (o *convertOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	for _, field := range o.Fields {
		value := c.Value(in.Header, field.Value)
		target, err := in.Header.Find(field.Name)
		if err != nil {
			c.Errorf(field.At, "%v (addfield makes a new column)", err)
			continue
		}
		header, made := in.Header, value.Field(in.Header[target].Name)
		if made.Native, made.Fixed = header[target].Native, ""; made != header[target] {
			header = slices.Clone(header)
			header[target] = made
		}
		in = assign(in, header, target, field.Value, value)
	}
	return in
}
