package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/internal/summary"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/plan"
)

var aggregateSpec = spec.Spec{
	Name:    "aggregate",
	Summary: "Makes one row per group, with totals and other aggregates.",
	Details: "Groups are in order of first appearance. Without `by` there is one row, even if the input has none.\n\n" +
		"The aggregates are `sum`, `count`, `avg`, `min`, `max`, `median`, `first`, `last`, `count_distinct` and " +
		"`list`, and an expression may combine them with each other and with the `by` columns. They skip empty cells. " +
		"If none is left the counts give 0 and the others give empty; `count()` counts rows. Sums are exact. `min` " +
		"and `max` use the order of `sort`, and like `sum` they also skip dashes, `n/a`, `null` and `NaN`. They, " +
		"`first` and `last` give the cell as it was typed. The text that `list` makes is held in memory whatever " +
		"the budget.\n\n" + keysAsTyped,
	Leading: 1,
	Example: spec.Example{
		Script: `aggregate(by = "Campaign", {Spend} = sum({Spend}), {CPC} = sum({Spend}) / sum({Clicks}))`,
		Input:  "Campaign,Spend,Clicks\nBrand,12.50,25\nVideo,30.00,20\nBrand,7.50,55\n",
		Want:   "Campaign,Spend,CPC\nBrand,20,0.25\nVideo,30,1.5\n",
	},
	New: func() spec.Options { return &aggregateOptions{} },
}

type aggregateOptions struct {
	By     []spec.Column     `option:"by" help:"The columns to group by."`
	Fields []spec.Assignment `option:"fields" help:"The new columns and their aggregates."`
}

func (o *aggregateOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	if len(o.By) == 0 && len(o.Fields) == 0 && !c.Failed() {
		c.Errorf(c.At(nil), "aggregate has nothing to work out; add a column such as {Spend} = sum({Spend})")
	}
	values := make([]spec.Formula, len(o.Fields))
	for i, field := range o.Fields {
		values[i] = field.Value
	}
	sums := planSummary(c, in.Header, o.By, values...)
	for i, field := range o.Fields {
		sums.Header = c.NewColumn(sums.Header, field.At, sums.Results[i].Field(field.Name))
	}
	return summarize(in, sums)
}

// planSummary returns a plan that works out values for each group. The caller adds their columns to its header.
func planSummary(c *spec.Context, in engine.Header, by []spec.Column, values ...spec.Formula) *summary.Plan {
	keys := c.DistinctColumns(in, by)
	sums := &summary.Plan{Keys: keys, Header: in.Pick(keys), Zone: c.Scope.Zone}
	grouping := expression.NewGrouping(in, sums.Header, c.Scope)
	for _, value := range values {
		result, err := grouping.Bind(value.Expression)
		c.Check(value.At, err)
		sums.Results = append(sums.Results, result)
	}
	sums.Calls = grouping.Calls
	return sums
}

// summarize returns the node with one row for each group.
func summarize(in *plan.Node, sums *summary.Plan) *plan.Node {
	out := in.Apply(sums.Header, sums.Apply).ByGroup(sums.Keys...)
	out.AnyOrder, out.Reorders = true, true
	// A result's formula sees the keys and then the calls. These are the columns of the input behind each.
	var behind [][]int
	for i, key := range sums.Keys {
		out.Copying(i, key)
		behind = append(behind, []int{key})
	}
	for _, call := range sums.Calls {
		out.Reading(call.Columns()...)
		behind = append(behind, call.Columns())
		out.AnyOrder = out.AnyOrder && slices.Contains([]string{"sum", "count", "avg", "median", "count_distinct"}, call.Function)
		out.Reorders = out.Reorders && call.Function != "list"
	}
	for i, result := range sums.Results {
		var from []int
		for _, column := range result.Columns() {
			from = append(from, behind[column]...)
		}
		out.Making(len(sums.Keys)+i, from...)
	}
	return out
}
