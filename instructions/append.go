package instructions

import (
	"cmp"
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/subtable"
)

var appendSpec = spec.Spec{
	Name:    "append",
	Summary: "Adds the rows of streams and subtables at the end.",
	Details: "Columns are matched by name, and a table's cells are empty in the columns that it lacks. Streams come " +
		"before subtables, and their extracts are chosen as for `join`. " + patternDetails + " Nor does a pattern add " +
		"the `from` of a computed stream to a table that has its rows; `source_column` then gives those rows that name.",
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
	Streams   []string `option:"streams,stream" help:"The streams to add, or patterns."`
	Subtables []string `option:"subtables" help:"The subtables to add."`
	All       bool     `option:"all" help:"Use every extract, not only the latest."`
	spec.Extracts
	SourceColumn string `option:"source_column" help:"A new column for the stream or subtable of each row. Rows that were here get this stream's name."`
}

func (o *appendOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	if len(o.Streams)+len(o.Subtables) == 0 {
		c.Errorf(c.At(nil), "append has nothing to add; give streams or subtables")
	}
	streams, streamsKnown := c.Matching(o.Streams, o.Choice(o.All), in)
	subtables, subtablesKnown := c.Inputs(nil, o.Subtables, o.Choice(o.All))
	if !streamsKnown || !subtablesKnown {
		return nil
	}
	own := []spec.Input{{Name: cmp.Or(c.MatchedInput(o.Streams, in), c.Scope.Meta.Stream, subtable.Main), Node: in}}
	return stackNamed(c, slices.Concat(own, streams, subtables), &o.SourceColumn)
}
