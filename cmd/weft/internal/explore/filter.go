package explore

import (
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/syntax"
)

const (
	maxFilterBytes = 2000
	// filterScratch is about the most memory that a filter takes on each core.
	filterScratch = 16 << 20
)

var (
	// multipliers can make a text many times as long, so that a few calls of them would fill any memory.
	multipliers = []string{"repeat", "zfill", "replace", "regex_replace", "join", "map", "toJSON", "toBase64", "url_encode"}
	// loops run their condition once for each item, so each one inside another multiplies the time.
	loops = []string{"any", "all", "find", "filter"}
)

// filter is one condition, which sees its row and nothing else.
//
// Nothing can stop an expression in the middle of a batch, so its limits are kept in two ways. What could multiply its
// cost is refused, which leaves no value longer than the cells and literals that it names together. Then it gets only
// as many rows at a time as fit in filterScratch, and the run may end between any two such pieces.
type filter struct {
	program *expression.Program
	// length is that of its text, and cells how often it names a column.
	length, cells, operations int
}

func newFilter(text string, header engine.Header, zone *time.Location) (*filter, error) {
	if len(text) > maxFilterBytes {
		return nil, fmt.Errorf("a filter may have %d bytes, and this one has %d", maxFilterBytes, len(text))
	}
	root, problems := syntax.ParseExpression("filter", text)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	f := &filter{length: len(text)}
	if err := f.measure(root, false); err != nil {
		return nil, err
	}
	var err error
	f.program, err = expression.New(root).BindCondition(header, &expression.Scope{Zone: zone})
	return f, err
}

// measure counts the parts of an expression, and refuses those that a filter cannot have.
func (f *filter) measure(n *syntax.Node, inLoop bool) error {
	if n == nil {
		return nil
	}
	isCall := n.Kind == syntax.Call || n.Kind == syntax.Method
	isLoop := isCall && slices.Contains(loops, n.Text)
	switch {
	case f.operations > maxFilterBytes: // the middle of a < b < c counts twice
		return diagnostic.Errorf(n.At, "the filter has too many operations; write a simpler one")
	case n.Kind == syntax.Let:
		return diagnostic.Errorf(n.At, "a filter cannot use let; write the value out")
	case n.Kind == syntax.Name && (n.Text == "meta" || n.Text == "params"):
		return diagnostic.Errorf(n.At, "a filter sees only its row, and not %s", n.Text)
	case isCall && slices.Contains(multipliers, n.Text):
		return diagnostic.Errorf(n.At, "a filter cannot use %s, which could take any amount of memory; use it in a script", n.Text)
	case isLoop && inLoop:
		return diagnostic.Errorf(n.At, "a filter cannot use %s inside another function over a list; use it in a script", n.Text)
	case n.Kind == syntax.Column, isCall && n.Text == "col":
		f.cells++
	case len(n.Args) > 0:
		f.operations++
	}
	for _, argument := range n.Args {
		if err := f.measure(argument, inLoop || isLoop); err != nil {
			return err
		}
	}
	return nil
}

func (f *filter) apply(rows engine.Rows) engine.Rows {
	return rows.Expand(rows.Header, func(b *engine.Batch) (engine.Pieces, error) {
		step, to := max(filterScratch/max(f.operations*(f.cells*b.RowBytes()+f.length), 1), 1), 0
		return func() (*engine.Batch, bool, error) {
			from, piece := to, b
			if to = min(from+step, b.Len); to-from < b.Len {
				piece = b.Slice(from, to)
			}
			holds, err := f.program.Holds(piece)
			if err != nil {
				return nil, false, err
			}
			return piece.Take(engine.Where(b.Arena, holds, true)), to < b.Len, nil
		}, nil
	})
}
