package join

import (
	"math/bits"
	"sync/atomic"

	"github.com/weft/weft/extracts/table"
)

const (
	slotsPerRow   = 2
	indexOverhead = 8 * slotsPerRow
	// window is how many keys go through the stages together. With more, the first would leave the cache again.
	window = 256
)

// index is an open-addressing hash table over a pile, with one slot per distinct key. A slot holds the Ref of the
// key's first row beside 24 bits of its hash, and the rows of a key are chained in order.
//
// It works on many keys at a time, in stages, so that the cache misses of a stage overlap.
type index struct {
	pile  *table.Pile
	slots []uint64
	// longest is the greatest number of rows under one key.
	longest int
	// widest is the size of the largest row.
	widest  int
	removed int64
	// alike says that two different keys share a hash, as near misses do.
	alike atomic.Bool
}

func (x *index) home(hash uint64) int {
	// The top bits of the hash are in the slot already, so the slot is chosen by the others.
	slot, _ := bits.Mul64(hash<<(64-table.RefBits), uint64(len(x.slots)))
	return int(slot)
}

func (x *index) entry(slot uint64) *entry { return (*entry)(x.pile.Record(table.Ref(slot & linkMask))) }

// next returns the row after e under the same key, or nil.
func (x *index) next(e *entry) *entry {
	if e.count() == 1 {
		return nil
	}
	return x.entry(e.link())
}

// seek returns the first slot from at on that is free or might hold the hash.
func (x *index) seek(at int, hash uint64) (int, uint64) {
	for ; ; at++ {
		if at == len(x.slots) {
			at = 0
		}
		if slot := atomic.LoadUint64(&x.slots[at]); slot == 0 || (slot^hash)&^linkMask == 0 {
			return at, slot
		}
	}
}

// scratch is the memory that a window needs.
type scratch struct {
	slots   [window]uint64
	pending [window]int32
	found   [window]*entry
}

// candidates returns the keys of a window whose hash some row might have, and the first such row of each, already in
// the cache. Whether a probe hits cannot be predicted, so the loops compute where others would branch.
func (x *index) candidates(s *scratch, hashes []uint64) (hits []int32, found []*entry) {
	slots, pending := s.slots[:len(hashes)], s.pending[:len(hashes)]
	for i, hash := range hashes {
		slots[i] = atomic.LoadUint64(&x.slots[x.home(hash)])
	}
	n := 0
	for i, hash := range hashes {
		pending[n] = int32(i)
		n += collides(slots[i], hash)
	}
	for step := 1; n > 0; step++ {
		again := pending[:n]
		n = 0
		for _, i := range again {
			at := x.home(hashes[i]) + step
			if at >= len(x.slots) {
				at -= len(x.slots)
			}
			slots[i], pending[n] = atomic.LoadUint64(&x.slots[at]), i
			n += collides(slots[i], hashes[i])
		}
	}
	hits = pending
	for i, slot := range slots {
		hits[n], slots[n] = int32(i), slot
		n += isSet(slot)
	}
	found = s.found[:n]
	for i := range found {
		found[i] = x.entry(slots[i])
	}
	x.prefetch(found)
	return hits[:n], found
}

// collides is 1 if a slot is taken by another hash, and else 0.
func collides(slot, hash uint64) int { return isSet(slot) & isSet((slot^hash)&^linkMask) }

func isSet(word uint64) int { return int((word | -word) >> 63) }

// lookup is what the index has for the keys of a batch.
type lookup struct {
	// heads has the first row of each key, or nil.
	heads []*entry
	// hits are the heads that are not nil.
	hits pairs
	// near lists the keys that were not found but met another with their hash.
	near []int32
}

func (x *index) find(a *table.Arena, k *keys) lookup {
	n := len(k.hashes)
	l := lookup{heads: table.Make[*entry](a, n), hits: newPairs(a, n)}
	var s scratch
	for first := 0; first < n; first += window {
		rows, found := x.candidates(&s, k.hashes[first:min(first+window, n)])
		for i, head := range found {
			row := first + int(rows[i])
			if head.form() != k.forms[row] {
				_, slot := x.locate(k.hashes[row], k.forms[row])
				if slot == 0 {
					l.near = append(l.near, int32(row))
					continue
				}
				head = x.entry(slot)
			}
			l.heads[row] = head
			l.hits.add(row, head)
		}
	}
	return l
}

// locate returns the slot of a key, or the free one where it would go.
func (x *index) locate(hash uint64, form string) (at int, slot uint64) {
	for at = x.home(hash); ; at++ {
		if at, slot = x.seek(at, hash); slot == 0 || x.entry(slot).form() == form {
			return at, slot
		}
	}
}

// others returns the first rows of the other keys that might have this hash.
func (x *index) others(hash uint64, form string) (heads []*entry) {
	for at, slot := x.seek(x.home(hash), hash); slot != 0; at, slot = x.seek(at+1, hash) {
		if e := x.entry(slot); e.form() != form {
			heads = append(heads, e)
		}
	}
	return heads
}

// prefetch brings entries into the cache.
func (x *index) prefetch(entries []*entry) { x.pile.Prefetch(asRecords(entries)) }
