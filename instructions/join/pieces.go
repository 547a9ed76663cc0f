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

func (m *matches) pieces() *pieces {
	room, a := pieceGrowth*m.b.Len, m.b.Arena
	found := pairs{table.MakeDirty[int32](a, room)[:0], table.MakeDirty[*entry](a, room)[:0]}
	return &pieces{matches: m, counts: m.x.tally.of(m.b), found: found}
}

func (p *pieces) next() (out *table.Batch, more bool, err error) {
	if p.sent == len(p.found.left) {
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
	end := p.sent
	for room := pieceGrowth * p.x.run.BatchBytes; end < len(right) && room > 0; end++ {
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

// findPairs goes on through the batch until it has about two batches' worth of pairs.
func (p *pieces) findPairs() (err error) {
	x, first := p.x, p.row
	found, repeated := p.found.slice(0, 0), p.counts.LeftRepeated
	keepUnmatched := x.How.keepsUnmatchedLeft()
	if first == 0 && p.spans == nil && !x.How.onlyFilters() {
		p.prefetchChains()
	}
	row, unmatched := first, 0
	for ; row < len(p.heads) && len(found.left) < 2*len(p.heads); row++ {
		head, before := p.heads[row], len(found.left)
		switch {
		case head != nil && p.spans == nil && head.count() == 1:
			found.add(row, head)
			continue
		case p.spans != nil:
			err = p.addOverlapping(&found, row)
		case head != nil:
			p.addChain(&found, row)
		}
		switch partners := len(found.left) - before; {
		case err != nil:
			return err
		case partners > 1:
			p.counts.LeftRepeated++
		case partners == 0:
			if unmatched++; len(p.counts.leftSamples) < maxSamples && !p.keys.isEmpty(row) {
				p.counts.leftSamples = addSample(p.counts.leftSamples, p.b, p.keys.forms[row])
			}
			if keepUnmatched {
				found.add(row, nil)
			}
		}
	}
	p.counts.Left.Matched += int64(row - first - unmatched)
	if err = p.markPartners(found.right); x.How == antiJoin {
		found = withoutPartners(found)
	}
	p.found, p.row, p.sent = found, row, 0
	p.oneEach = first == 0 && repeated == p.counts.LeftRepeated && len(found.left) == p.b.Len
	return err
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
	if p.right.index.longest == 1 {
		return
	}
	level := table.MakeDirty[*entry](p.b.Arena, len(p.heads))
	copy(level, p.heads)
	for range 2 {
		n := 0
		for _, e := range level {
			if e != nil && e.count() > 1 {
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
