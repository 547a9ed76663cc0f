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

// semiJoinFilter learns from the left side which right rows and blocks can match.
type semiJoinFilter struct {
	x        *execution
	strategy strategy
	filter   *keyFilter
	ranges   []columnRanges
	stream   *rightStream // nil unless the left's rows are kept too
	// needsRight is set by a date such as 01/05/2026, whose key is not known before the right side is.
	needsRight atomic.Bool
}

func (f *semiJoinFilter) add(b *engine.Batch) error {
	for _, column := range f.x.left.keys {
		if f.x.Match != matching.Exact && slices.ContainsFunc(b.Texts(column), matching.DependsOnRight) {
			f.needsRight.Store(true)
			return nil
		}
	}
	k, err := f.x.matcher.Left(b, f.x.left.header, f.x.left.keys)
	if err != nil {
		return err
	}
	for _, hash := range k.Hashes {
		f.filter.add(hash)
	}
	for i := range f.ranges {
		r := &f.ranges[i]
		keys, known := rangeKeys(b, f.x.left.keys[r.part])
		if known && r.sorted && f.strategy == rowByRow {
			r.markByKey(keys)
		} else {
			r.markByBlock(keys, known)
		}
	}
	if f.stream != nil {
		return f.x.addEntries(f.stream.left.buffer, *b, k, &f.x.left, f.x.usedLeft, b.Positions)
	}
	return nil
}

func rangeKeys(b *engine.Batch, column int) (keys [][]byte, known bool) {
	keys = engine.MakeDirty[[]byte](b.Arena, b.Len)
	data := b.Arena.Bytes(b.Len * 24)[:0]
	for row, text := range b.Texts(column) {
		start := len(data)
		if data, known = scalar.AppendRangeKey(data, text); !known {
			return nil, false
		}
		keys[row] = data[start:]
	}
	return keys, true
}

// markByKey marks the blocks that may hold a key, by a search of the sorted blocks for each key.
func (r *columnRanges) markByKey(keys [][]byte) {
	for _, key := range keys {
		i, _ := slices.BinarySearchFunc(r.ranges, key, func(block engine.KeyRange, key []byte) int {
			return bytes.Compare(block.Max, key)
		})
		for ; i < len(r.ranges) && bytes.Compare(r.ranges[i].Min, key) <= 0; i++ {
			r.wanted[i].Store(true)
		}
	}
}

// markByBlock does the same by a search of the keys for each block, whatever the blocks' order.
func (r *columnRanges) markByBlock(keys [][]byte, known bool) {
	slices.SortFunc(keys, bytes.Compare)
	for i, block := range r.ranges {
		at, _ := slices.BinarySearchFunc(keys, block.Min, bytes.Compare)
		if !known || block.Max == nil || at < len(keys) && bytes.Compare(keys[at], block.Max) <= 0 {
			r.wanted[i].Store(true)
		}
	}
}

// blocks returns those that every key column wants.
func (f *semiJoinFilter) blocks() (blocks []int) {
	for i := range f.ranges[0].ranges {
		if !slices.ContainsFunc(f.ranges, func(r columnRanges) bool { return !r.wanted[i].Load() }) {
			blocks = append(blocks, i)
		}
	}
	if blocks == nil {
		return []int{0} // One block is still read, to notice if the sides have different kinds of date.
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

func (f *keyFilter) bitsOf(hash uint64) (*atomic.Uint64, uint64) {
	word := (hash >> 32) * uint64(len(f.words)) >> 32
	return &f.words[word], 1<<(hash%64) | 1<<(hash>>6%64) | 1<<(hash>>12%64)
}

func (f *keyFilter) add(hash uint64) {
	if word, bits := f.bitsOf(hash); word.Load()&bits != bits {
		word.Or(bits)
	}
}

// mayHold tests each hash. A nil filter holds all.
func (f *keyFilter) mayHold(a *engine.Arena, hashes []uint64) []bool {
	held := engine.MakeDirty[bool](a, len(hashes))
	for i, hash := range hashes {
		if held[i] = true; f != nil {
			word, bits := f.bitsOf(hash)
			held[i] = word.Load()&bits == bits
		}
	}
	return held
}
