package plan

import "slices"

// KeepsApart reports whether rows of the input that differ in one column are kept apart all the way to the result.
// If so, and the input is cut into parts that share no value of the column, such as days, then running the plan on
// each part and stacking the results gives the result of the whole, and a part fails only if the whole would.
//
// It also returns the columns of the result that are still that column, unchanged. There may be none.
func (p *Plan) KeepsApart(input *Node, column int, result *Node) (columns []int, apart bool) {
	// Every node that depends on the input has an entry: its columns that are the given one. Tables that the result
	// does not read count too, since they can stop the run.
	carried := map[*Node][]int{input: {column}}
	depends := func(in Input) bool {
		_, ok := carried[in.Node]
		return ok
	}
	for _, n := range p.Nodes {
		if !slices.ContainsFunc(n.Inputs, depends) {
			continue
		}
		isCarried := func(column int) bool { return slices.Contains(carried[n.Inputs[0].Node], column) }
		if slices.ContainsFunc(n.Inputs[1:], depends) || !n.RowWise && !slices.ContainsFunc(n.Keys, isCarried) {
			return nil, false
		}
		carried[n] = nil
		for c := range n.Header {
			if from := n.copies(c); len(from) == 1 && from[0].Input == 0 && isCarried(from[0].Index) {
				carried[n] = append(carried[n], c)
			}
		}
	}
	columns, apart = carried[result]
	return columns, apart
}
