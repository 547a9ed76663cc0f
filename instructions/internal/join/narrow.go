package join

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/matching"
	"github.com/weft/weft/internal/scalar"
)

// columnRanges are the stored ranges of one right key column.
type columnRanges struct {
	part   int
	ranges []engine.KeyRange
	// sorted says that each block's range starts where the one before it ends, or later.
	sorted bool
	wanted []atomic.Bool
}

func (x *execution) keyRanges(right engine.Rows) (all []columnRanges, err error) {
	if right.Blocks == nil || x.Strategy == holdAll {
		return nil, nil
	}
	for part, column := range x.right.keys {
		ranges, err := right.Blocks.Ranges(column)
		if err != nil {
			return nil, err
		}
		sorted, bounded := true, false
		for i, r := range ranges {
			bounded = bounded || r.Max != nil
			sorted = sorted && r.Max != nil && (i == 0 || bytes.Compare(ranges[i-1].Max, r.Min) <= 0)
		}
		if bounded {
			all = append(all, columnRanges{part, ranges, sorted, make([]atomic.Bool, len(ranges))})
		}
	}
	return all, nil
}

// wanted learns from the left side which right rows and blocks can match.
type wanted struct {
	x        *execution
	strategy strategy
	filter   *keyFilter
	ranges   []columnRanges
	// needsRight is set by a date such as 01/05/2026, whose key is not known before the right side is.
	needsRight atomic.Bool
}

func (x *execution) newWanted(left engine.Rows, ranges []columnRanges, s strategy) *wanted {
	return &wanted{x: x, strategy: s, ranges: ranges, filter: newKeyFilter(left.Bytes, x.run.Memory)}
}

func (w *wanted) add(b *engine.Batch) error {
	for _, column := range w.x.left.keys {
		if w.x.Match != matching.Exact && slices.ContainsFunc(b.Texts(column), matching.DependsOnRight) {
			w.needsRight.Store(true)
			return nil
		}
	}
	k, err := w.x.matcher.Left(b, w.x.left.header, w.x.left.keys)
	if err != nil {
		return err
	}
	for _, hash := range k.Hashes {
		w.filter.add(hash)
	}
	for i := range w.ranges {
		r := &w.ranges[i]
		places, known := rangeKeys(b, w.x.left.keys[r.part])
		if known && r.sorted && w.strategy == rowByRow {
			r.lookUp(places)
		} else {
			r.sweep(places, known)
		}
	}
	return nil
}

func rangeKeys(b *engine.Batch, column int) (places [][]byte, known bool) {
	places = engine.MakeDirty[[]byte](b.Arena, b.Len)
	data := b.Arena.Bytes(b.Len * 24)[:0]
	for row, text := range b.Texts(column) {
		start := len(data)
		if data, known = scalar.AppendRangeKey(data, text); !known {
			return nil, false
		}
		places[row] = data[start:]
	}
	return places, true
}

// lookUp searches sorted blocks for each key.
func (r *columnRanges) lookUp(places [][]byte) {
	for _, place := range places {
		i, _ := slices.BinarySearchFunc(r.ranges, place, func(block engine.KeyRange, place []byte) int {
			return bytes.Compare(block.Max, place)
		})
		for ; i < len(r.ranges) && bytes.Compare(r.ranges[i].Min, place) <= 0; i++ {
			r.wanted[i].Store(true)
		}
	}
}

// sweep searches the keys for each block, whatever the blocks' order.
func (r *columnRanges) sweep(places [][]byte, known bool) {
	slices.SortFunc(places, bytes.Compare)
	for i, block := range r.ranges {
		at, _ := slices.BinarySearchFunc(places, block.Min, bytes.Compare)
		if !known || block.Max == nil || at < len(places) && bytes.Compare(places[at], block.Max) <= 0 {
			r.wanted[i].Store(true)
		}
	}
}

// blocks returns those that every key column wants.
func (w *wanted) blocks() (blocks []int) {
	for i := range w.ranges[0].ranges {
		if !slices.ContainsFunc(w.ranges, func(r columnRanges) bool { return !r.wanted[i].Load() }) {
			blocks = append(blocks, i)
		}
	}
	if blocks == nil {
		return []int{0} // whose keys show if nothing matches because the sides have different kinds of date
	}
	return blocks
}

// keyFilter is a Bloom filter of key hashes, with one cache miss per key. What it wrongly lets through costs only
// memory.
type keyFilter struct {
	words []atomic.Uint64
}

func newKeyFilter(leftBytes, memory int64) *keyFilter {
	const minBytes, unknownBytes = 32 << 10, 4 << 20
	size := max(leftBytes/8, minBytes)
	if leftBytes == 0 {
		size = unknownBytes
	}
	return &keyFilter{make([]atomic.Uint64, min(size, memory/8)/8+1)}
}

func (f *keyFilter) place(hash uint64) (*atomic.Uint64, uint64) {
	word := (hash >> 32) * uint64(len(f.words)) >> 32
	return &f.words[word], 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64)
}

func (f *keyFilter) add(hash uint64) {
	if word, bits := f.place(hash); word.Load()&bits != bits {
		word.Or(bits)
	}
}

func (f *keyFilter) mayHold(hash uint64) bool {
	word, bits := f.place(hash)
	return word.Load()&bits == bits
}
