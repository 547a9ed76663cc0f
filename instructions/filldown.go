package instructions

import (
	"slices"
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var filldownSpec = spec.Spec{
	Name:    "filldown",
	Summary: "Fills empty cells from above.",
	Details: "A cell with nothing above it stays as it is.",
	Leading: 2,
	Example: spec.Example{
		Script: `filldown(["Campaign"], missing = "--")`,
		Input:  "Campaign,Device,Clicks\nBrand,phone,25\n,desktop,\n--,tablet,2\n",
		Want:   "Campaign,Device,Clicks\nBrand,phone,25\nBrand,desktop,\nBrand,tablet,2\n",
	},
	New: func() spec.Options { return &filldownOptions{} },
}

type filldownOptions struct {
	Columns []spec.Column `option:"columns" help:"The columns to fill. The default is all."`
	Missing []string      `option:"missing" help:"Texts that also count as empty."`
}

func (o *filldownOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	columns := c.DistinctColumns(in.Header, o.Columns)
	if o.Columns == nil {
		columns = engine.Positions(len(in.Header))
	}
	above := make([]cell, len(columns))
	return in.MapInOrder(in.Header, func(b *engine.Batch) error {
		for i, column := range columns {
			above[i] = o.fill(b, column, above[i])
		}
		return nil
	}).Rewriting(columns...)
}

// fill fills a column, given the last cell above the batch that is not missing. It returns that of the next batch.
func (o *filldownOptions) fill(b *engine.Batch, column int, above cell) cell {
	from, texts := b.Columns[column], b.Texts(column)
	if !slices.ContainsFunc(texts, o.isMissing) {
		last := len(texts) - 1
		return cell{strings.Clone(texts[last]), from.Notation(last)}
	}
	cells := engine.Make[cell](b.Arena, b.Len)
	for row, text := range texts {
		switch {
		case !o.isMissing(text):
			above = cell{text, from.Notation(row)}
			cells[row] = above
		case above.text == "":
			cells[row] = cell{text, from.Notation(row)}
		default:
			cells[row] = above
		}
	}
	b.Columns[column] = cellColumn(b, cells)
	return cell{strings.Clone(above.text), above.notation}
}

func (o *filldownOptions) isMissing(text string) bool {
	return text == "" || slices.Contains(o.Missing, text)
}
