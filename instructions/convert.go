package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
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

func (o *convertOptions) Bind(c *spec.Context, in engine.Rows) engine.Rows {
	header := in.Header
	targets, values := make([]int, len(o.Fields)), make([]*expression.Program, len(o.Fields))
	for i, field := range o.Fields {
		values[i] = c.Value(header, field.Value)
		target, err := header.Find(field.Name)
		if err != nil {
			c.Errorf(field.At, "%v (addfield makes a new column)", err)
			continue
		}
		targets[i], header = target, withType(header, values[i].Type(), target)
	}
	return in.Map(header, func(b *engine.Batch) error {
		for i, value := range values {
			column, err := value.Column(b)
			if err != nil {
				return err
			}
			b.Columns[targets[i]] = column
		}
		return nil
	})
}
