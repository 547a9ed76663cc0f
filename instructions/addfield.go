package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
)

var addfieldSpec = spec.Spec{
	Name:    "addfield",
	Summary: "Adds computed columns.",
	Details: "Each new column can use the ones before it. A name that exists is an error: use `convert` to rewrite it.",
	Example: spec.Example{
		Script: `addfield({CPC} = {Spend} / {Clicks}, {Costly} = {CPC} > 1)`,
		Input:  "Campaign,Spend,Clicks\nBrand,12.50,25\nGeneric,30.00,20\n",
		Want:   "Campaign,Spend,Clicks,CPC,Costly\nBrand,12.50,25,0.5,false\nGeneric,30.00,20,1.5,true\n",
	},
	New: func() spec.Options { return &addfieldOptions{} },
}

type addfieldOptions struct {
	Fields []spec.Assignment `option:"fields,required" help:"The new columns and their values."`
	Index  *int              `option:"index" help:"Where the new columns go: 0 is the front, and -1, the default, is the end."`
}

func (o *addfieldOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	header, assignments := in.Header, []assignment{}
	for _, field := range o.Fields {
		value := c.Value(header, field.Value)
		longer, isNew := c.WithColumn(header, value.Field(field.Name))
		if !isNew {
			c.Errorf(field.At, "column %s exists already; rewrite it with convert, or choose another name",
				phrase.Quote(field.Name))
		}
		header, assignments = longer, append(assignments, assignment{len(header), field.Value, value})
	}
	out := assign(in, header, assignments)
	if o.Index == nil {
		return out
	}
	return o.place(c, out, len(in.Header))
}

// place moves the columns that follow the first old ones to the index.
func (o *addfieldOptions) place(c *spec.Context, out *plan.Node, old int) *plan.Node {
	at := *o.Index
	if at < 0 {
		at += old + 1
	}
	if at < 0 || at > old {
		c.Errorf(c.At(&o.Index), "index %d is outside the table; give 0 to %d, or -1 for the end", *o.Index, old)
		return out
	}
	all := engine.Positions(len(out.Header))
	return out.Pick(slices.Concat(all[:at], all[old:], all[at:old]))
}
