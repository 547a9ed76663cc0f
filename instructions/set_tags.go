package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/tags"
)

var setTagsSpec = spec.Spec{
	Name:    "set_tags",
	Summary: "Adds or removes tags of the stored extract.",
	Details: "The tags take effect when the fetch completes. Other scripts choose extracts by them, " +
		"with `include_tags` and `exclude_tags`.",
	Leading: 2,
	NoRows:  true,
	Example: spec.Example{
		Script: `set_tags(["enriched", "eur"])`,
		Input:  "Campaign,Spend\nBrand,12.50\n",
		Want:   "Campaign,Spend\nBrand,12.50\n",
	},
	New: func() spec.Options { return &setTagsOptions{} },
}

type setTagsOptions struct {
	Tags   []string `option:"tags,required" help:"The tags."`
	Remove bool     `option:"remove" help:"Take these tags away instead of adding them."`
}

func (o *setTagsOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	for i, tag := range o.Tags {
		c.Check(c.At(&o.Tags[i]), tags.Check(tag))
		c.SetTag(tag, !o.Remove)
	}
	return in
}
