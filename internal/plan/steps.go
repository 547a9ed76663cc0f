package plan

import "github.com/weft/weft/internal/engine"

// Source returns a node of rows that come from outside the plan. If they can leave columns out, they are asked only
// for those that are used.
func Source(rows engine.Rows) *Node {
	n := New(rows.Header, nil).Holding(Nothing)
	n.make = func([]engine.Rows) engine.Rows {
		if used := n.Used(); rows.Project != nil && len(used) < len(rows.Header) {
			rows = rows.Project(used)
		}
		rows.Project = nil
		return rows
	}
	return n
}

// Apply is [New] for a node whose only input is n.
func (n *Node) Apply(header engine.Header, build func(engine.Rows) engine.Rows) *Node {
	return New(header, func(in []engine.Rows) engine.Rows { return build(in[0]) }, n)
}

// Map returns a node that changes each batch in place, on every core.
func (n *Node) Map(header engine.Header, change func(*engine.Batch) error) *Node {
	return n.Apply(header, func(in engine.Rows) engine.Rows { return in.Map(header, change) }).Holding(Nothing)
}

// MapInOrder is [Node.Map] for a change that needs to see one batch at a time, in row order.
func (n *Node) MapInOrder(header engine.Header, change func(*engine.Batch) error) *Node {
	return n.Map(header, engine.InOrder(change))
}

// Expand is [Node.Map] for a change that multiplies rows. See [engine.Rows.Expand].
func (n *Node) Expand(header engine.Header, next func(*engine.Batch) (engine.Pieces, error)) *Node {
	out := n.Apply(header, func(in engine.Rows) engine.Rows { return in.Expand(header, next) })
	out.expands = true
	return out.Holding(Nothing)
}

// Pick returns a node of these columns.
func (n *Node) Pick(columns []int) *Node {
	out := n.Apply(n.Header.Pick(columns), func(in engine.Rows) engine.Rows { return in.Pick(columns) })
	for to, from := range columns {
		out.Copying(to, from)
	}
	return out.RowByRow()
}

// Renamed returns a node of the same cells under another header.
func (n *Node) Renamed(header engine.Header) *Node {
	return n.Apply(header, func(rows engine.Rows) engine.Rows {
		// Blocks would hand out rows under the old names.
		rows.Header, rows.Blocks = header, nil
		return rows
	}).Reading().RowByRow()
}

// Stack returns a node of the rows of others, one after another, matched by column name as by [engine.Stack].
func Stack(nodes ...*Node) *Node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	n := New(nil, func(in []engine.Rows) engine.Rows { return engine.Stack(in...) }, nodes...)
	n.AnyOrder, n.Holds, n.stacks = true, Nothing, true
	for input, node := range nodes {
		var positions []int
		n.Header, positions = engine.MergeHeader(n.Header, node.Header)
		for from, to := range positions {
			n.Tracing(to, Origin{From: append(n.origins[to].From, Column{input, from}), Copied: true})
		}
		n.ReadingFrom(input)
	}
	return n
}
