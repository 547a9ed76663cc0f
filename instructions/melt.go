package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var meltSpec = spec.Spec{
	Name:    "melt",
	Summary: "Turns columns into rows.",
	Details: "Each row becomes one row per column that is not a key, empty cells included. `pivot` is the way back.",
	Leading: 3,
	Example: spec.Example{
		Script: `melt(["Campaign"], variable = "Month", value = "Budget")`,
		Input:  "Campaign,Jan,Feb\nBrand,100.00,120.00\nVideo,,80.00\n",
		Want:   "Campaign,Month,Budget\nBrand,Jan,100.00\nBrand,Feb,120.00\nVideo,Jan,\nVideo,Feb,80.00\n",
	},
	New: func() spec.Options { return &meltOptions{Variable: "variable", Value: "value"} },
}

type meltOptions struct {
	Keys     []spec.Column `option:"keys" help:"The columns that stay as they are."`
	Variable string        `option:"variable" help:"The new column for the names of the others."`
	Value    string        `option:"value" help:"The new column for their cells."`
}

func (o *meltOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	keys := c.DistinctColumns(in.Header, o.Keys)
	melted := columnsExcept(in.Header, keys)
	if len(melted) == 0 {
		c.Errorf(c.At(&o.Keys), "every column is a key; leave out those that should become rows")
		return nil
	}
	fields := in.Header.Pick(melted)
	header := c.NewColumn(in.Header.Pick(keys), c.At(&o.Variable), engine.Field{Name: o.Variable})
	header = c.NewColumn(header, c.At(&o.Value), commonField(o.Value, fields))
	names := fields.Names()
	out := in.Expand(header, func(b *engine.Batch) (engine.Pieces, error) { return meltBatch(b, keys, melted, names), nil })
	for i, key := range keys {
		out.Copying(i, key)
	}
	return out.Making(len(keys)).Making(len(keys)+1, melted...).RowByRow()
}

// commonField describes a column that has the cells of all these.
func commonField(name string, fields engine.Header) engine.Field {
	common := engine.Field{Name: name, Type: fields[0].Type}
	for _, field := range fields {
		if field.Type != common.Type {
			return engine.Field{Name: name}
		}
		common.FromCells = common.FromCells || field.FromCells
	}
	return common
}

func meltBatch(b *engine.Batch, keys, melted []int, names []string) engine.Pieces {
	cells, columns := make([][]string, len(melted)), make([]engine.Column, len(melted))
	for i, column := range melted {
		cells[i], columns[i] = b.Encoded(column), b.Columns[column]
	}
	b.Pick(keys)
	variables := engine.NewBatch(b.Arena, len(names))
	variables.Add(variables.TextColumn(names))
	row, variable := 0, 0
	return func() (*engine.Batch, bool, error) {
		size := min(pieceRows(b), (b.Len-row)*len(melted)-variable)
		rows, picks := engine.Make[int32](b.Arena, size), engine.Make[int32](b.Arena, size)
		values := engine.Make[string](b.Arena, size)
		for i := range size {
			rows[i], picks[i], values[i] = int32(row), int32(variable), cells[variable][row]
			if variable++; variable == len(melted) {
				row, variable = row+1, 0
			}
		}
		piece := b.Take(rows)
		notation := func(i int) *scalar.Notation { return columns[picks[i]].Notation(int(rows[i])) }
		piece.Add(variables.Take(picks).Columns[0], piece.WithNotations(piece.Decoded(values, 1)[0], notation))
		return piece, row < b.Len, nil
	}
}
