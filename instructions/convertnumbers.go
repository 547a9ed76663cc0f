package instructions

import (
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var convertnumbersSpec = spec.Spec{
	Name:    "convertnumbers",
	Summary: "Rewrites cells as plain numbers.",
	Details: "Thousands separators and currency symbols go, `12%` becomes `0.12`, and dashes or `n/a` become empty.",
	Leading: 3,
	Example: spec.Example{
		Script: `convertnumbers(["Cost"], decimal = ",", places = 2)`,
		Input:  "Campaign,Cost\nBrand,\"8.943,9 €\"\nGeneric,2.206\nVideo,--\n",
		Want:   "Campaign,Cost\nBrand,8943.90\nGeneric,2206.00\nVideo,\n",
	},
	New: func() spec.Options { return &convertnumbersOptions{} },
}

type convertnumbersOptions struct {
	Columns []spec.Column `option:"columns,required" help:"The columns to rewrite."`
	Decimal string        `option:"decimal" choices:".|," help:"The decimal mark of cells such as 1.234. The default is what their file shows."`
	Places  *int          `option:"places" help:"Round to exactly this many decimal places."`
}

func (o *convertnumbersOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	columns := c.DistinctColumns(in.Header, o.Columns)
	if o.Places != nil && (*o.Places < 0 || *o.Places >= scalar.MaxDigits) {
		c.Errorf(c.At(&o.Places), "places cannot be %d; give 0 to %d", *o.Places, scalar.MaxDigits-1)
	}
	return in.Map(withType(in.Header, engine.NumberType, columns...), func(b *engine.Batch) error {
		for _, column := range columns {
			numbers, err := o.read(b, column, in.Header[column])
			if err != nil {
				return err
			}
			b.Columns[column] = o.write(b, numbers)
		}
		return nil
	}).Rewriting(columns...).RowByRow()
}

func (o *convertnumbersOptions) read(b *engine.Batch, column int, field engine.Field) ([]scalar.Number, error) {
	if o.Decimal == "" || field.Type == engine.NumberType {
		return b.Numbers(column, field.Name)
	}
	numbers := engine.Make[scalar.Number](b.Arena, b.Len)
	for row, text := range b.Texts(column) {
		var err error
		if numbers[row], _, err = scalar.ParseNumber(text, scalar.DecimalMark(o.Decimal[0])); err != nil {
			return nil, b.CellError(row, column, field.Name, scalar.Unreadable(text, err))
		}
	}
	return numbers, nil
}

func (o *convertnumbersOptions) write(b *engine.Batch, numbers []scalar.Number) engine.Column {
	if o.Places == nil {
		return b.NumberColumn(numbers)
	}
	return b.ScratchColumn(engine.Spell(b.Arena, numbers, func(dst []byte, n scalar.Number) []byte { return n.AppendFixed(dst, *o.Places) }))
}
