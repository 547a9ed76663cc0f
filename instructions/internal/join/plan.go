package join

import (
	"cmp"
	"slices"
	"time"

	"github.com/weft/weft/instructions/internal/join/interval"
	"github.com/weft/weft/instructions/internal/join/matching"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/expression"
)

// absent stands for a column that was not given.
const absent = interval.NoStop

// plan is the join of the left side with one right side, with every name resolved.
type plan struct {
	*options
	zone   *time.Location
	report *spec.Report

	left, right side
	rightName   string
	where       *expression.Program // right_select, or nil

	// brought are the right columns that the probe adds to each left row: those of the result, and then
	// prorata_by if only the split needs it.
	brought []int
	// header is that of the probe's result: the left's columns, the brought ones, and the indicator if any.
	header engine.Header
	// hasIndicator says that the left's last column is the indicator of an earlier right side.
	hasIndicator bool
	// checksLeftKeys says that a repeated left key breaks the relation.
	checksLeftKeys bool

	leftSplit, rightSplit split
}

// side names the columns that the join reads on one side.
type side struct {
	header      engine.Header
	keys        []int
	start, stop int
}

func (s *side) columns() []int { return append([]int{s.start, s.stop}, s.keys...) }

// leftWidth is the number of left columns in the result.
func (p *plan) leftWidth() int {
	if p.hasIndicator {
		return len(p.left.header) - 1
	}
	return len(p.left.header)
}

// stream returns the result.
func (p *plan) stream(left, right engine.Rows) engine.Rows {
	header := p.header
	if p.rightSplit.isSet() {
		header = header.With(engine.Field{Name: "right row"})
	}
	wanted := engine.Positions(len(header))
	joined := engine.Rows{Header: header, Each: func(run *engine.Run, visit engine.Visit) error {
		x := &execution{
			plan: p, run: run, header: header, tally: newTally(run),
			matcher: matching.New(p.Match, p.ConvertKeys, p.zone, len(p.left.keys)),
			bounds:  &interval.Reader{Zone: p.zone, IncludeStop: p.IncludeStop != nil && *p.IncludeStop},
		}
		left, right := x.want(wanted, left, right)
		return x.join(left, right, visit)
	}}
	if !p.leftSplit.isSet() {
		joined.Wanted = func(_ *engine.Run, columns []int) { wanted = header.Among(columns) }
	}
	if left.Bytes > 0 {
		joined.Bytes = left.Bytes + right.Bytes
	}
	if p.rightSplit.isSet() {
		joined = p.splitRight(joined)
	}
	return joined
}

// execution is one run of a plan.
type execution struct {
	*plan
	run *engine.Run
	// header is the plan's, and then the right row's order if right columns are still to be split.
	header engine.Header
	// held are the positions in brought of the columns that are wanted. The others stay empty.
	held    []int
	tally   *tally
	matcher *matching.Matcher
	bounds  *interval.Reader
}

// want works out which columns of each side these columns of the result need.
func (x *execution) want(columns []int, left, right engine.Rows) (engine.Rows, engine.Rows) {
	width := x.leftWidth()
	fromLeft, _ := slices.BinarySearch(columns, width)
	for _, column := range columns[fromLeft:] {
		if column-width < len(x.brought) {
			x.held = append(x.held, column-width)
		}
	}
	lefts := left.Header.Among(columns[:fromLeft], x.left.columns(), []int{width}) // with any earlier indicator
	rights := right.Header.Among(x.heldColumns(), x.right.columns())
	if x.where != nil {
		rights = right.Header.Among(rights, x.where.Columns())
	}
	return left.Wanting(func() []int { return lefts }), right.Wanting(func() []int { return rights })
}

// heldColumns returns the right columns that are brought and wanted.
func (x *execution) heldColumns() []int {
	columns := make([]int, len(x.held))
	for i, position := range x.held {
		columns[i] = x.brought[position]
	}
	return columns
}

func (x *execution) join(left, right engine.Rows, visit engine.Visit) error {
	// A left side that is read more than once is held. Otherwise it streams.
	held, free := spill.Repeatable(left)
	defer free()
	narrowed, err := x.narrow(held, right)
	if err != nil {
		return err
	}
	if narrowed.readLeft {
		left = held
	}
	if x.RightPresorted {
		narrowed.rows = x.checkSorted(narrowed.rows)
	}
	buffer, err := x.holdRight(narrowed)
	if err != nil {
		return err
	}
	x.tally.total.RightUnread = max(narrowed.allRows-x.tally.sum().Right.Rows, 0)
	x.tally.total.Right.Rows += x.tally.total.RightUnread
	defer buffer.Free()
	if buffer.Spilled() {
		x.tally.total.Spilled = true
		err = x.joinInParts(left, buffer, visit)
	} else {
		err = x.joinInMemory(left, held, buffer, visit)
	}
	if err == nil {
		err = cmp.Or(x.bounds.Check(), x.checkFinalSize())
	}
	if err == nil {
		x.report.Joins = append(x.report.Joins, x.tally.report(x.plan, narrowed))
	}
	return err
}

func (x *execution) joinInMemory(left, held engine.Rows, buffer *spill.Buffer, visit engine.Visit) error {
	right, err := x.index(buffer)
	if err != nil {
		return err
	}
	if x.mayExceedMaxRows(right) {
		left = held
		if err := x.checkSize(left, right, new(resultSize)); err != nil {
			return err
		}
	}
	return x.probeAll(left, right, visit)
}
