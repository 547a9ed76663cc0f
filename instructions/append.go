package instructions

import (
	"cmp"
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/subtable"
)

var appendSpec = spec.Spec{
	Name:    "append",
	Summary: "Adds the rows of streams and subtables at the end.",
	Details: "Columns are matched by name, and a table's cells are empty in the columns that it lacks. Streams come " +
		"before subtables, and their extracts are chosen as for `join`.",
	Leading: 1,
	Example: spec.Example{
		Script:  `append(["display"])`,
		Input:   "Campaign,Clicks\nBrand,25\n",
		Streams: map[string]string{"display": "Views,Campaign\n900,Banner\n"},
		Want:    "Campaign,Clicks,Views\nBrand,25,\nBanner,,900\n",
	},
	New: func() spec.Options { return &appendOptions{} },
}

type appendOptions struct {
	Streams   []string `option:"streams,stream" help:"The streams to add."`
	Subtables []string `option:"subtables" help:"The subtables to add."`
	All       bool     `option:"all" help:"Use every extract, not only the latest."`
	spec.Extracts
	SourceColumn string `option:"source_column" help:"A new column for the stream or subtable of each row. Rows that were here get this stream's name."`
}

func (o *appendOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	if len(o.Streams)+len(o.Subtables) == 0 {
		c.Errorf(c.At(nil), "append has nothing to add; give streams or subtables")
	}
	inputs, ok := c.Inputs(o.Streams, o.Subtables, o.Choice(o.All))
	if !ok {
		return nil
	}
	inputs = slices.Insert(inputs, 0, spec.Input{Name: cmp.Or(c.Scope.Meta.Stream, subtable.Main), Node: in})
	stacked := stackInputs(inputs)
	if o.SourceColumn == "" {
		return stacked
	}
	source := engine.Field{Name: o.SourceColumn, Type: engine.TextType}
	header := c.NewColumn(stacked.Header, c.At(&o.SourceColumn), source)
	if c.Failed() {
		return stacked
	}
	// An empty table goes first, to settle the columns and keep the new one last.
	streams := []*plan.Node{plan.Source(engine.Empty(header))}
	for _, input := range inputs {
		streams = append(streams, withConstant(input.Node, source, input.Name))
	}
	return plan.Stack(streams...)
}
