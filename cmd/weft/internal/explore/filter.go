package explore

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

const (
	maxFilterBytes = 2000
	// A filter gets rows until they could take pieceScratch of memory, and fails if one takes them past maxScratch.
	pieceScratch, maxScratch = 16 << 20, 256 << 20
)

var errLongCells = errors.New("the filter could take too much memory on this row's long cells; write a simpler one")

var (
	// multipliers can make a text many times as long, so that a few calls of them would fill any memory.
	multipliers = []string{"repeat", "zfill", "replace", "regex_replace", "join", "map", "toJSON", "toBase64", "url_encode"}
	// spellers can make a long text of a number that is short to write.
	spellers = []string{"fixed", "str", "string"}
	// loops run their condition once for each item, so each one inside another multiplies the time.
	loops = []string{"any", "all", "find", "filter"}
)

// filter is one condition, which sees its row and nothing else.
//
// Nothing can stop an expression in the middle of a batch, so its limits are kept in two ways. What could multiply its
// cost is refused, which leaves no value longer than the cells and literals that it names together. Then it gets only
// as many rows at a time as fit in pieceScratch, and the run may end between any two such pieces.
type filter struct {
	program *expression.Program
	// literals is the most bytes that do not come from cells, and cells how often it names a column.
	literals, cells, operations int
}

func newFilter(text string, header engine.Header, zone *time.Location) (*filter, error) {
	if len(text) > maxFilterBytes {
		return nil, fmt.Errorf("a filter may have %d bytes, and this one has %d", maxFilterBytes, len(text))
	}
	root, problems := syntax.ParseExpression("filter", text)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	f := &filter{literals: len(text)}
	if err := f.measure(root, false); err != nil {
		return nil, err
	}
	var err error
	f.program, err = expression.BindCondition(root, header, &expression.Scope{Zone: zone})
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
		if isCall && slices.Contains(spellers, n.Text) {
			f.literals += scalar.MaxDigits
		}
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
		sizes, to := b.EncodedSizes(f.program.Columns()), 0
		return func() (*engine.Batch, bool, error) {
			from, scratch := to, 0
			for ; to < b.Len && scratch < pieceScratch; to++ {
				scratch += f.operations * (f.cells*sizes[to] + f.literals)
			}
			if scratch > maxScratch {
				return nil, false, b.RowError(to-1, errLongCells)
			}
			piece := b
			if to-from < b.Len {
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
