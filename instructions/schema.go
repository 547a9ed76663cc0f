package instructions

import (
	"slices"
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/typing"
)

var schemaSpec = spec.Spec{
	Name:    "schema",
	Summary: "Puts the columns in this order, and fixes their types.",
	Details: "The types are `text`, `integer`, `decimal(N)` with N places, `date`, `time` and `boolean`. `sql`, Parquet, " +
		"xlsx and databases then use that type whatever the day's cells are, even if all are empty. It follows the " +
		"column through renames, joins and the store, until a step rewrites its cells.\n\n" +
		"Cells are rewritten in plain form, and dashes or `n/a` become empty, except in `text`. A cell that does not " +
		"fit stops the run: none is rounded. An `integer` has 64 bits, and a `decimal` 38 digits. A `time` is a date " +
		"with a time of day, to the microsecond; either all of a column's times have an offset or none has.",
	Example: spec.Example{
		Script: `schema({Day} = "date", {Zip} = "text", {Spend} = "decimal(2)", extra = "drop")`,
		Input:  "Spend,Note,Zip,Day\n\"1,020.5\",new,01067,5 Jan 2026\n",
		Want:   "Day,Zip,Spend\n2026-01-05,01067,1020.50\n",
	},
	New: func() spec.Options { return &schemaOptions{Extra: "fail"} },
}

type schemaOptions struct {
	Types    []spec.Assignment `option:"types,required" help:"The columns and their types."`
	Optional []spec.Column     `option:"optional" help:"Those of the columns that may be missing, and are then empty."`
	Extra    string            `option:"extra" choices:"fail|drop|keep" help:"What to do with other columns. Kept ones come last."`
}

func (o *schemaOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	fixed := o.fields(c)
	optional := c.DistinctColumns(fixed, o.Optional)
	header, listed, seen := slices.Clone(in.Header), []int{}, map[int]bool{}
	for i, field := range fixed {
		column, found := 0, false
		if !slices.Contains(optional, i) || hasColumn(c, in.Header, field.Name) {
			column, found = c.Find(in.Header, spec.Column{Name: field.Name, At: o.Types[i].At})
		}
		if found && seen[column] {
			c.Errorf(o.Types[i].At, "column %s is listed twice; remove one", phrase.Quote(in.Header[column].Name))
		}
		if !found {
			column, header = len(header), append(header, field)
		}
		header[column], listed, seen[column] = field, append(listed, column), true
	}
	order, extra := listed, columnsExcept(header, listed)
	switch {
	case o.Extra == "keep":
		order = slices.Concat(listed, extra)
	case o.Extra == "fail" && len(extra) > 0:
		c.Errorf(c.At(&o.Extra), `the schema lacks %s; give a type for each column, or set extra = "drop" or "keep"`,
			phrase.QuoteAll(header.Pick(extra).Names(), "and"))
	}
	return fixTypes(in, header, listed).Pick(order)
}

// Check finds wrong types while the columns are not known.
func (o *schemaOptions) Check(c *spec.Context) { c.DistinctColumns(o.fields(c), o.Optional) }

func (o *schemaOptions) fields(c *spec.Context) (fields engine.Header) {
	for _, column := range o.Types {
		value, known := c.Constant(column.Value)
		text, _ := value.(string)
		fixed := engine.Fixed(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		places, _ := fixed.Places()
		if known && (fixed.Type() == engine.Untyped || places >= typing.MaxPrecision) {
			c.Errorf(column.Value.At, `%s is not a type; give "text", "integer", "date", "time", "boolean", `+
				`or "decimal(2)" with 0 to %d places`, column.Value.At.Text(), typing.MaxPrecision-1)
		}
		fields = c.NewColumn(fields, column.At, engine.Field{Name: column.Name, Type: fixed.Type(), Places: places, Fixed: fixed})
	}
	return fields
}

// fixTypes returns the table with these columns in the types that header has for them. It adds those that the input lacks.
func fixTypes(in *plan.Node, header engine.Header, columns []int) *plan.Node {
	width := len(in.Header)
	fitters := map[int]*typing.Fitter{}
	for _, column := range columns {
		if column < width && header[column].Fixed != engine.FixedText {
			fitters[column] = &typing.Fitter{Field: header[column]}
		}
	}
	out := in.Map(header, func(b *engine.Batch) error {
		for _, column := range columns {
			if fitter := fitters[column]; fitter != nil {
				if err := fitter.Fit(b, column); err != nil {
					return err
				}
			}
		}
		if len(header) > width {
			b.Add(b.EmptyColumns(len(header) - width)...)
		}
		return nil
	}).Reading().RowByRow()
	for _, column := range columns {
		switch {
		case column >= width:
			out.Making(column)
		case fitters[column] != nil:
			out.Making(column, column)
		}
		// A time is checked against the column's first, whichever day that is on.
		out.RowWise = out.RowWise && header[column].Fixed != engine.FixedTime
	}
	return out
}
