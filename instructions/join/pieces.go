package join

import (
	"github.com/weft/weft/extracts/table"
)

// A piece of the result may grow to this many times the size of a batch.
const pieceGrowth = 4

// pairs are rows of the result: a left row each, and its partner or nil.
type pairs struct {
	left  []int32
	right []*entry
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
	refs    []table.Ref // scratch
}

// pieces finds the first pairs now, because what a piece takes from the arena does not last until the next.
func (m *matches) pieces() (*pieces, error) {
	room, a := pieceGrowth*m.b.Len, m.b.Arena
	found := pairs{table.MakeDirty[int32](a, room)[:0], table.MakeDirty[*entry](a, room)[:0]}
	p := &pieces{matches: m, counts: m.x.tally.of(m.b), found: found}
	return p, p.findPairs()
}

func (p *pieces) next() (out *table.Batch, more bool, err error) {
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
	var brought []table.Column
	if len(x.brought) > 0 {
		brought = p.right.broughtColumns(out.Arena, own.right, len(x.brought))
	}
	x.assemble(out, brought, own.right, bothSides)
	if x.leftSplit.isSet() && !p.oneEach {
		err = x.leftSplit.apply(out, x.header, repeats(own.left, func(a, b int32) bool { return a == b }))
	}
	return out, p.row < len(p.heads) || p.sent < len(p.found.left), err
}

// pieceEnd returns the pair at which the next piece is full. A row whose metrics are split stays in one piece.
func (p *pieces) pieceEnd() int {
	left, right := p.found.left, p.found.right
	end, room := p.sent, pieceGrowth*p.x.run.BatchBytes
	if (len(right)-end)*(p.leftBytes+p.right.index.widest) <= room {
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
	first, repeated, unmatched := p.row, p.counts.LeftRepeated, 0
	if p.spans == nil && p.right.index.longest <= 1 {
		unmatched = p.pairWithHeads()
	} else {
		var err error
		if unmatched, err = p.pairWithAll(); err != nil {
			return err
		}
	}
	p.counts.Left.Matched += int64(p.row - first - unmatched)
	err := p.markPartners(p.found.right)
	if p.x.How == antiJoin {
		p.found = withoutPartners(p.found)
	}
	p.sent, p.oneEach = 0, first == 0 && repeated == p.counts.LeftRepeated && len(p.found.left) == p.b.Len
	return err
}

// pairWithHeads pairs the whole batch where no key has a second right row.
func (p *pieces) pairWithHeads() (unmatched int) {
	p.found, p.row = p.hits, len(p.heads)
	if p.x.How.keepsUnmatchedLeft() {
		p.found = pairs{table.Sequence(p.b.Arena, 0, len(p.heads)), p.heads}
	}
	for row := 0; row < len(p.heads) && len(p.counts.leftSamples) < maxSamples; row++ {
		if p.heads[row] == nil {
			p.sampleUnmatched(row)
		}
	}
	return len(p.heads) - len(p.hits.left)
}

// pairWithAll goes on through the batch until it has about two batches' worth of pairs.
func (p *pieces) pairWithAll() (unmatched int, err error) {
	if p.row == 0 && p.spans == nil && !p.x.How.onlyFilters() {
		p.prefetchChains()
	}
	p.found = p.found.slice(0, 0)
	found, keepUnmatched := &p.found, p.x.How.keepsUnmatchedLeft()
	for ; p.row < len(p.heads) && len(found.left) < 2*len(p.heads); p.row++ {
		row, head, before := p.row, p.heads[p.row], len(found.left)
		switch {
		case p.spans != nil:
			if err := p.addOverlapping(found, row); err != nil {
				return 0, err
			}
		case head != nil:
			p.addChain(found, row)
		}
		if partners := len(found.left) - before; partners > 1 {
			p.counts.LeftRepeated++
		} else if partners == 0 {
			unmatched++
			if p.sampleUnmatched(row); keepUnmatched {
				found.add(row, nil)
			}
		}
	}
	return unmatched, nil
}

func (p *pieces) sampleUnmatched(row int) {
	if len(p.counts.leftSamples) < maxSamples && !p.keys.isEmpty(row) {
		p.counts.leftSamples = addSample(p.counts.leftSamples, p.b, p.keys.forms[row])
	}
}

func (p *pieces) addChain(found *pairs, row int) {
	head, index := p.heads[row], p.right.index
	if !p.x.How.onlyFilters() {
		for e := head; e != nil; e = index.next(e) {
			found.add(row, e)
		}
		return
	}
	// The first row stands for all, and the others are marked just once.
	found.add(row, head)
	for e := index.next(head); e != nil && e.set(matched); e = index.next(e) {
		p.counts.Right.Matched++
	}
}

// prefetchChains brings the second and third rows of repeated keys into the cache.
func (p *pieces) prefetchChains() {
	level := table.MakeDirty[*entry](p.b.Arena, len(p.hits.right))
	copy(level, p.hits.right)
	for range 2 {
		n := 0
		for _, e := range level {
			if e.count() > 1 {
				level[n] = p.right.index.next(e)
				n++
			}
		}
		level = level[:n]
		p.right.index.prefetch(level)
	}
}

func (p *pieces) markPartners(partners []*entry) error {
	if p.spans != nil {
		p.right.index.prefetch(partners)
	}
	onlyOnce := p.spans != nil && p.x.Relation.leftIsUnique()
	for _, e := range partners {
		switch {
		case e == nil:
		case e.set(matched):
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
