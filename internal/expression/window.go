package expression

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/syntax"
)

// windowFunctions are those that only window has.
var windowFunctions = []function{
	{usage: "lag(x, distance?)", summary: "The value of the row before. `lag(x, 2)` goes two rows back, and `lag(x, \"7d\")` " +
		"takes the row of seven days earlier. It is empty if there is no such row, and an error if there are several."},
	{usage: "lead(x, distance?)", summary: "Like `lag`, for the rows that follow."},
	{usage: "rank()", summary: "The row's place in its group. Ties share a place and leave a gap: 1, 2, 2, 4."},
	{usage: "dense_rank()", summary: "Like `rank`, without gaps: 1, 2, 2, 3."},
	{usage: "row_number()", summary: "The row's position in its group, from 1. Ties keep the order of the input."},
}

// IsWindowFunction reports whether only window has the call's function.
func (a Aggregate) IsWindowFunction() bool {
	return functionNamed(a.Function).family == WindowFunctions
}

// Distance is a number of rows or of days. The zero value is none.
type Distance struct {
	N    int
	Days bool
}

// DistanceAdvice says how to write a [Distance].
const DistanceAdvice = `give a number of rows, as in 7, or of days, as in "7d"`

// ParseDistance reads a result of [Constant] such as 7 or "7d".
func ParseDistance(constant any) (d Distance, ok bool) {
	const most = 1_000_000_000
	var text string
	text, d.Days = strings.CutSuffix(strings.ToLower(fmt.Sprint(constant)), "d")
	d.N, _ = strconv.Atoi(text)
	return d, d.N > 0 && d.N <= most
}

// Window binds the new columns of window. A formula sees its row, the new columns before it, and its calls.
type Window struct {
	// Its columns are the row's, and then each formula's calls followed by its result.
	calls
	formulas []windowFormula
	sources  [][]int       // for each column, those of the row that it is worked out from
	visible  []int         // the columns that are not calls
	named    engine.Header // the same, as a header
}

type windowFormula struct {
	program *Program
	calls   int
}

// NewWindow returns a window over rows of these columns.
func NewWindow(rows engine.Header, scope *Scope) *Window {
	w := &Window{calls: calls{rows: rows, scope: scope, all: slices.Clone(rows)}, named: slices.Clone(rows), visible: engine.Positions(len(rows))}
	for column := range rows {
		w.sources = append(w.sources, []int{column})
	}
	return w
}

// Add binds a new column. It returns its field, and the columns of the input that it is worked out from.
func (w *Window) Add(name string, root *syntax.Node) (field engine.Field, from []int, err error) {
	b, before := newBinder(root, w.all, w.scope), len(w.Calls)
	b.column = func(name string, at diagnostic.Span) value {
		position, err := b.scope.Columns.Find(w.named, name)
		if err != nil {
			return b.errorf(at, "%v", err)
		}
		return b.columnAt(w.visible[position])
	}
	b.aggregate = func(n *syntax.Node) value { return w.add(b, n) }
	program := b.program(b.bind(root))
	for _, call := range w.Calls[before:] {
		w.sources = append(w.sources, call.Columns())
	}
	for _, column := range program.Columns() {
		from = append(from, w.sources[column]...)
	}
	from, field = slices.Compact(slices.Sorted(slices.Values(from))), program.Field(name)
	w.formulas, w.visible = append(w.formulas, windowFormula{program, len(w.Calls) - before}), append(w.visible, len(w.all))
	w.all, w.named, w.sources = append(w.all, field), append(w.named, field), append(w.sources, from)
	return field, from, b.errors.Err()
}

// Complete adds the new columns to a batch, given a column for each of the calls.
func (w *Window) Complete(b *engine.Batch, calls []engine.Column) error {
	for _, f := range w.formulas {
		b.Add(calls[:f.calls]...)
		column, err := f.program.Column(b)
		if err != nil {
			return err
		}
		b.Add(column)
		calls = calls[f.calls:]
	}
	b.Pick(w.visible)
	return nil
}

// windowCall binds a call of one of [windowFunctions].
func (b *binder) windowCall(n *syntax.Node, args []value) (call Aggregate) {
	call.Function = n.Text
	if n.Text != "lag" && n.Text != "lead" {
		if len(args) > 0 {
			b.errorf(n.At, `%s takes no value; write window(order = "Spend", {Place} = %[1]s())`, n.Text)
		}
		return call
	}
	if len(args) == 0 || len(args) > 2 {
		b.errorf(n.At, `%s takes a value, and may take a distance; write %[1]s({Spend}) or %[1]s({Spend}, "7d") ?? 0`, n.Text)
		return call
	}
	b.refuseQuotedName(n.Args[0])
	call.Argument, call.Distance = b.program(args[0]), Distance{N: 1}
	if len(args) == 2 && len(b.errors) == 0 {
		ok := args[1].folded
		if ok {
			call.Distance, ok = ParseDistance(args[1].export())
		}
		if !ok {
			b.errorf(args[1].at, "this is not a distance for all rows; %s", DistanceAdvice)
		}
	}
	return call
}
