package join

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
)

const (
	// A piece of the result may grow to this many times the size of a batch.
	pieceGrowth = 4
	// narrowRow is about the scratch memory that a join takes for a row anyway.
	narrowRow = 256
)

// pairs are rows of the result: a left row each, and its partner or nil.
type pairs struct {
	left  []int32
	right []*entry
}

func newPairs(a *engine.Arena, room int) pairs {
	return pairs{engine.MakeDirty[int32](a, room)[:0], engine.MakeDirty[*entry](a, room)[:0]}
}

func (p *pairs) add(row int, partner *entry) {
	p.left, p.right = append(p.left, int32(row)), append(p.right, partner)
}

func (p *pairs) slice(lo, hi int) pairs { return pairs{p.left[lo:hi], p.right[lo:hi]} }

// pieces makes the result of a left batch, a bounded piece at a time.
type pieces struct {
	*matches
	counts *counts

	// found holds the pairs of some left rows before row. Those from sent on are in no piece yet.
	found     pairs
	row, sent int
	// oneEach says that the pairs are the batch's rows as they are.
	oneEach bool
	// leftBytes is the size of an average left row, or 0 if the batch is not to be cut.
	leftBytes int

	// Scratch memory.
	open    []int32
	reached []*entry
	refs    []spill.Ref
}

// emit passes on the result of a left batch. It finds the first pairs at once, so that they lie in the memory of the
// batch. The memory that a piece takes is reused for the next.
func (m *matches) emit(visit engine.Visit) error {
	a, n := m.b.Arena, m.b.Len
	p := &engine.MakeDirty[pieces](a, 1)[0]
	*p = pieces{matches: m, counts: m.x.tally.of(m.b)}
	if m.spans != nil {
		p.found = newPairs(a, pieceGrowth*n)
	} else if m.right.index.longest > 1 && !m.x.How.onlyFilters() {
		p.found = newPairs(a, pieceGrowth*n)
		p.open, p.reached = engine.MakeDirty[int32](a, n), engine.MakeDirty[*entry](a, n)
	}
	if err := p.findPairs(); err != nil || n == 0 {
		return err
	}
	// A batch that only gains a few cells stays whole, at no cost for each column that it has.
	if !p.oneEach || p.row < n || m.right.index.widest > narrowRow {
		p.leftBytes = m.b.RowBytes()
		return m.b.Emit(p.next, visit)
	}
	out, _, err := p.next()
	if err != nil {
		return err
	}
	return visit(out)
}

func (p *pieces) next() (out *engine.Batch, more bool, err error) {
	if p.sent == len(p.found.left) && p.row < len(p.heads) {
		if err := p.findPairs(); err != nil {
			return nil, false, err
		}
	}
	x, own := p.x, p.found.slice(p.sent, p.pieceEnd())
	p.sent += len(own.left)
	p.counts.RowsOut += int64(len(own.left))
	if out = p.b; !p.oneEach || len(own.left) < out.Len {
		out = out.Take(own.left)
	}
	var held []engine.Column
	if len(x.held) > 0 {
		held = p.right.rows(out.Arena, own.right, len(x.held)).Columns
	}
	if x.stream != nil {
		addOrders(out.Positions, own.right)
	}
	x.assemble(out, held, own.right, bothSides)
	if x.leftSplit.isSet() {
		err = x.leftSplit.apply(out, x.header, 0, repeats(own.left, func(a, b int32) bool { return a == b }))
	}
	return out, p.row < len(p.heads) || p.sent < len(p.found.left), err
}

// pieceEnd returns the pair at which the next piece is full. A row whose metrics are split stays in one piece.
func (p *pieces) pieceEnd() int {
	left, right := p.found.left, p.found.right
	end, room := p.sent, pieceGrowth*p.x.run.BatchBytes
	if p.leftBytes == 0 || (len(right)-end)*(p.leftBytes+p.right.index.widest) <= room {
		return len(right)
	}
	for ; end < len(right) && room > 0; end++ {
		if right[end] != nil {
			room -= len(right[end].record().Line())
		}
		room -= p.leftBytes
	}
	for p.x.leftSplit.isSet() && end < len(left) && left[end] == left[end-1] {
		end++
	}
	return end
}

func (p *pieces) findPairs() error {
	first, repeatedBefore, unmatched := p.row, p.counts.LeftRepeated, 0
	switch {
	case p.spans != nil:
		var err error
		if unmatched, err = p.pairByInterval(); err != nil {
			return err
		}
	case p.open != nil:
		unmatched = p.pairWithChains()
	default:
		unmatched = p.pairWithHeads()
	}
	p.counts.Left.Matched += int64(p.row - first - unmatched)
	var err error
	if p.x.marksEachRow() {
		err = p.markPartners()
	} else if first == 0 {
		p.markHeads()
	}
	if p.x.How == antiJoin {
		p.found = withoutPartners(p.found)
	}
	p.sent, p.oneEach = 0, first == 0 && repeatedBefore == p.counts.LeftRepeated && len(p.found.left) == p.b.Len
	return err
}

// pairWithHeads pairs the whole batch where a key's first right row is all that the result needs.
func (p *pieces) pairWithHeads() (unmatched int) {
	p.found, p.row = p.hits, len(p.heads)
	if p.x.How.keepsUnmatchedLeft() {
		p.found = pairs{engine.Sequence(p.b.Arena, 0, len(p.heads)), p.heads}
	}
	if unmatched = len(p.heads) - len(p.hits.left); unmatched > 0 {
		p.sampleUnmatchedFrom(0)
	}
	return unmatched
}

// maxPairs is the number of pairs past which no further row is paired before those so far are sent.
func (p *pieces) maxPairs() int { return 2 * max(len(p.heads), p.x.run.BatchRows()) }

// sampleUnmatchedFrom samples the paired rows, from first on, whose keys are not on the right.
func (p *pieces) sampleUnmatchedFrom(first int) {
	for row := first; row < p.row && (len(p.counts.leftSamples) < maxSamples || p.x.unmatched != nil); row++ {
		if p.heads[row] == nil {
			p.sampleUnmatched(row)
		}
	}
}

func (p *pieces) sampleUnmatched(row int) {
	if p.x.unmatched != nil && (!p.keys.IsEmpty(row) || p.x.NullKeys == matchNulls) {
		p.x.unmatched.Left(p.keys.Forms[row])
	}
	if len(p.counts.leftSamples) < maxSamples && !p.keys.IsEmpty(row) {
		p.counts.leftSamples = addSample(p.counts.leftSamples, p.b, p.keys.Forms[row])
	}
}

func (p *pieces) markHeads() {
	for i, row := range p.hits.left {
		if head := p.glances[row]; head.state&matched == 0 && p.hits.right[i].mark(matched) {
			p.counts.Right.Matched += int64(head.count())
		}
	}
}

func (p *pieces) markPartners() error {
	onlyOnce := p.spans != nil && p.x.Relation.leftIsUnique()
	for _, e := range p.found.right {
		switch {
		case e == nil:
		case e.mark(matched):
			p.counts.Right.Matched++
		case onlyOnce:
			return p.x.brokenRelation("several left rows match " + p.right.placeOf(p.b.Arena, e))
		}
	}
	return nil
}

func withoutPartners(all pairs) pairs {
	alone := all.slice(0, 0)
	for i, partner := range all.right {
		if partner == nil {
			alone.add(int(all.left[i]), nil)
		}
	}
	return alone
}
