package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
)

var renameSpec = spec.Spec{
	Name:    "rename",
	Summary: "Renames columns.",
	Details: "The new name comes first, as in every assignment. All names change at once, so two columns can swap.",
	Example: spec.Example{
		Script: `rename({Spend} = {Amount spent (EUR)})`,
		Input:  "Campaign,Amount spent (EUR)\nBrand,12.50\n",
		Want:   "Campaign,Spend\nBrand,12.50\n",
	},
	New: func() spec.Options { return &renameOptions{} },
}

type renameOptions struct {
	Names []spec.Assignment `option:"names,required" help:"The new names, each with the column that gets it."`
}

func (o *renameOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	old := make([]spec.Column, len(o.Names))
	for i, pair := range o.Names {
		name, ok := pair.Value.Expression.ColumnName()
		switch {
		case !ok:
			c.Errorf(pair.Value.At, "rename takes a column here; write {%s} = {Old name}", pair.Name)
		case !hasColumn(c, in.Header, name) && in.Header.Exact(pair.Name) >= 0:
			c.Errorf(pair.Value.At, "there is no column %s; the new name comes first, so write {%s} = {%s}",
				phrase.Quote(name), name, pair.Name)
		}
		old[i] = spec.Column{Name: name, At: pair.Value.At}
	}
	if c.Failed() {
		return nil
	}
	positions := c.DistinctColumns(in.Header, old)
	if c.Failed() {
		return plan.Source(engine.Empty(o.guessHeader(in.Header)))
	}
	taken := map[string]bool{}
	for _, column := range columnsExcept(in.Header, positions) {
		taken[in.Header[column].Name] = true
	}
	header := slices.Clone(in.Header)
	for i, pair := range o.Names {
		if taken[pair.Name] {
			c.Errorf(pair.At, "two columns would be named %s; rename the other too, or drop it first with cutout",
				phrase.Quote(pair.Name))
		}
		header[positions[i]].Name, taken[pair.Name] = pair.Name, true
	}
	return in.Renamed(header)
}

// guessHeader has the old names and the new, so that later statements are still checked after an error.
func (o *renameOptions) guessHeader(h engine.Header) engine.Header {
	for _, pair := range o.Names {
		field := engine.Field{Name: pair.Name}
		name, _ := pair.Value.Expression.ColumnName()
		if column, err := h.Find(name); err == nil {
			field.Type = h[column].Type
		}
		h = h.With(field)
	}
	return h
}
