package instructions

import (
	"time"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression/strftime"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var convertdatesSpec = spec.Spec{
	Name:    "convertdates",
	Summary: "Rewrites cells as dates.",
	Details: "Formats are strftime's, such as `%d/%m/%y`. An `output` that weft can read back, such as " +
		"`%d.%m.%Y`, leaves untyped cells, which still sort and compare as dates. Any other, such as `%b %Y`, gives text.",
	Leading: 3,
	Example: spec.Example{
		Script: `convertdates(["Day"], input = "%m/%d/%y")`,
		Input:  "Day,Clicks\n1/5/26,25\n12/31/26,20\n",
		Want:   "Day,Clicks\n2026-01-05,25\n2026-12-31,20\n",
	},
	New: func() spec.Options { return &convertdatesOptions{} },
}

type convertdatesOptions struct {
	Columns []spec.Column `option:"columns,required" help:"The columns to rewrite."`
	Input   string        `option:"input" help:"The format of the cells. The default is any spelling that weft knows."`
	Output  string        `option:"output" help:"The format to write. The default is ISO 8601."`
}

func (o *convertdatesOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	columns := c.DistinctColumns(in.Header, o.Columns)
	input, output := dateFormat(c, &o.Input, strftime.NewInput), dateFormat(c, &o.Output, strftime.NewOutput)
	result, notation := writtenAs(output)
	return in.Map(withType(in.Header, result, columns...), func(b *engine.Batch) error {
		for _, column := range columns {
			dates, err := readDates(b, column, in.Header[column], input)
			if err != nil {
				return err
			}
			b.Columns[column] = writeDates(b, dates, output, c.Scope.Zone)
			if notation != nil {
				b.Columns[column] = b.WithNotations(b.Columns[column], func(int) *scalar.Notation { return notation })
			}
		}
		return nil
	}).Rewriting(columns...).RowByRow()
}

// writtenAs returns the type of dates that are written in a format, and their notation if they need one.
func writtenAs(format *strftime.Output) (engine.Type, *scalar.Notation) {
	if format == nil {
		return engine.DateType, nil
	}
	// A day that cannot be a month shows which of the two comes first.
	sample := scalar.DayOf(time.Date(2026, time.November, 25, 0, 0, 0, 0, time.UTC))
	read, order, err := scalar.ParseDate(string(format.Append(nil, sample, time.UTC)), scalar.UnknownOrder)
	switch {
	case err != nil || read.Cmp(sample, time.UTC) != 0:
		return engine.TextType, nil
	case order == scalar.UnknownOrder:
		return engine.Untyped, nil
	}
	return engine.Untyped, scalar.NewNotation(scalar.PlainNotation.Decimal, func() (scalar.DateOrder, error) { return order, nil })
}

// dateFormat returns the format that an option gives, or nil.
func dateFormat[F any](c *spec.Context, option *string, check func(string) (*F, error)) *F {
	if *option == "" {
		return nil
	}
	format, err := check(*option)
	c.Check(c.At(option), err)
	return format
}

func readDates(b *engine.Batch, column int, field engine.Field, format *strftime.Input) ([]scalar.Date, error) {
	if format == nil || field.Type == engine.DateType {
		return b.Dates(column, field.Name)
	}
	dates, texts := engine.Make[scalar.Date](b.Arena, b.Len), b.Texts(column)
	for row, text := range texts {
		var err error
		if row > 0 && text == texts[row-1] {
			dates[row] = dates[row-1]
		} else if dates[row], err = format.Parse(text); err != nil {
			return nil, b.CellError(row, column, field.Name, err)
		}
	}
	return dates, nil
}

func writeDates(b *engine.Batch, dates []scalar.Date, format *strftime.Output, zone *time.Location) engine.Column {
	if format == nil {
		return b.DateColumn(dates)
	}
	return b.TextColumn(engine.Spell(b.Arena, dates, func(dst []byte, d scalar.Date) []byte { return format.Append(dst, d, zone) }))
}
