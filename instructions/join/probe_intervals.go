package join

import (
	"fmt"

	"github.com/weft/weft/extracts/table"
)

// overlapping returns the partners of a left row in an interval join, and marks them.
func (m *matches) overlapping(row int, counts *counts) ([]*entry, error) {
	x, head, v := m.x, m.heads[row], m.right.intervals
	m.refs, m.partners = m.refs[:0], m.partners[:0]
	if head != nil {
		m.refs = v.overlapping(m.refs, head, m.spans[row], x.DistinctJoin)
	}
	for _, ref := range m.refs {
		e := v.index.entry(uint64(ref))
		m.partners = append(m.partners, e)
		if e.set(matched) {
			counts.Right.Matched++
		} else if x.Relation.leftIsUnique() {
			return nil, fmt.Errorf("relation = %q, but several left rows match %s; %s",
				x.Relation, m.right.placeOf(m.b.Arena, e), relationAdvice)
		}
	}
	if len(m.partners) > 1 && x.Relation.rightIsUnique() {
		return nil, m.b.RowError(row, fmt.Errorf("relation = %q, but the row matches both %s and %s; %s", x.Relation,
			m.right.placeOf(m.b.Arena, m.partners[0]), m.right.placeOf(m.b.Arena, m.partners[1]), relationAdvice))
	}
	if len(m.partners) == 0 {
		return nil, m.checkUnmatchedSpan(row)
	}
	return m.partners, nil
}

// checkUnmatchedSpan stops the run if a left row may lack a partner only because the script left a question open.
func (m *matches) checkUnmatchedSpan(row int) error {
	x := m.x
	if head := m.heads[row]; head != nil && x.IncludeStop == nil {
		if e := m.right.intervals.withStopDays(head, m.spans[row]); e != nil {
			if err := x.bounds.check(); err != nil {
				return err
			}
			return m.b.RowError(row, fmt.Errorf("the row at %s has no match, but it would match %s if an interval held "+
				"the whole day that it stops on; write include_stop = true if it does, or include_stop = false if not",
				table.Quote(m.b.Row(row)[x.left.start]), m.right.placeOf(m.b.Arena, e)))
		}
	}
	if x.Match == matchAuto && len(x.left.keys) > 0 {
		return m.checkNearMiss(row)
	}
	return nil
}
