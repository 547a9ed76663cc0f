package join

import (
	"math/bits"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/matching"
)

// maxSplits is how often a part may be split again, each time into at most 256.
const maxSplits = 3

// positionWord follows the hash of a left row that is held.
const positionWord = 1

// joinInParts joins a right side that does not fit in memory. Both sides are split by hash, so that a key's rows and
// its near misses meet in one part. Each left row carries its position, by which the results are sorted back.
func (x *execution) joinInParts(left engine.Rows, right *spill.Buffer, visit engine.Visit) error {
	x.inParts = true
	lefts, err := x.holdLeft(left)
	if err != nil {
		return err
	}
	defer lefts.Free()
	size := &resultSize{leftRows: int64(lefts.Len())}
	parts := engine.Rows{Header: x.header, Each: func(_ *engine.Run, visit engine.Visit) error {
		return x.eachPart([]*spill.Buffer{right, lefts}, 0, func(part []*spill.Buffer) error {
			right, err := x.index(part[0])
			if err == nil && x.mayExceedMaxRows(right) {
				err = x.checkSize(part[1].Stream(), right, size)
			}
			if err != nil {
				return err
			}
			return x.probeAll(part[1].Positioned(positionWord), right, visit)
		})
	}}
	if x.stream == nil {
		parts = inOrder(parts)
	}
	return parts.Each(x.run, visit)
}

func (x *execution) holdLeft(left engine.Rows) (*spill.Buffer, error) {
	buffer, orders := spill.NewBuffer(x.run, left.Header), x.run.NewOrderer()
	err := left.Each(x.run, func(b *engine.Batch) error {
		k, err := x.matcher.Left(b, x.left.header, x.left.keys)
		if err != nil {
			return err
		}
		if x.stream == nil {
			b.Positions = orders.Orders(b)
		}
		scatterEmpty(&k, b.Positions, x.NullKeys)
		return buffer.Add(b, nil, k.Hashes, b.Positions)
	})
	buffer.Seal()
	return buffer, err
}

// eachPart splits buffers alike until the first fits in memory, and calls do with each set of parts. The rows of one
// key cannot be split, and are loaded whatever their size. A bad row ends only its own part, as a later part may have
// an earlier one.
func (x *execution) eachPart(buffers []*spill.Buffer, splits int, do func([]*spill.Buffer) error) error {
	first := buffers[0]
	if !first.Spilled() || first.Bytes() <= 2*x.run.PartBytes() || splits == maxSplits {
		if err := first.Load(); err != nil {
			return err
		}
		defer spill.FreeAll(buffers)
		return do(buffers)
	}
	n, rows := first.Parts(), first.Len()
	sets := make([][]*spill.Buffer, n)
	for _, buffer := range buffers {
		parts, err := buffer.Split(n, func(r *spill.Record) int {
			part, _ := bits.Mul64(matching.Combine(*r.Word(hashWord), uint64(splits)), uint64(n))
			return int(part)
		})
		if err != nil {
			return err
		}
		for i, part := range parts {
			sets[i] = append(sets[i], part)
		}
	}
	var earliest error
	for _, set := range sets {
		next := splits + 1
		if set[0].Len() == rows {
			next = maxSplits
		}
		switch err := x.eachPart(set, next, do); {
		case err == nil:
		case engine.PositionOf(err) == 0:
			return err
		case earliest == nil || engine.PositionOf(err) < engine.PositionOf(earliest):
			earliest = err
		}
	}
	return earliest
}
