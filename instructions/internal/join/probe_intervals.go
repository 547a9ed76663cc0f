package join

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/matching"
	"github.com/weft/weft/internal/phrase"
)

// rowsAhead is how long before its turn the spans of a row's key are fetched.
const rowsAhead = 8

// pairByInterval pairs some left rows in an interval join.
func (p *pieces) pairByInterval() (unmatched int, err error) {
	p.found = p.found.slice(0, 0)
	for fetched, limit := 0, p.maxPairs(); p.row < len(p.heads) && len(p.found.left) < limit; p.row++ {
		if p.row+rowsAhead < len(p.heads) {
			p.right.intervals.prefetch(p.glances[p.row+rowsAhead])
		}
		if p.row%rowsAhead == 0 {
			p.right.index.prefetch(p.found.right[fetched:])
			fetched = len(p.found.right)
		}
		if err := p.addOverlapping(p.row); err != nil {
			return 0, err
		}
		if len(p.refs) > 1 {
			p.counts.LeftRepeated++
		} else if len(p.refs) == 0 {
			unmatched++
			p.sampleUnmatched(p.row)
			if p.x.How.keepsUnmatchedLeft() {
				p.found.add(p.row, nil)
			}
		}
	}
	return unmatched, nil
}

// addOverlapping pairs a left row with its partners, and leaves those in p.refs.
func (p *pieces) addOverlapping(row int) error {
	x, found := p.x, &p.found
	refs := p.right.intervals.of(p.glances[row]).Overlapping(p.refs[:0], &p.spans[row], x.DistinctJoin)
	for _, ref := range refs {
		found.add(row, p.right.index.row(ref))
	}
	switch p.refs = refs; {
	case len(refs) == 0:
		return p.checkUnmatchedSpan(row)
	case len(refs) > 1 && x.Relation.rightIsUnique():
		partners := found.right[len(found.right)-len(refs):]
		return p.b.RowError(row, x.brokenRelation(fmt.Sprintf("the row matches both %s and %s",
			p.right.placeOf(p.b.Arena, partners[0]), p.right.placeOf(p.b.Arena, partners[1]))))
	}
	return nil
}

// checkUnmatchedSpan stops the run if a left row may lack a partner only because the script left a question open.
func (m *matches) checkUnmatchedSpan(row int) error {
	x := m.x
	if x.IncludeStop == nil {
		if ref := m.right.intervals.of(m.glances[row]).WithStopDays(m.spans[row], m.right.intervals.spanOf); ref != 0 {
			if err := x.bounds.Check(); err != nil {
				return err
			}
			return m.b.RowError(row, fmt.Errorf("the row at %s has no match, but it would match %s if an interval held "+
				"the whole day that it stops on; write include_stop = true if it does, or include_stop = false if not",
				phrase.Quote(m.b.Row(row)[x.left.start]), m.right.placeOf(m.b.Arena, m.right.index.row(ref))))
		}
	}
	if _, near := slices.BinarySearch(m.near, int32(row)); x.Match == matching.Auto && (near || m.right.index.hasCollision.Load()) {
		return m.checkNearMiss(row)
	}
	return nil
}
