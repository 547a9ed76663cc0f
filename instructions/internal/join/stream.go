package join

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/matching"
)

// rightRowBits is the part of a result's position that numbers its right row. The bits above number its left row.
const rightRowBits = 40

// rightStream spares a join from holding a large right side, if its reader can put rows in order by their positions.
//
// The left side is indexed. One right row of each key is held and joined as usual, so every check and sample sees
// all the keys. The key's other rows are joined as they are read, and passed on at once.
type rightStream struct {
	x     *execution
	visit engine.Visit
	left  heldSide
	// failure is an error of a later step. From then on all rows are held, so that the run reports the error that
	// is first in the result's order.
	failure engine.Earliest[error]
}

// start follows the last left row. It makes this the join's stream, if the left side allows.
func (s *rightStream) start() (err error) {
	buffer := s.left.buffer
	if buffer.Seal(); buffer.Spilled() || buffer.Len() >= 1<<(64-rightRowBits) {
		return nil
	}
	// With many left rows under a key, the result might have to be counted before it is made.
	if s.left.index, err = newIndex(s.x.run, buffer, false); err == nil && s.left.index.longest <= defaultMaxPerRow {
		s.x.stream = s
	}
	return err
}

// pass joins the rows of a right batch that need not be held, and takes them out of it.
func (s *rightStream) pass(b *engine.Batch, k *matching.Keys) {
	if s.failure.Value() != nil {
		return
	}
	found, counts := s.left.index.find(b.Arena, k), s.x.tally.of(b)
	open, passed := found.hits.slice(0, 0), engine.Make[bool](b.Arena, b.Len)
	for i, row := range found.hits.left {
		head := found.hits.right[i]
		if found.glances[row].state&repeated == 0 {
			if head.mark(matched) {
				continue
			}
			if head.mark(repeated) {
				counts.LeftRepeated += int64(head.count())
			}
		}
		passed[row] = true
		open.add(int(row), head)
	}
	counts.Right.Matched += int64(len(open.left))
	err := b.Emit(func() (*engine.Batch, bool, error) {
		piece := s.join(b, s.nextPairs(b.Arena, &open))
		counts.RowsOut += int64(piece.Len)
		return piece, len(open.left) > 0, nil
	}, s.visit)
	if err != nil {
		s.failure.Offer(b, func() error { return err })
		return
	}
	k.Keep(b, engine.Where(b.Arena, passed, false))
}

// nextPairs takes a piece's worth from open, and puts back each right row that has a further partner.
func (s *rightStream) nextPairs(a *engine.Arena, open *pairs) pairs {
	size := min(len(open.left), pieceGrowth*s.x.run.BatchBytes/(s.left.index.widest+1)+1)
	rest, own := len(open.left)-size, newPairs(a, size)
	own.left, own.right = append(own.left, open.left[rest:]...), append(own.right, open.right[rest:]...)
	*open = open.slice(0, rest)
	for i := 0; i < size && s.left.index.longest > 1; i++ {
		if next := s.left.index.next(own.right[i]); next != nil {
			open.add(int(own.left[i]), next)
		}
	}
	return own
}

// join returns the result of some right rows, each with an entry of the left.
func (s *rightStream) join(b *engine.Batch, own pairs) *engine.Batch {
	x, right := s.x, b.Take(own.left)
	out := s.left.rows(b.Arena, own.right, len(x.usedLeft))
	out.Columns, out.Positions = spread(out, out.Columns, x.usedLeft, len(x.left.header)), right.Positions
	addOrders(out.Positions, own.right)
	right.Pick(x.usedRight)
	x.assemble(out, right.Columns, own.right, bothSides)
	return out
}
