package join

import (
	"math/bits"
	"slices"
)

// The processor cannot predict how many partners a row has, so the loops in this file use arithmetic where a branch
// would be plainer.

// pairWithChains pairs some left rows where a key may have several right rows.
func (p *pieces) pairWithChains() (unmatched int) {
	first, leastPairs := p.row, 0 // those of a row without a partner
	if p.x.How.keepsUnmatchedLeft() {
		leastPairs = 1
	}
	size, limit := 0, p.maxPairs()
	for ; p.row < len(p.heads) && size < limit; p.row++ {
		partners := p.glances[p.row].count()
		size += max(partners, leastPairs)
		unmatched += 1 - min(partners, 1)
	}
	open := p.placeHeads(first, leastPairs, size)
	p.counts.LeftRepeated += int64(len(open))
	p.followChains(open)
	p.sampleUnmatchedFrom(first)
	return unmatched
}

// placeHeads makes room for the pairs of the rows from first on, and fills in each row's first. It returns the places
// of those that another follows.
func (p *pieces) placeHeads(first, leastPairs, size int) (open []int32) {
	const burst = 4 // a row's number is written this often at once; the next row overwrites the excess
	left, right := slices.Grow(p.found.left[:0], size+burst)[:size+burst], slices.Grow(p.found.right[:0], size+1)[:size+1]
	open = p.open[:p.row-first]
	at, opened := 0, 0
	for row := first; row < p.row; row++ {
		partners := p.glances[row].count()
		*(*[burst]int32)(left[at:]) = [burst]int32{int32(row), int32(row), int32(row), int32(row)}
		for i := burst; i < partners; i++ {
			left[at+i] = int32(row)
		}
		right[at], open[opened] = p.heads[row], int32(at)
		opened += int(uint(1-partners) >> (bits.UintSize - 1))
		at += partners + leastPairs&^int(isSet(uint64(partners)))
	}
	left[size] = -1 // ends the last chain
	p.found = pairs{left[:size], right[:size]}
	return open[:opened]
}

// followChains takes a step along all open chains at a time, so that the cache misses of a step overlap.
func (p *pieces) followChains(open []int32) {
	left, right, index := p.found.left[:len(p.found.left)+1], p.found.right, p.right.index
	for len(open) > 0 {
		reached, still := p.reached[:len(open)], 0
		for i, at := range open {
			reached[i] = index.entry(right[at].link())
		}
		index.prefetch(reached)
		for i, at := range open {
			right[at+1], open[still] = reached[i], at+1
			still += int(1 - isSet(uint64(left[at+2]^left[at])))
		}
		open = open[:still]
	}
}
