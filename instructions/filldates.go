package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/internal/calendar"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var filldatesSpec = spec.Spec{
	Name:    "filldates",
	Summary: "Adds a row for each day that a group lacks.",
	Details: "A new row has its day, its group's `by` cells and the values that you give, which may use those. Its other " +
		"cells are empty. The result is by group, as they first appear, and then by day. No row is dropped: those " +
		"outside `start` and `stop` stay, and those without a day end their group. The column is rewritten in ISO 8601.\n\n" +
		"A mistyped year would make a flood of rows, so `max_days` and `max_rows` stop the run before any is made. " + keysAsTyped,
	Leading: 4,
	Example: spec.Example{
		Script: `filldates("Day", by = "Campaign", {Spend} = 0)`,
		Input:  "Campaign,Day,Spend\nBrand,2026-01-03,7\nBrand,2026-01-01,2\nVideo,2026-01-02,5\n",
		Want: "Campaign,Day,Spend\nBrand,2026-01-01,2\nBrand,2026-01-02,0\nBrand,2026-01-03,7\n" +
			"Video,2026-01-01,0\nVideo,2026-01-02,5\nVideo,2026-01-03,0\n",
	},
	New: func() spec.Options { return &filldatesOptions{MaxDays: defaultMaxDays} },
}

// defaultMaxDays is a little over ten years.
const defaultMaxDays = 3660

type filldatesOptions struct {
	Column  spec.Column       `option:"column,required" help:"The column of days."`
	By      []spec.Column     `option:"by" help:"The columns to group by. Without any, all rows are one group."`
	Start   spec.Formula      `option:"start" help:"The first day, such as \"2026-01-01\" or meta.date. The default is the table's first."`
	Stop    spec.Formula      `option:"stop" help:"The last day, which is included. The default is the table's last."`
	Values  []spec.Assignment `option:"values" help:"What the new rows have in other columns."`
	MaxDays int               `option:"max_days" help:"Stop if there are more days from the first to the last."`
	MaxRows *int              `option:"max_rows" help:"Stop if groups times days is more. By default, 10 million plus 100 times the input."`
}

func (o *filldatesOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	f := &calendar.Fill{
		Column: c.Column(in.Header, o.Column), Keys: c.DistinctColumns(in.Header, o.By), Header: in.Header,
		Start: constantDay(c, o.Start), Stop: constantDay(c, o.Stop), MaxDays: o.MaxDays, MaxRows: o.MaxRows,
	}
	switch {
	case c.Failed():
		return in
	case slices.Contains(f.Keys, f.Column):
		c.Errorf(c.At(&o.By), "%s is the column to fill, so it cannot be in by; remove it", phrase.Quote(in.Header[f.Column].Name))
	case !f.Start.IsEmpty() && !f.Stop.IsEmpty() && f.Stop.Days() < f.Start.Days():
		c.Errorf(o.Stop.At, "stop is %s, which is before the start, %s; swap them", f.Stop, f.Start)
	case in.Header[f.Column].Type != engine.DateType:
		f.Header = withType(in.Header, engine.DateType, f.Column)
	}
	o.bindValues(c, f)
	// A group's rows depend on the others', through the first and last day and through the limits.
	out := in.Apply(f.Header, f.Apply).Reading(f.Keys...).Making(f.Column, f.Column)
	for _, value := range f.Values {
		out.Making(value.Column, append([]int{value.Column}, value.Program.Columns()...)...)
	}
	return out
}

func (o *filldatesOptions) bindValues(c *spec.Context, f *calendar.Fill) {
	known, targets, untyped := append([]int{f.Column}, f.Keys...), map[int]bool{}, []int{}
	for _, given := range o.Values {
		value := c.Value(f.Header, given.Value)
		column, found := c.Find(f.Header, spec.Column{Name: given.Name, At: given.At})
		switch {
		case !found:
			continue
		case slices.Contains(known, column) || targets[column]:
			c.Errorf(given.At, "a new row has its %s already; remove this value", phrase.Quote(given.Name))
		case slices.ContainsFunc(value.Columns(), func(read int) bool { return !slices.Contains(known, read) }):
			c.Errorf(given.Value.At, "a new row has only its day and the by columns to read; "+
				"add the column to by, or use window with last afterwards")
		case value.Type() != f.Header[column].Type:
			untyped = append(untyped, column)
		}
		f.Values, targets[column] = append(f.Values, calendar.Value{Column: column, Program: value}), true
	}
	f.Header = withType(f.Header, engine.Untyped, untyped...)
}

// constantDay returns the day that an option gives, or the empty date if it is left out.
func constantDay(c *spec.Context, f spec.Formula) scalar.Date {
	if !f.IsSet() {
		return scalar.Date{}
	}
	value, _ := c.Constant(f)
	switch value := value.(type) {
	case nil:
		return scalar.Date{}
	case scalar.Date:
		return value.Day()
	case string:
		if day, _, err := scalar.ParseDate(value, scalar.UnknownOrder); err == nil {
			return day.Day()
		}
	}
	c.Errorf(f.At, `%s is not a day; give one such as "2026-01-31" or meta.date`, f.At.Text())
	return scalar.Date{}
}
