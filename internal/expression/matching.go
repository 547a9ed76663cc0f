package expression

import "github.com/weft/weft/internal/syntax"

// Matching returns the pattern if the expression is matching(pattern), which stands for columns in a list of them.
func (e *Expression) Matching() (*Expression, bool) {
	if n := e.root; n.Kind == syntax.Call && n.Text == "matching" && len(n.Args) == 1 {
		return New(n.Args[0]), true
	}
	return nil, false
}
