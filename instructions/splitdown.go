package instructions

import (
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
)

var splitdownSpec = spec.Spec{
	Name:    "splitdown",
	Summary: "Makes one row of each part of a cell.",
	Details: "The row's other cells are repeated, so a sum over them grows. A row whose cell is empty stays.",
	Leading: 2,
	Example: spec.Example{
		Script: `splitdown("Countries", "|")`,
		Input:  "Campaign,Countries\nBrand,AT|DE\nVideo,\n",
		Want:   "Campaign,Countries\nBrand,AT\nBrand,DE\nVideo,\n",
	},
	New: func() spec.Options { return &splitdownOptions{} },
}

type splitdownOptions struct {
	splitting
}

func (o *splitdownOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	column := o.column(c, in.Header)
	return in.Expand(withType(in.Header, engine.Untyped, column), func(b *engine.Batch) (engine.Pieces, error) {
		texts, size := b.Texts(column), pieceRows(b)
		row, rest := 0, texts[0]
		return func() (*engine.Batch, bool, error) {
			rows, parts := engine.Make[int32](b.Arena, size)[:0], engine.Make[string](b.Arena, size)[:0]
			for row < b.Len && len(rows) < size {
				part, after, more := strings.Cut(rest, o.Separator)
				rows, parts = append(rows, int32(row)), append(parts, part)
				if more {
					rest = after
				} else if row++; row < b.Len {
					rest = texts[row]
				}
			}
			piece := b.Take(rows)
			piece.Columns[column] = piece.Like(piece.TextColumn(parts), piece.Columns[column])
			return piece, row < b.Len, nil
		}, nil
	}).Rewriting(column).RowByRow()
}
