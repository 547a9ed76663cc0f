package instructions

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/weft/weft/instructions/internal/summary"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/plan"
)

var pivotSpec = spec.Spec{
	Name:    "pivot",
	Summary: "Turns rows into columns.",
	Details: "The result has one row per key, and after the keys one column for each value of `column`, both in order " +
		"of first appearance. A cell is empty where no row has that key and value. The empty value's column is " +
		"called `(empty)`, and a name that is taken gets `_2`, `_3` and so on. There can be 100,000 new columns. " +
		"Since they come from the data, the columns that later steps name are checked only when this one has run.\n\n" +
		keysAsTyped,
	Leading: 3,
	Example: spec.Example{
		Script: `pivot("Date", "Device", sum({Clicks}))`,
		Input:  "Date,Device,Clicks\n2026-01-05,phone,10\n2026-01-05,tv,2\n2026-01-06,phone,7\n2026-01-05,phone,5\n",
		Want:   "Date,phone,tv\n2026-01-05,15,2\n2026-01-06,7,\n",
	},
	New: func() spec.Options { return &pivotOptions{} },
}

const maxPivotColumns = 100_000

type pivotOptions struct {
	Keys   []spec.Column `option:"keys" help:"The columns that identify a row of the result. Without any it has one row."`
	Column spec.Column   `option:"column,required" help:"The column whose values name the new columns."`
	Value  spec.Formula  `option:"value,required" help:"What goes in each cell: an aggregate, such as sum({Clicks})."`
}

func (o *pivotOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	sums := planSummary(c, in.Header, append(slices.Clone(o.Keys), o.Column), o.Value)
	sums.Header = sums.Header.With(sums.Results[0].Field(""))
	if len(sums.Calls) == 0 && !c.Failed() {
		c.Errorf(c.At(&o.Value), "value must be an aggregate, as a cell can have many rows; write sum({Name}) or first({Name})")
	}
	return plan.Later(func(run *engine.Run, inputs []engine.Rows) (engine.Rows, error) {
		long, err := spill.All(run, inputs[0])
		if err != nil {
			return engine.Rows{}, err
		}
		labels, err := pivotLabels(run, long.Stream())
		if err != nil {
			return engine.Rows{}, err
		}
		header, columns := pivotHeader(long.Header, labels)
		if len(header) == 0 {
			return engine.Rows{}, errors.New("there are no rows, and so no columns; give pivot some keys")
		}
		free := func() error { long.Free(); return nil }
		return summary.Spread(long.Stream().Then(free), header, columns), nil
	}, summarize(in, sums)).Holding(plan.Groups)
}

// pivotLabels returns the distinct cells of the last column but one, in order.
func pivotLabels(run *engine.Run, long engine.Rows) (labels []string, err error) {
	column := len(long.Header) - 2
	distinct := long.Pick([]int{column})
	distinct = groupby.Apply(distinct, groupby.Step{Keys: []int{0}, Header: distinct.Header, Run: keepFirstRows})
	err = distinct.Each(run, engine.InOrder(func(b *engine.Batch) error {
		for row, label := range b.Texts(0) {
			if len(labels) == maxPivotColumns {
				return b.CellError(row, 0, long.Header[column].Name, errors.New(
					"more than 100,000 different values would each become a column; "+
						"pivot on another column, or use aggregate"))
			}
			labels = append(labels, strings.Clone(label))
		}
		return nil
	}))
	return labels, err
}

// pivotHeader returns the columns of the result, and which of the new ones each label has.
func pivotHeader(long engine.Header, labels []string) (engine.Header, map[string]int) {
	header, value := slices.Clone(long[:len(long)-2]), long[len(long)-1]
	columns := make(map[string]int, len(labels))
	for i, label := range labels {
		field := engine.Field{Name: cmp.Or(label, "(empty)"), Type: value.Type, FromCells: value.FromCells}
		header, columns[label] = append(header, field), i
	}
	return header.Unique(), columns
}
