package join

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/instructions/internal/join/interval"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/matching"
)

// heldSide is a side, or one part of it, in memory and ready to be probed. It is the right, except in a [rightStream].
type heldSide struct {
	buffer    *spill.Buffer
	index     *index
	intervals *intervals // nil unless it is an interval join
}

// newBuffer returns a buffer for the entries of a side, which bring these columns.
func (x *execution) newBuffer(s *side, brought []int) *spill.Buffer {
	buffer := spill.NewBuffer(x.run, s.header.Pick(slices.Concat(brought, s.keys)))
	buffer.Overhead = indexOverhead
	if x.How.byInterval() {
		buffer.Overhead += interval.ItemBytes
	}
	return buffer
}

// addEntries adds the rows of a batch to a buffer from newBuffer, with their words from orderWord on.
func (x *execution) addEntries(buffer *spill.Buffer, b engine.Batch, k matching.Keys, s *side, brought []int, words ...[]uint64) error {
	states := x.states(&b, &k, brought)
	if !k.Respelled {
		k.Forms = nil
	}
	b.Pick(slices.Concat(brought, s.keys))
	return buffer.Add(&b, k.Forms, append([][]uint64{k.Hashes, states}, words...)...)
}

// holdRight reads the right side.
func (x *execution) holdRight(n narrowing) (*spill.Buffer, error) {
	buffer, orders := x.newBuffer(&x.right, x.usedRight), x.run.NewOrderer()
	err := n.rows.Each(x.run, func(b *engine.Batch) error {
		k, err := x.admitRight(b, n.filter)
		if err != nil || b.Len == 0 {
			return err
		}
		var words [][]uint64
		if x.stream != nil {
			x.stream.pass(b, &k)
			words = append(words, b.Positions)
		} else if x.How.keepsUnmatchedRight() || x.How.byInterval() || x.rightSplit.isSet() || x.Relation != "" {
			words = append(words, orders.Orders(b))
			scatterEmpty(&k, words[0], x.NullKeys)
		}
		if x.How.byInterval() {
			spans, err := x.bounds.Right(b, x.right.header, x.right.start, x.right.stop)
			if err != nil {
				return err
			}
			words = append(words, interval.Words(b.Arena, spans)...)
		}
		return x.addEntries(buffer, *b, k, &x.right, x.usedRight, words...)
	})
	buffer.Seal()
	return buffer, cmp.Or(err, x.bounds.Check())
}

// admitRight drops the rows that can play no part in the result, and returns the keys of the rest.
func (x *execution) admitRight(b *engine.Batch, filter *keyFilter) (matching.Keys, error) {
	counts := x.tally.of(b)
	counts.Right.Rows += int64(b.Len)
	if x.where != nil {
		wanted, err := x.where.Holds(b)
		if err != nil {
			return matching.Keys{}, err
		}
		counts.RightDeselected += int64(b.Len)
		b.Filter(wanted, true)
		counts.RightDeselected -= int64(b.Len)
	}
	k, err := x.matcher.Right(b, x.right.header, x.right.keys)
	if err != nil || k.Empty == nil && filter == nil {
		return k, err
	}
	keep := filter.mayHold(b.Arena, k.Hashes)
	for row := 0; row < b.Len && len(counts.rightSamples) < maxSamples; row++ {
		if !keep[row] && !k.IsEmpty(row) {
			counts.rightSamples = addSample(counts.rightSamples, b, k.Forms[row])
		}
	}
	for _, row := range engine.Where(b.Arena, k.Empty, true) {
		counts.Right.EmptyKeys++
		keep[row] = keep[row] && (x.NullKeys == matchNulls || x.NullKeys == keepNulls && x.How.keepsUnmatchedRight())
	}
	k.Keep(b, engine.Where(b.Arena, keep, true))
	return k, nil
}

func (x *execution) states(b *engine.Batch, k *matching.Keys, brought []int) []uint64 {
	state := uint64(1 << countShift)
	if k.Respelled || len(x.right.keys) == 0 {
		state |= ownForm
	}
	states := engine.MakeDirty[uint64](b.Arena, b.Len)
	for row, size := range b.EncodedSizes(brought) {
		states[row] = state | uint64(size)
		if k.IsEmpty(row) && x.NullKeys != matchNulls {
			states[row] |= emptyKey
		}
	}
	return states
}

// scatterEmpty gives keys that match nothing a hash each, so that they do not all land in one part of a spill.
func scatterEmpty(k *matching.Keys, distinct []uint64, rule nullKeys) {
	for row, empty := range k.Empty {
		if empty && rule != matchNulls {
			k.Hashes[row] = matching.Combine(0, distinct[row])
		}
	}
}

// index makes a buffer that is in memory ready to be probed.
func (x *execution) index(buffer *spill.Buffer) (*heldSide, error) {
	index, err := newIndex(x.run, buffer, x.keepsFirst())
	if err != nil {
		return nil, err
	}
	right := &heldSide{buffer: buffer, index: index}
	x.tally.total.RightRepeatsRemoved += index.removed
	if x.How.byInterval() {
		right.intervals, err = newIntervals(x.run, index, x.right.stop == absent)
	} else if x.Relation.rightIsUnique() {
		err = x.checkUnique(right, x.rightName)
	}
	return right, err
}

// placeOf names the line of a right row in a message.
func (r *heldSide) placeOf(a *engine.Arena, e *entry) string {
	if place := r.buffer.Batch(a, []*spill.Record{e.record()}).Place(0); place.Line > 0 {
		return fmt.Sprint(place)
	}
	return "the other side"
}

// rows returns the brought cells of entries; nil stands for a row of empty cells.
func (r *heldSide) rows(a *engine.Arena, entries []*entry, width int) *engine.Batch {
	lines, blank := engine.MakeDirty[string](a, len(entries)), engine.BlankLine(width)
	for i, e := range entries {
		if lines[i] = blank; e != nil {
			lines[i] = e.brought()
		}
	}
	return r.buffer.Leading(a, asRecords(entries), lines, width)
}
