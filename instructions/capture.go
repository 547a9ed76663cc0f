package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression/pattern"
	"github.com/weft/weft/internal/plan"
)

var captureSpec = spec.Spec{
	Name:    "capture",
	Summary: "Puts the groups of a regular expression into new columns.",
	Details: "The pattern is in RE2 syntax, and may match anywhere in the cell. Where it does not match, the new cells " +
		"are empty. Like cells from a file, they have no type.",
	Leading: 3,
	Example: spec.Example{
		Script: "capture(\"Campaign\", `Q(\\d)_(\\d{4})`, [\"Quarter\", \"Year\"])",
		Input:  "Campaign\nBrand_Q1_2026\nAlways on\n",
		Want:   "Campaign,Quarter,Year\nBrand_Q1_2026,1,2026\nAlways on,,\n",
	},
	New: func() spec.Options { return &captureOptions{} },
}

type captureOptions struct {
	Column  spec.Column `option:"column,required" help:"The column to search."`
	Pattern string      `option:"pattern,required" help:"The regular expression."`
	Columns []string    `option:"columns" help:"A name for each group. The default is the names in (?P<Name>...)."`
}

func (o *captureOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	from := c.Column(in.Header, o.Column)
	p, err := pattern.Compile(o.Pattern)
	names := o.Columns
	if err == nil && names == nil {
		names = slices.DeleteFunc(slices.Clone(p.SubexpNames()), func(name string) bool { return name == "" })
	}
	switch {
	case !c.Check(c.At(&o.Pattern), err):
	case p.NumSubexp() == 0:
		c.Errorf(c.At(&o.Pattern), "the pattern has no group; put round brackets around each part to keep")
	case p.NumSubexp() != len(names):
		c.Errorf(c.At(&o.Columns), "groups in the pattern: %d, names: %d; give columns one name per group, "+
			"and write (?:...) for a group that needs none", p.NumSubexp(), len(names))
	}
	return in.Map(c.NewColumns(in.Header, names), func(b *engine.Batch) error {
		addParts(b, from, len(names), func(text string, parts []string) {
			match := p.First(text)
			for i := range parts {
				parts[i] = match.Group(i + 1)
			}
		})
		return nil
	}).Reading(from).RowByRow()
}
