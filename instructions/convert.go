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
	// The header changes in place, since a bound formula goes back to it only for names.
	header, assignments := slices.Clone(in.Header), []assignment{}
	for _, field := range o.Fields {
		value := c.Value(header, field.Value)
		target, err := c.Scope.Columns.Find(header, field.Name)
		if err != nil {
			c.Errorf(field.At, "%v (addfield makes a new column)", err)
			continue
		}
		made := value.Field(header[target].Name)
		made.Native, made.Fixed = header[target].Native, ""
		header[target], assignments = made, append(assignments, assignment{target, field.Value, value})
	}
	return assign(in, header, assignments)
}
