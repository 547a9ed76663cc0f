package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
)

// withType returns the header after the cells of these columns have been rewritten in a type.
func withType(h engine.Header, to engine.Type, columns ...int) engine.Header {
	if !slices.ContainsFunc(columns, func(column int) bool { return h[column].Type != to || h[column].Fixed != "" }) {
		return h
	}
	h = slices.Clone(h)
	for _, column := range columns {
		h[column].Type, h[column].Fixed = to, ""
	}
	return h
}

// columnsExcept returns the positions of the columns that are not among these, in order.
func columnsExcept(h engine.Header, these []int) []int {
	listed := make([]bool, len(h))
	for _, column := range these {
		listed[column] = true
	}
	return slices.DeleteFunc(engine.Positions(len(h)), func(column int) bool { return listed[column] })
}

func hasColumn(c *spec.Context, h engine.Header, name string) bool {
	_, err := c.Scope.Columns.Find(h, name)
	return err == nil
}

// columnsOrAll returns the positions of the columns that an option lists, or of all if it lists none.
func columnsOrAll(c *spec.Context, h engine.Header, columns []spec.Column) []int {
	if len(columns) == 0 {
		return engine.Positions(len(h))
	}
	return c.DistinctColumns(h, columns)
}

// pickNamed returns these columns of the stream that an option names, or nil if it is nil or lacks one.
func pickNamed(c *spec.Context, option *string, stream *plan.Node, names ...string) *plan.Node {
	if stream == nil {
		return nil
	}
	columns := make([]int, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = stream.Header.Find(name); err != nil {
			c.Errorf(c.At(option), "stream %s needs the columns %s: %v",
				phrase.Quote(*option), phrase.QuoteAll(names, "and"), err)
			return nil
		}
	}
	return stream.Pick(columns)
}

// withConstant returns a table with one more column, which has the same text in every row.
func withConstant(in *plan.Node, field engine.Field, text string) *plan.Node {
	return in.Map(in.Header.With(field), func(b *engine.Batch) error {
		b.Add(b.ConstantColumn(text))
		return nil
	}).Reading().RowByRow()
}

// assignment gives a column, which may be the one after the last, the value of a formula.
type assignment struct {
	column  int
	formula spec.Formula
	value   *expression.Program
}

// isCopy reports whether the value is just another column.
func (a assignment) isCopy() bool {
	_, bare := a.formula.Expression.ColumnName()
	return bare && len(a.value.Columns()) == 1
}

// assign returns the table after some assignments, each of which sees those before it.
func assign(in *plan.Node, header engine.Header, assignments []assignment) *plan.Node {
	out := in.Map(header, func(b *engine.Batch) error {
		for _, a := range assignments {
			column, err := a.value.Column(b)
			if err != nil {
				return err
			}
			if a.column == len(b.Columns) {
				b.Add(column)
			}
			b.Columns[a.column] = column
		}
		return nil
	}).Reading().RowByRow()
	for _, a := range assignments {
		from, copied := []int{}, a.isCopy()
		for _, read := range a.value.Columns() {
			origin := out.Origin(read)
			for _, source := range origin.From {
				from = append(from, source.Index)
			}
			copied = copied && origin.Copied
		}
		trace(out, a.column, copied, slices.Compact(slices.Sorted(slices.Values(from))))
	}
	return out
}

// trace states that a column of a node is a copy of one column of its input, or is worked out from some.
func trace(n *plan.Node, column int, copied bool, from []int) {
	if copied {
		n.Copying(column, from[0])
	} else {
		n.Making(column, from...)
	}
}

// grouped returns the node of a step that keeps something for each key.
func grouped(in *plan.Node, step groupby.Step) *plan.Node {
	apply := func(rows engine.Rows) engine.Rows { return groupby.Apply(rows, step) }
	return in.Apply(step.Header, apply).Holding(plan.Groups)
}
