package authoring

import (
	"maps"
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// distinctCounter counts different texts in bounded memory, by keeping only the smallest of their hashes. Up to that
// number the count is exact; past it, how densely the hashes lie gives an estimate. The order of adding is irrelevant.
type distinctCounter struct {
	keep   int
	hashes map[uint64]struct{}
	bound  uint64 // no greater hash is kept
}

func newDistinctCounter(keep int) distinctCounter {
	return distinctCounter{keep, map[uint64]struct{}{}, math.MaxUint64}
}

func (c *distinctCounter) add(text string) {
	if hash := xxh3.HashString(text); hash <= c.bound {
		if c.hashes[hash] = struct{}{}; len(c.hashes) > 2*c.keep {
			c.trim()
		}
	}
}

func (c *distinctCounter) trim() {
	if len(c.hashes) > c.keep {
		c.bound = slices.Sorted(maps.Keys(c.hashes))[c.keep-1]
		maps.DeleteFunc(c.hashes, func(hash uint64, _ struct{}) bool { return hash > c.bound })
	}
}

func (c *distinctCounter) count() (n int64, exact bool) {
	if c.trim(); c.bound == math.MaxUint64 {
		return int64(len(c.hashes)), true
	}
	return int64(float64(c.keep-1) * math.MaxUint64 / float64(c.bound)), false
}
