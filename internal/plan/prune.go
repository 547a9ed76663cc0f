package plan

import (
	"slices"

	"github.com/weft/weft/internal/engine"
)

// Prune works out which columns of each node are used, given the tables that are wanted whole. A column is used if a
// later node reads it, or copies it to a column that is used. The others may come empty: a Parquet file does not
// unpack them, and a join does not hold them.
//
// A column that is worked out is worked out even if it is not used, so that pruning never hides a bad cell.
//
// Prune also works out where the order of rows is used, for [Node.Unordered].
func (p *Plan) Prune(whole ...*Node) {
	for _, n := range p.Nodes {
		n.used.SetInt64(0)
		n.ordered = n.Shared() || n.readers == 0
	}
	for _, n := range whole {
		n.use(engine.Positions(len(n.Header))...)
		n.ordered = true
	}
	for _, n := range slices.Backward(p.Nodes) {
		keepsPositions := n.RowWise && n.AnyOrder && len(n.Inputs) == 1 && !n.expands
		for _, input := range n.Inputs {
			input.Node.use(input.Read()...)
			input.Node.ordered = input.Node.ordered || !n.Reorders && (n.ordered || !keepsPositions)
		}
		for _, column := range n.Used() {
			for _, from := range n.copies(column) {
				n.Inputs[from.Input].Node.use(from.Index)
			}
		}
	}
}

// Unordered reports whether the node [Node.Streams], and its rows go only to one that [Node.Reorders] them.
func (n *Node) Unordered() bool { return n.Streams && !n.ordered }

func (n *Node) use(columns ...int) {
	for _, column := range columns {
		n.used.SetBit(&n.used, column, 1)
	}
}

// Used returns the columns that [Plan.Prune] found to be used, in order.
func (n *Node) Used() []int {
	return slices.DeleteFunc(engine.Positions(len(n.Header)), func(column int) bool { return n.used.Bit(column) == 0 })
}
