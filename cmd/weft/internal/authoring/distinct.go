package authoring

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// distinctCounter counts different texts in bounded memory, by keeping only the smallest of their hashes. Up to that
// number the count is exact; past it, how densely the hashes lie gives an estimate. The order of adding is irrelevant.
type distinctCounter struct {
	keep  int
	bound uint64 // no greater hash is kept
	// slots is an open hash set, in which 0 is free. With a map, half of a profile's time went here.
	slots []uint64
	used  int
}

func newDistinctCounter(keep int) distinctCounter {
	return distinctCounter{keep: keep, bound: math.MaxUint64, slots: make([]uint64, 4)}
}

func (c *distinctCounter) add(texts []string) {
	for _, text := range texts {
		if hash := max(xxh3.HashString(text), 1); hash <= c.bound {
			c.insert(hash)
		}
		if 2*c.used > len(c.slots) {
			c.rebuild()
		}
	}
}

func (c *distinctCounter) insert(hash uint64) {
	mask := uint64(len(c.slots) - 1)
	for i := hash & mask; c.slots[i] != hash; i = (i + 1) & mask {
		if c.slots[i] == 0 {
			c.slots[i] = hash
			c.used++
			return
		}
	}
}

// rebuild drops the hashes that are too many, and makes room for more.
func (c *distinctCounter) rebuild() {
	hashes := slices.DeleteFunc(c.slots, func(hash uint64) bool { return hash == 0 })
	if len(hashes) > c.keep {
		slices.Sort(hashes)
		hashes, c.bound = hashes[:c.keep], hashes[c.keep-1]
	}
	size := len(c.slots)
	if size < 3*len(hashes) {
		size *= 2
	}
	c.slots, c.used = make([]uint64, size), 0
	for _, hash := range hashes {
		c.insert(hash)
	}
}

func (c *distinctCounter) count() (n int64, exact bool) {
	c.rebuild()
	if c.bound == math.MaxUint64 {
		return int64(c.used), true
	}
	return int64(float64(c.keep-1) * math.MaxUint64 / float64(c.bound)), false
}
