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
	above := make([]engine.Cell, len(columns))
	return in.MapInOrder(in.Header, func(b *engine.Batch) error {
		for i, column := range columns {
			above[i] = o.fill(b, column, above[i])
		}
		return nil
	}).Rewriting(columns...)
}

// fill fills a column, given the last cell above the batch that is not missing. It returns that of the next batch.
func (o *filldownOptions) fill(b *engine.Batch, column int, above engine.Cell) engine.Cell {
	from, texts := b.Columns[column], b.Texts(column)
	if !slices.ContainsFunc(texts, o.isMissing) {
		last := len(texts) - 1
		return engine.Cell{Text: strings.Clone(texts[last]), Notation: from.Notation(last)}
	}
	cells := engine.Make[engine.Cell](b.Arena, b.Len)
	for row, text := range texts {
		if cells[row] = (engine.Cell{Text: text, Notation: from.Notation(row)}); !o.isMissing(text) {
			above = cells[row]
		} else if above.Text != "" {
			cells[row] = above
		}
	}
	b.Columns[column] = b.CellColumn(cells)
	return engine.Cell{Text: strings.Clone(above.Text), Notation: above.Notation}
}

func (o *filldownOptions) isMissing(text string) bool {
	return text == "" || slices.Contains(o.Missing, text)
}
