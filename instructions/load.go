package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/plan"
)

var loadSpec = spec.Spec{
	Name:    "load",
	Summary: "Reads streams into a subtable.",
	Details: "Use it to clean or aggregate a stream before a join. Several streams are stacked by column name, and " +
		"their extracts are chosen as for `join`.",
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
	Streams []string `option:"streams,required,stream" help:"The streams to read."`
	All     bool     `option:"all" help:"Use every extract, not only the latest."`
	spec.Extracts
}

func (o *loadOptions) Bind(c *spec.Context, _ *plan.Node) *plan.Node {
	inputs, ok := c.Inputs(o.Streams, nil, o.Choice(o.All))
	if !ok {
		return nil
	}
	return stackInputs(inputs)
}

func stackInputs(inputs []spec.Input) *plan.Node {
	streams := make([]*plan.Node, len(inputs))
	for i, input := range inputs {
		streams[i] = input.Node
	}
	return plan.Stack(streams...)
}
