package join

import (
	"github.com/weft/weft/extracts/table"
)

// probeAll streams the left side past the right, and then adds the right rows that nothing matched.
func (x *execution) probeAll(left table.Stream, right *rightSide, visit table.Visit) error {
	var uniqueness *leftKeys
	if x.Relation.leftIsUnique() && !x.How.byInterval() {
		uniqueness = x.newLeftKeys()
		defer uniqueness.pile.Free()
	}
	probed := left.Expand(x.header, func(b *table.Batch) (table.Pieces, error) {
		m, err := x.match(b, right)
		if err == nil {
			err = m.checkAndCount()
		}
		if err == nil && uniqueness != nil {
			err = uniqueness.add(m)
		}
		return m.piece, err
	})
	if err := probed.Each(x.run, visit); err != nil {
		return err
	}
	if uniqueness != nil {
		if err := uniqueness.check(); err != nil {
			return err
		}
	}
	return x.finishRight(right, len(left.Header) > len(x.left.header), visit)
}

// matches is a left batch with the right rows that it meets.
type matches struct {
	x     *execution
	right *rightSide
	b     *table.Batch
	keys  keys
	spans []span // nil unless it is an interval join

	// heads has the first right row with each left row's key, or nil. Near lists those that might be near misses.
	heads []*entry
	near  []int32
	// dropped counts the rows that null_keys removed.
	dropped int

	// row is the next to go into a piece, and pending are the partners that the row before it has left.
	row      int
	pending  []*entry
	partners []*entry
	refs     []table.Ref
}

// match looks the rows of a left batch up. It changes nothing on the right side and counts nothing.
func (x *execution) match(b *table.Batch, right *rightSide) (m *matches, err error) {
	m = &matches{x: x, right: right, b: b}
	if m.keys, err = x.readKeys(b, &x.left); err != nil {
		return m, err
	}
	if m.keys.empty != nil && x.NullKeys == dropNulls {
		m.dropped = b.Len
		m.keys.dropEmpty(b)
		m.dropped -= b.Len
	}
	// Unless empty keys match, the index holds none, so they need no case of their own.
	m.heads, m.near = right.index.find(b.Arena, &m.keys)
	if right.intervals != nil {
		m.spans, err = x.readSpans(b, &x.left)
		right.intervals.prefetch(m.heads)
	}
	return m, err
}

func (m *matches) checkAndCount() error {
	counts := m.x.tally.of(m.b)
	counts.Left.Rows += int64(m.b.Len + m.dropped)
	counts.Left.EmptyKeys += int64(m.dropped + len(table.Where(m.b.Arena, m.keys.empty, true)))
	if m.x.Match == matchAuto && m.spans == nil {
		for _, row := range m.near {
			if err := m.checkNearMiss(int(row)); err != nil {
				return err
			}
		}
	}
	return nil
}

// pairs are the rows of a piece of the result: a left row each, and its partner or nil.
type pairs struct {
	left  []int32
	right []*entry
}

// piece returns the next rows of the result.
func (m *matches) piece() (*table.Batch, bool, error) {
	p, oneEach, err := m.nextPairs()
	if err != nil {
		return nil, false, err
	}
	x, out := m.x, m.b
	x.tally.of(m.b).RowsOut += int64(len(p.left))
	if !oneEach {
		out = m.b.Take(p.left)
	}
	var brought []table.Column
	if len(x.brought) > 0 {
		brought = m.right.broughtColumns(out.Arena, p.right, len(x.brought))
	}
	x.assemble(out, brought, p.right, bothSides)
	if x.leftSplit.isSet() && !oneEach {
		err = x.leftSplit.apply(out, x.header, repeats(p.left, func(a, b int32) bool { return a == b }))
	}
	return out, m.row < len(m.heads) || len(m.pending) > 0, err
}

// nextPairs goes on through the batch until a piece is full. OneEach says that the piece is the batch's rows as
// they are.
func (m *matches) nextPairs() (p pairs, oneEach bool, err error) {
	x, a, first := m.x, m.b.Arena, m.row
	counts := x.tally.of(m.b)
	room := 2*m.b.Len + x.run.BatchRows()
	p = pairs{table.MakeDirty[int32](a, room)[:0], table.MakeDirty[*entry](a, room)[:0]}
	keepUnmatched, keepMatched := x.How.keepsUnmatchedLeft(), x.How != antiJoin
	if m.right.index.longest > 1 && m.spans == nil && first == 0 {
		m.prefetchSeconds()
	}
	bytes, repeated := 4*x.run.BatchBytes, len(m.pending) > 0
	for {
		// A row whose metrics are split keeps all its partners in one piece.
		for len(m.pending) > 0 && (len(p.left) < room && bytes > 0 || x.leftSplit.isSet()) {
			partner := m.pending[0]
			p.left, p.right, m.pending = append(p.left, int32(m.row-1)), append(p.right, partner), m.pending[1:]
			bytes -= len(partner.record().Line())
		}
		if m.row == len(m.heads) || len(p.left) >= room || bytes <= 0 {
			break
		}
		row, head := m.row, m.heads[m.row]
		m.row++
		switch {
		case head == nil && m.spans == nil:
		case m.spans != nil:
			if m.pending, err = m.overlapping(row, counts); err != nil {
				return p, false, err
			}
			head = nil
		default:
			if head.set(matched) {
				counts.Right.Matched += int64(m.right.markFollowers(head))
			}
			if head.count() > 1 && !x.How.onlyFilters() {
				m.pending, head = m.chain(head), nil
			}
		}
		if len(m.pending) > 1 {
			counts.LeftRepeated++
			repeated = true
		}
		switch {
		case len(m.pending) > 0:
			counts.Left.Matched++
		case head != nil:
			counts.Left.Matched++
			if keepMatched {
				p.left, p.right = append(p.left, int32(row)), append(p.right, head)
				bytes -= len(head.record().Line())
			}
		default:
			if len(counts.leftSamples) < maxSamples && !m.keys.isEmpty(row) {
				counts.leftSamples = addSample(counts.leftSamples, m.b, m.keys.forms[row])
			}
			if keepUnmatched {
				p.left, p.right = append(p.left, int32(row)), append(p.right, nil)
			}
		}
	}
	return p, !repeated && first == 0 && len(p.left) == m.b.Len, nil
}

func (m *matches) chain(head *entry) []*entry {
	m.partners = m.partners[:0]
	for e := head; e != nil; e = m.right.index.next(e) {
		m.partners = append(m.partners, e)
	}
	return m.partners
}

// prefetchSeconds brings the next rows of repeated keys into the cache.
func (m *matches) prefetchSeconds() {
	level := table.MakeDirty[*entry](m.b.Arena, len(m.heads))
	copy(level, m.heads)
	for range 2 {
		n := 0
		for _, e := range level {
			if e != nil && e.count() > 1 {
				level[n] = m.right.index.next(e)
				n++
			}
		}
		level = level[:n]
		prefetch(level)
	}
}

// markFollowers marks the other rows of a key whose first row has matched, and returns how many rows it has.
func (r *rightSide) markFollowers(head *entry) int {
	for e := r.index.next(head); e != nil; e = r.index.next(e) {
		e.set(matched)
	}
	return head.count()
}
