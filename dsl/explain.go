package dsl

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/plan"
)

// Explanation is what one step of a plan will do. A column of another table than the step's input is named as
// TABLE.COLUMN.
type Explanation struct {
	// Step is the statement's place and instruction, or "input".
	Step string `json:"step"`
	// Waits says that the step is planned only during the run, because the columns of a table are not known before.
	Waits bool `json:"waits,omitempty"`

	Reads []string `json:"reads,omitempty"`
	// Makes has the columns that are not those of the input under the same name. FromData says that they are not known.
	Makes    []Made `json:"makes,omitempty"`
	FromData bool   `json:"columns_from_data,omitempty"`
	// Pruned is the columns of the input, or of the streams that the step reads, which nothing uses.
	Pruned     []string `json:"pruned,omitempty"`
	Holds      []string `json:"holds,omitempty"`
	NeedsOrder bool     `json:"needs_order,omitempty"`
	// Streams says that a later aggregate restores the order, so a join need not hold a right side that is far larger
	// than its left.
	Streams bool `json:"streams,omitempty"`
}

// Made is a column that a step makes, and those that it comes from.
type Made struct {
	Column string   `json:"column"`
	From   []string `json:"from,omitempty"`
}

func (m Made) String() string {
	if len(m.From) == 0 {
		return m.Column
	}
	return m.Column + " from " + strings.Join(m.From, ", ")
}

// Explain describes the input and then each statement.
func (p *Plan) Explain() []Explanation {
	p.nodes.Prune(p.tables.SeenFrom(p.nextWaiting(0))...)
	nodes := map[int][]*plan.Node{}
	for _, n := range p.nodes.Nodes {
		nodes[n.Step] = append(nodes[n.Step], n)
	}
	input := &explainer{Explanation: Explanation{Step: "input", Waits: p.input == nil}, step: &step{from: p.input}}
	if p.input != nil {
		input.addPruned(p.input)
	}
	all := []Explanation{input.Explanation}
	for _, s := range p.steps {
		if !s.isShown() {
			continue
		}
		e := &explainer{Explanation: Explanation{Step: s.report.Place(), Waits: s.waits()}, step: s}
		for _, n := range nodes[s.number] {
			e.addNode(n)
		}
		if s.node != nil {
			e.addResult()
		}
		e.Reads, e.Pruned, e.Holds = unique(e.Reads), unique(e.Pruned), unique(e.Holds)
		all = append(all, e.Explanation)
	}
	return all
}

// explainer sums up the nodes of one statement.
type explainer struct {
	Explanation
	step *step
	// follow, if set, gets each column from outside the statement that is met.
	follow func(plan.Output)
}

func (e *explainer) addNode(n *plan.Node) {
	if len(n.Inputs) == 0 {
		if n.Name != "" {
			e.addPruned(n)
		}
		return
	}
	e.NeedsOrder, e.Streams = e.NeedsOrder || !n.AnyOrder, e.Streams || n.Unordered()
	e.Reads = append(e.Reads, e.reads(n)...)
	switch n.Holds {
	case plan.AllRows:
		e.Holds = append(e.Holds, "all rows")
	case plan.Groups:
		e.Holds = append(e.Holds, "an entry for each key")
	case plan.OtherInputs:
		for _, input := range n.Inputs[1:] {
			e.addTables(input.Node)
		}
	case plan.Nothing:
	}
}

func (e *explainer) addPruned(source *plan.Node) {
	used := source.Used()
	for column := range source.Header {
		if _, isUsed := slices.BinarySearch(used, column); !isUsed {
			e.Pruned = append(e.Pruned, e.name(plan.Output{Node: source, Column: column}))
		}
	}
}

func (e *explainer) addResult() {
	result := e.step.node
	if e.FromData = result.Deferred(); e.FromData {
		return
	}
	for column := range result.Header {
		e.addMade(result, column)
	}
	if e.step.table.Node.Shared() {
		e.Holds = append(e.Holds, "its result, which is read more than once")
	}
}

// addMade lists a column of the statement's result, unless it is that of the input under the same name.
func (e *explainer) addMade(n *plan.Node, column int) {
	name := n.Header[column].Name
	if from, copied := e.sources(n, column); !copied || !slices.Equal(from, []string{name}) {
		e.Makes = append(e.Makes, Made{name, from})
	}
}

// reads names the columns outside the statement that a node looks at.
func (e *explainer) reads(n *plan.Node) (names []string) {
	for _, input := range n.Inputs {
		for _, column := range input.Read() {
			from, _ := e.sources(input.Node, column)
			names = append(names, from...)
		}
	}
	return unique(names)
}

// sources names the columns outside the statement that a column comes from, and reports whether it is their copy.
func (e *explainer) sources(n *plan.Node, column int) (names []string, copied bool) {
	from, copied := n.Trace(column, e.isOutside)
	for _, source := range from {
		if e.follow != nil {
			e.follow(source)
		}
		// The empty tables that only settle an order of columns have no name.
		if source.Node.Name != "" {
			names = append(names, e.name(source))
		}
	}
	return unique(names), copied
}

func (e *explainer) addTables(n *plan.Node) {
	if len(n.Inputs) == 0 || e.isOutside(n) {
		e.Holds = append(e.Holds, "the rows of "+n.Name)
		return
	}
	for _, input := range n.Inputs {
		e.addTables(input.Node)
	}
}

func (e *explainer) isOutside(n *plan.Node) bool { return n.Step != e.step.number }

func (e *explainer) name(c plan.Output) string {
	if c.Node == e.step.from {
		return c.Node.Header[c.Column].Name
	}
	return c.Node.Name + "." + c.Node.Header[c.Column].Name
}

// unique removes the repeats from a list, and keeps its order.
func unique(list []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// KeepsApart reports whether rows with different values in a column of the input never meet. If so, the scripts can
// run on one day of a table at a time, and give that day's part of the whole result, as long as all else that they
// see stays the same: streams, parameters and meta. It also returns the name under which the column comes out
// unchanged, or "" if it does not.
func (p *Plan) KeepsApart(column string) (as string, apart bool) {
	if p.input == nil || p.result.Node == nil || p.nextWaiting(0) < len(p.steps) {
		return "", false
	}
	position, err := p.input.Header.Find(column)
	if err != nil {
		return "", false
	}
	columns, apart := p.nodes.KeepsApart(p.input, position, p.result.Node)
	if len(columns) > 0 {
		as = p.result.Node.Header[columns[0]].Name
	}
	return as, apart
}

// ReadsMeta reports whether the scripts read a field of meta that differs between the extracts of a stream.
func (p *Plan) ReadsMeta() bool { return p.readsMeta }
