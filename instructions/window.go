package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/internal/summary"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/plan"
)

var windowSpec = spec.Spec{
	Name:    "window",
	Summary: "Adds shares, ranks, earlier values and rolling totals.",
	Details: "The rows and their order stay. A value may use the row's cells, the new columns before it, the aggregates " +
		"of `aggregate`, and `lag`, `lead`, `rank`, `dense_rank` and `row_number`. An aggregate covers the row's whole " +
		"group, as in `{Share} = {Spend} / sum({Spend})`. With `last = 7` it covers the row and the six before it, and " +
		"with `last = \"7d\"` all rows of its day and the six days before. For a running total, use `sumup`.\n\n" +
		"`order` sorts as `sort` does, and ties keep the order of the input. `first`, `last` and `list` follow it. Days " +
		"are those of its first column, and count back in time even with `reverse`. A row without a day reaches no " +
		"row, and none reaches it.\n\n" +
		"Groups may be larger than `--memory`. The values within one `last` are held outside it for `median`, " +
		"`count_distinct` and `list`, and at most one for each of its rows or days for `min`, `max` and `first`. " + keysAsTyped,
	Leading: 4,
	Example: spec.Example{
		Script: `window(by = "Campaign", order = "Day", last = "7d", {Week} = sum({Spend}), {Before} = lag({Spend}))`,
		Input:  "Campaign,Day,Spend\nBrand,2026-01-01,10\nVideo,2026-01-01,5\nBrand,2026-01-02,30\nBrand,2026-01-08,40\n",
		Want: "Campaign,Day,Spend,Week,Before\nBrand,2026-01-01,10,10,\nVideo,2026-01-01,5,5,\nBrand,2026-01-02,30,40,10\n" +
			"Brand,2026-01-08,40,70,30\n",
	},
	New: func() spec.Options { return &windowOptions{} },
}

type windowOptions struct {
	By      []spec.Column     `option:"by" help:"The columns to group by. Without any, all rows are one group."`
	Order   []spec.Column     `option:"order" help:"The columns that order a group. The default is the order of the input."`
	Reverse []bool            `option:"reverse" help:"Highest first: one flag for all of order, or one per column."`
	Last    spec.Formula      `option:"last" help:"What the aggregates cover: a number of rows such as 7, or of days such as \"7d\"."`
	Fields  []spec.Assignment `option:"fields,required" help:"The new columns and their values."`
}

func (o *windowOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	w := &summary.Window{
		Keys: c.DistinctColumns(in.Header, o.By), Order: bindOrder(c, in.Header, o.Order, "order", &o.Reverse),
		Last: o.last(c), Formulas: expression.NewWindow(in.Header, c.Scope), Header: in.Header,
	}
	sources := make([][]int, len(o.Fields))
	for i, field := range o.Fields {
		added, from, err := w.Formulas.Add(field.Name, field.Value.Expression)
		c.Check(field.Value.At, err)
		w.Header, sources[i] = c.NewColumn(w.Header, field.At, added), from
	}
	o.checkUse(c, w)
	out := in.Apply(w.Header, w.Apply).ByGroup(w.Keys...).Reading(w.Order.Columns...).Holding(plan.AllRows)
	for _, call := range w.Formulas.Calls {
		out.Reading(call.Columns()...)
	}
	for i, from := range sources {
		out.Making(len(in.Header)+i, from...)
	}
	return out
}

func (o *windowOptions) last(c *spec.Context) expression.Distance {
	if !o.Last.IsSet() {
		return expression.Distance{}
	}
	value, known := c.Constant(o.Last)
	last, ok := expression.ParseDistance(value)
	if known && !ok {
		c.Errorf(o.Last.At, "last cannot be %s; %s", o.Last.At.Text(), expression.DistanceAdvice)
	}
	return last
}

// checkUse refuses options that the calls lack, and those that would quietly do nothing.
func (o *windowOptions) checkUse(c *spec.Context, w *summary.Window) {
	uses := func(such func(expression.Aggregate) bool) bool { return slices.ContainsFunc(w.Formulas.Calls, such) }
	ranks := uses(func(a expression.Aggregate) bool { return a.Function == "rank" || a.Function == "dense_rank" })
	aggregates := uses(func(a expression.Aggregate) bool { return !a.IsWindowFunction() })
	switch unordered := len(w.Order.Columns) == 0; {
	case c.Failed():
	case unordered && w.Dated():
		c.Errorf(c.At(nil), `days are counted in the first column of order; add order = "Date"`)
	case unordered && ranks:
		c.Errorf(c.At(nil), `a rank needs the columns to rank by; add order = "Spend", and reverse = true for the highest first`)
	case unordered && slices.Contains(o.Reverse, true):
		c.Errorf(c.At(&o.Reverse), "reverse needs the columns to sort by; add order")
	case w.Last.N > 0 && !aggregates:
		c.Errorf(o.Last.At, "last is for aggregates such as sum, and there is none; remove it, or write lag(x, %s)", o.Last.At.Text())
	}
}
