// Package plan describes a run as data: a graph of nodes, each of which makes one table from others.
//
// A [Node] has a function that does its work, and facts about that function: which columns it reads, where each
// column of its result comes from, whether it needs its input's order, what it holds, and which rows it keeps apart.
// The passes over a [Plan] look only at the facts. For a node that states none they assume the worst: it reads every
// column, changes every column, needs the order, holds all rows and mixes them. So a fact that is left out costs
// speed, and only a false one can cost a result.
package plan

import (
	"slices"

	"github.com/weft/weft/internal/engine"
)

// Node is one table of a plan, and how to make it.
type Node struct {
	Header engine.Header
	// Inputs are the tables that it is made from. The first is the one whose rows it works on.
	Inputs []Input

	// RowWise says that each row of the first input gives its rows of the result, in its place, whatever the other
	// rows are. Keys says the same of each group of rows that agree in these columns.
	RowWise bool
	Keys    []int
	// AnyOrder says that another order of the input would change nothing but the order of the result.
	AnyOrder bool
	// Reorders says that the node takes its input in any order and gives the same result, if the rows come with
	// their [engine.Batch.Positions].
	Reorders bool
	// Streams says that the node could hold less if it were free to give its rows that way.
	Streams bool
	Holds   Holding

	// Name is that of the stream or table that the node stands for, if any.
	Name string
	// Step is the number that it was added to its plan with.
	Step int

	stacks  bool           // it has the rows of all its inputs
	expands bool           // a row may become several
	origins map[int]Origin // only those that differ from the default of [Node.Origin]
	make    func(inputs []engine.Rows) engine.Rows
	open    func(*engine.Run, []engine.Rows) (engine.Rows, error)
	state
}

// Input is a table that a node reads.
type Input struct {
	Node *Node
	// Reads lists the columns that the node looks at, if Declared is set. Columns that it only passes on are not
	// among them. If Declared is not set, it looks at all.
	Reads    []int
	Declared bool
}

// Column is a column of one of a node's inputs.
type Column struct{ Input, Index int }

// Origin says where a column of a node's result comes from.
type Origin struct {
	From []Column
	// Copied says that each cell is empty or is, unchanged, that of one of these columns.
	Copied bool
}

// Holding is what a node keeps in memory, or on disk past the budget.
type Holding int

// From the most to the least.
const (
	AllRows Holding = iota
	Groups
	OtherInputs
	Nothing
)

// New returns a node that states no facts. When the plan runs, build is called once, and must read no row itself.
func New(header engine.Header, build func(inputs []engine.Rows) engine.Rows, inputs ...*Node) *Node {
	n := &Node{Header: header, Inputs: make([]Input, len(inputs)), origins: map[int]Origin{}, make: build}
	for i, input := range inputs {
		n.Inputs[i].Node = input
	}
	return n
}

// Later returns a node whose columns come from the data. It has no header until [Plan.Open] has called open.
func Later(open func(run *engine.Run, inputs []engine.Rows) (engine.Rows, error), inputs ...*Node) *Node {
	n := New(nil, nil, inputs...)
	n.open = open
	return n
}

// Deferred reports whether the node comes from [Later] and has not been opened.
func (n *Node) Deferred() bool { return n.open != nil }

// Reading states that the node looks only at these columns of its first input, and at those of earlier calls. It also
// states that the input's columns stay in place unchanged, but for those given to [Node.Making], [Node.Copying] or
// [Node.Rewriting].
func (n *Node) Reading(columns ...int) *Node { return n.ReadingFrom(0, columns...) }

// ReadingFrom is [Node.Reading] for any input.
func (n *Node) ReadingFrom(input int, columns ...int) *Node {
	in := &n.Inputs[input]
	in.Reads, in.Declared = append(in.Reads, columns...), true
	return n
}

// Making states that a column of the result is worked out from these columns of the first input, which are thus read.
func (n *Node) Making(column int, from ...int) *Node {
	return n.Reading(from...).Tracing(column, Origin{From: columnsOf(0, from)})
}

// Copying states that a column of the result is a column of the first input.
func (n *Node) Copying(column, from int) *Node {
	return n.Reading().Tracing(column, Origin{From: []Column{{0, from}}, Copied: true})
}

// Rewriting states that each of these columns is worked out from itself and from what the node has read so far.
func (n *Node) Rewriting(columns ...int) *Node {
	others := n.Reading().reads()
	for _, column := range columns {
		n.Tracing(column, Origin{From: append([]Column{{0, column}}, others...)})
	}
	return n.Reading(columns...)
}

// Tracing states the origin of a column of the result.
func (n *Node) Tracing(column int, origin Origin) *Node {
	n.origins[column] = origin
	return n
}

// RowByRow states that the node takes each row of its first input alone, and holds only its other inputs.
func (n *Node) RowByRow() *Node {
	n.RowWise, n.AnyOrder, n.Holds = true, true, OtherInputs
	return n
}

// ByGroup states that the node takes each group of rows with the same cells in these columns alone, and keeps
// something for each. The keys are thus read.
func (n *Node) ByGroup(keys ...int) *Node {
	n.Keys, n.Holds = keys, Groups
	return n.Reading(keys...)
}

// Holding states what the node holds.
func (n *Node) Holding(what Holding) *Node {
	n.Holds = what
	return n
}

// Origin returns where a column of the result comes from. Unless the node says otherwise, a column that its first
// input has is copied, and any other is worked out from all that the node reads.
func (n *Node) Origin(column int) Origin {
	if origin, ok := n.origins[column]; ok {
		return origin
	}
	if n.keeps(column) {
		return Origin{From: []Column{{0, column}}, Copied: true}
	}
	return Origin{From: n.reads()}
}

// copies is the From of [Node.Origin] if the column is copied, and otherwise nil.
func (n *Node) copies(column int) []Column {
	if _, stated := n.origins[column]; stated || n.keeps(column) {
		if origin := n.Origin(column); origin.Copied {
			return origin.From
		}
	}
	return nil
}

func (n *Node) keeps(column int) bool {
	return len(n.Inputs) > 0 && n.Inputs[0].Declared && column < len(n.Inputs[0].Node.Header)
}

func (n *Node) reads() (all []Column) {
	for i, input := range n.Inputs {
		all = append(all, columnsOf(i, input.Read())...)
	}
	return all
}

// Read returns the columns that the node looks at, once each and in order.
func (in Input) Read() []int {
	if !in.Declared {
		return engine.Positions(len(in.Node.Header))
	}
	return slices.Compact(slices.Sorted(slices.Values(in.Reads)))
}

func columnsOf(input int, indexes []int) []Column {
	columns := make([]Column, len(indexes))
	for i, index := range indexes {
		columns[i] = Column{input, index}
	}
	return columns
}
