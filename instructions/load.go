package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var loadSpec = spec.Spec{
	Name:    "load",
	Summary: "Reads streams into a subtable.",
	Details: "Use it to clean or aggregate a stream before a join. Several streams are stacked by column name, and " +
		"their extracts are chosen as for `join`. " + patternDetails,
	Leading: 2,
	Source:  true,
	Example: spec.Example{
		Script: "load([\"refunds\"], into = \"refunds\")\n" +
			"convert({Revenue} = -{Revenue}, subtable = \"refunds\")\nappend(subtables = [\"refunds\"])",
		Input:   "Order,Revenue\n1001,40.00\n",
		Streams: map[string]string{"refunds": "Order,Revenue\n1001,15.50\n"},
		Want:    "Order,Revenue\n1001,40.00\n1001,-15.5\n",
	},
	New: func() spec.Options { return &loadOptions{} },
}

type loadOptions struct {
	Streams []string `option:"streams,required,stream" help:"The streams to read, or patterns."`
	All     bool     `option:"all" help:"Use every extract, not only the latest."`
	spec.Extracts
	SourceColumn string `option:"source_column" help:"A new column for the stream of each row."`
}

func (o *loadOptions) Bind(c *spec.Context, _ *plan.Node) *plan.Node {
	inputs, ok := c.Matching(o.Streams, o.Choice(o.All), nil)
	if !ok {
		return nil
	}
	return stackNamed(c, inputs, &o.SourceColumn)
}

// stackNamed stacks tables, and puts the name of each in a new last column if the option names one.
func stackNamed(c *spec.Context, inputs []spec.Input, column *string) *plan.Node {
	tables := make([]*plan.Node, len(inputs))
	for i, input := range inputs {
		tables[i] = input.Node
	}
	stacked := plan.Stack(tables...)
	if *column == "" {
		return stacked
	}
	source := engine.Field{Name: *column, Type: engine.TextType}
	header := c.NewColumn(stacked.Header, c.At(column), source)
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

const patternDetails = "A pattern such as `\"*_google\"` stands for the streams that it matches, in the order of their names, " +
	"other than the script's own. One that has no extract yet is left out, and named in the report."
