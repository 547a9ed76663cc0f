package plan

// Output is a column of a node's result.
type Output struct {
	Node   *Node
	Column int
}

// Trace follows a column back through its origins, as far as the nodes that have no input or for which stop holds. It
// returns their columns, and whether the column is a plain copy of those.
func (n *Node) Trace(column int, stop func(*Node) bool) (from []Output, copied bool) {
	seen, copied := map[Output]bool{}, true
	var follow func(Output)
	follow = func(c Output) {
		if seen[c] {
			return
		}
		seen[c] = true
		if len(c.Node.Inputs) == 0 || stop(c.Node) {
			from = append(from, c)
			return
		}
		origin := c.Node.Origin(c.Column)
		copied = copied && origin.Copied
		for _, source := range origin.From {
			follow(Output{c.Node.Inputs[source.Input].Node, source.Index})
		}
	}
	follow(Output{n, column})
	return from, copied
}

// HasRowsOf reports whether the rows of a node are made from those of another. One that only lends columns, as the right
// side of a join does, does not count.
func (n *Node) HasRowsOf(other *Node) bool {
	seen := map[*Node]bool{}
	for pending := []*Node{n}; len(pending) > 0; pending = pending[1:] {
		for i, input := range pending[0].Inputs {
			if (i == 0 || pending[0].stacks) && !seen[input.Node] {
				seen[input.Node], pending = true, append(pending, input.Node)
			}
		}
	}
	return n == other || seen[other]
}
