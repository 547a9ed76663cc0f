package join

import (
	"slices"
	"time"

	"github.com/weft/weft/instructions/internal/join/interval"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/matching"
	queryplan "github.com/weft/weft/internal/plan"
)

// absent stands for a column that was not given.
const absent = interval.NoStop

// plan is the join of the left side with one right side, with every name resolved.
type plan struct {
	*options
	zone   *time.Location
	report *spec.Report
	// unmatched is nil unless someone asks for every unmatched key.
	unmatched *spec.UnmatchedKeys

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

func (s *side) columns() []int {
	return slices.DeleteFunc(append([]int{s.start, s.stop}, s.keys...), func(column int) bool { return column == absent })
}

// leftWidth is the number of left columns in the result.
func (p *plan) leftWidth() int {
	if p.hasIndicator {
		return len(p.left.header) - 1
	}
	return len(p.left.header)
}

// keepsFirst says that only the first right row of a key is indexed.
func (p *plan) keepsFirst() bool { return p.DistinctJoin && !p.How.byInterval() }

// marksEachRow says that each right row that is used gets a mark. Otherwise the first row of a key stands for all.
func (p *plan) marksEachRow() bool { return p.How.byInterval() || p.How.keepsUnmatchedRight() }

// node returns the join as a node, with what it reads and makes.
func (p *plan) node(left, right *spec.Node) (n *spec.Node) {
	n = queryplan.New(p.header, func(in []engine.Rows) engine.Rows { return p.rows(in[0], in[1], n) }, left, right)
	n.Reading(p.left.columns()...).ReadingFrom(1, p.right.columns()...).Holding(queryplan.OtherInputs)
	if p.where != nil {
		n.ReadingFrom(1, p.where.Columns()...)
	}
	width := p.leftWidth()
	if p.hasIndicator {
		n.Reading(width)
	}
	if p.Indicator != "" {
		n.Making(len(p.header)-1, p.left.keys...)
	}
	for i, column := range p.brought {
		n.Tracing(width+i, queryplan.Origin{From: []queryplan.Column{{Input: 1, Index: column}}, Copied: true})
	}
	for i := 0; p.How.keepsUnmatchedRight() && i < len(p.left.keys); i++ {
		from := []queryplan.Column{{Input: 0, Index: p.left.keys[i]}, {Input: 1, Index: p.right.keys[i]}}
		n.Tracing(p.left.keys[i], queryplan.Origin{From: from, Copied: true})
	}
	p.traceSplit(n, p.leftSplit)
	p.traceSplit(n, p.rightSplit)
	if p.rightSplit.isSet() {
		n.Holding(queryplan.AllRows)
	}
	n.Streams = (p.How == innerJoin || p.How == leftJoin) && !p.DistinctJoin && len(p.Prorata) == 0 && p.MaxRows == nil &&
		!p.Relation.rightIsUnique() && p.Strategy != holdAll
	// Anything else looks across the left's rows, or adds rows that belong to none of them.
	if !p.How.keepsUnmatchedRight() && !p.How.byInterval() && len(p.Prorata) == 0 && !p.checksLeftKeys && p.MaxRows == nil {
		n.RowByRow()
	}
	return n
}

// traceSplit states that the columns of a split are worked out from themselves and the weight.
func (p *plan) traceSplit(n *spec.Node, s split) {
	for _, column := range s.columns {
		from := n.Origin(column).From
		if s.weight != absent {
			from = slices.Concat(from, n.Origin(s.weight).From)
		}
		for _, source := range from {
			n.ReadingFrom(source.Input, source.Index)
		}
		n.Tracing(column, queryplan.Origin{From: from})
	}
}

// rows returns the result of the join's node.
func (p *plan) rows(left, right engine.Rows, n *spec.Node) engine.Rows {
	used := n.Used()
	var held, usedRight []int
	for i, column := range p.brought {
		if _, isUsed := slices.BinarySearch(used, p.leftWidth()+i); isUsed || len(p.Prorata) > 0 {
			held, usedRight = append(held, i), append(usedRight, column)
		}
	}
	usedLeft := slices.DeleteFunc(used, func(column int) bool { return column >= p.leftWidth() })
	if p.hasIndicator {
		usedLeft = append(usedLeft, p.leftWidth())
	}
	anyOrder := n.Unordered()
	header := p.header
	if p.rightSplit.isSet() {
		header = header.With(engine.Field{Name: "right row"})
	}
	joined := engine.Rows{Header: header, Each: func(run *engine.Run, visit engine.Visit) error {
		x := &execution{
			plan: p, run: run, header: header, tally: newTally(run),
			held: held, usedLeft: usedLeft, usedRight: usedRight, anyOrder: anyOrder, waiting: n.Waiting(),
			matcher: matching.New(p.Match, p.ConvertKeys, p.zone, len(p.left.keys)),
			bounds:  &interval.Reader{Zone: p.zone, IncludeStop: p.IncludeStop != nil && *p.IncludeStop},
		}
		return x.measureAndJoin(left, right, visit)
	}}
	if left.Bytes > 0 {
		joined.Bytes = left.Bytes + right.Bytes
	}
	if p.rightSplit.isSet() {
		joined = p.splitRight(joined)
	}
	return joined
}
