package instructions

import (
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var splitfieldSpec = spec.Spec{
	Name:    "splitfield",
	Summary: "Puts the parts of a cell into new columns.",
	Details: "The last column takes the rest, and columns past the last part are empty. Like cells from a file, " +
		"the parts have no type.",
	Leading: 3,
	Example: spec.Example{
		Script: `splitfield("Campaign", "_", ["Market", "Goal"])`,
		Input:  "Campaign\nAT_Video_Spring\nFR\n",
		Want:   "Campaign,Market,Goal\nAT_Video_Spring,AT,Video_Spring\nFR,FR,\n",
	},
	New: func() spec.Options { return &splitfieldOptions{} },
}

// splitting is the options that splitfield and splitdown share.
type splitting struct {
	Column    spec.Column `option:"column,required" help:"The column to split."`
	Separator string      `option:"separator,required" help:"The text between parts."`
}

func (o *splitting) column(c *spec.Context, h engine.Header) int {
	if o.Separator == "" {
		c.Errorf(c.At(&o.Separator), "separator cannot be empty; give the text between the parts")
	}
	return c.Column(h, o.Column)
}

type splitfieldOptions struct {
	splitting
	Columns []string `option:"columns,required" help:"The names of the new columns."`
}

func (o *splitfieldOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	from, last := o.column(c, in.Header), len(o.Columns)-1
	return in.Map(c.NewColumns(in.Header, o.Columns), func(b *engine.Batch) error {
		addParts(b, from, len(o.Columns), func(text string, parts []string) {
			for i := range last {
				parts[i], text, _ = strings.Cut(text, o.Separator)
			}
			parts[last] = text
		})
		return nil
	}).Reading(from).RowByRow()
}
