package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var extendmissingSpec = spec.Spec{
	Name:    "extendmissing",
	Summary: "Adds those of these columns that are absent, empty.",
	Details: "Use it where a platform leaves out a column on days when it has nothing to report in it.",
	Leading: 1,
	Example: spec.Example{
		Script: `extendmissing(["Clicks", "Video views"])`,
		Input:  "Campaign,Clicks\nBrand,25\n",
		Want:   "Campaign,Clicks,Video views\nBrand,25,\n",
	},
	New: func() spec.Options { return &extendmissingOptions{} },
}

type extendmissingOptions struct {
	Columns []string `option:"columns,required" help:"The names of the columns that must exist."`
}

func (o *extendmissingOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	header, present := in.Header, map[string]bool{}
	for _, field := range header {
		present[engine.FoldName(field.Name)] = true
	}
	for i, name := range o.Columns {
		if folded := engine.FoldName(name); !present[folded] {
			present[folded] = true
			header = c.NewColumn(header, c.At(&o.Columns[i]), engine.Field{Name: name})
		}
	}
	added := len(header) - len(in.Header)
	if added == 0 {
		return in
	}
	return in.Map(header, func(b *engine.Batch) error {
		b.Add(b.EmptyColumns(added)...)
		return nil
	}).Reading().RowByRow()
}
