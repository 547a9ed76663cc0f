package join

import (
	"github.com/weft/weft/instructions/internal/join/interval"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/matching"
)

// probeAll streams the left side past the right, and then adds the right rows that nothing matched.
func (x *execution) probeAll(left engine.Rows, right *heldSide, visit engine.Visit) error {
	if x.How.keepsUnmatchedRight() && x.matcher.RightMayHaveDayAndMonth() {
		x.run.StartStacking() // the keys of unmatched right rows follow those of the left
	}
	leftKeys, orderer := spill.NewBuffer(x.run, nil), x.run.NewOrderer()
	leftKeys.Overhead = indexOverhead
	defer leftKeys.Free()
	err := left.Each(x.run, func(b *engine.Batch) error {
		m, err := x.match(b, right)
		if err == nil {
			err = m.checkAndCount()
		}
		if err == nil && x.checksLeftKeys {
			err = m.addKeys(leftKeys, orderer)
		}
		if err != nil {
			return err
		}
		return m.emit(visit)
	})
	if err == nil && x.checksLeftKeys {
		err = x.checkLeftKeys(leftKeys)
	}
	if err != nil {
		return err
	}
	return x.finishRight(right, visit)
}

// manyRows is a growth past which the pieces of one left batch are too many to wait for their turn.
const manyRows = 16

// inSmallPages holds the left side in pages that each become about one piece. Otherwise a core could not pass on the
// pieces of its batch until all those of the batches before it were made.
func (x *execution) inSmallPages(left engine.Rows, right *heldSide) (*spill.Buffer, error) {
	pages := spill.NewBuffer(x.run, left.Header)
	defer pages.Seal()
	return pages, x.eachCount(left, right, func(m *matches, counts []int) (err error) {
		m.countRows(0)
		for lo, hi := 0, 0; lo < len(counts) && err == nil; lo = hi {
			for size := 0; hi < len(counts) && size < 2*x.run.BatchRows(); hi++ {
				size += counts[hi]
			}
			err = pages.Add(m.b.Slice(lo, hi), nil)
		}
		return err
	})
}

// matches is a left batch with the right rows that it meets.
type matches struct {
	x     *execution
	right *heldSide
	b     *engine.Batch
	keys  matching.Keys
	spans []interval.Span // nil unless it is an interval join

	lookup
	// dropped counts the rows that null_keys removed.
	dropped int
}

// match looks the rows of a left batch up. It changes nothing on the right side and counts nothing.
func (x *execution) match(b *engine.Batch, right *heldSide) (m *matches, err error) {
	m = &engine.MakeDirty[matches](b.Arena, 1)[0]
	*m = matches{x: x, right: right, b: b}
	if m.keys, err = x.matcher.Left(b, x.left.header, x.left.keys); err != nil {
		return m, err
	}
	if m.keys.Empty != nil && x.NullKeys == dropNulls {
		m.dropped = b.Len
		m.keys.DropEmpty(b)
		m.dropped -= b.Len
	}
	// Unless empty keys match, the index holds none, so they need no case of their own.
	m.lookup = right.index.find(b.Arena, &m.keys)
	if right.intervals != nil {
		m.spans, err = x.bounds.Left(b, x.left.header, x.left.start, x.left.stop)
	}
	return m, err
}

// countRows counts the dropped rows, and the first n of the others.
func (m *matches) countRows(n int) {
	counts := m.x.tally.of(m.b)
	counts.Left.Rows += int64(m.dropped + n)
	counts.Left.EmptyKeys += int64(m.dropped + len(engine.Where(m.b.Arena, m.keys.Empty[:min(n, len(m.keys.Empty))], true)))
}

func (m *matches) checkAndCount() error {
	m.countRows(m.b.Len)
	if m.x.Match == matching.Auto && m.spans == nil {
		for _, row := range m.near {
			if err := m.checkNearMiss(int(row)); err != nil {
				return err
			}
		}
	}
	return nil
}
