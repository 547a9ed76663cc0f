package join

import (
	"math/bits"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/matching"
	"github.com/weft/weft/internal/mem"
)

const (
	indexOverhead = 24
	regionBits    = 6
	// window is how many keys go through a stage of the probe together.
	window = 16
)

// index is an open-addressing hash table over a buffer, with one slot per distinct key. A slot holds the Ref of the
// key's first row beside a tag, which is the top 24 bits of its hash, and the rows of a key are chained in order.
//
// It works on many keys at a time, in stages, so that the cache misses of a stage overlap.
type index struct {
	buffer *spill.Buffer // its Table has the slots
	// longest is the greatest number of rows under one key.
	longest int
	// widest is the size of the largest row.
	widest  int
	removed int64
	// hasCollision says that two different keys share a hash, as near misses do.
	hasCollision atomic.Bool
}

// slotsFor gives a small table three slots per row, to avoid collisions, and a large one two, to save memory.
func slotsFor(rows int) int { return 2*rows + min(rows, 1<<18) + 2 }

// homeIn returns the slot at which the search for a hash starts. The hash's top bits choose a region of the table, so
// that each core builds a part of its own. The low bits choose the slot within it, which keeps the rest of the tag
// useful for telling neighbours apart.
func homeIn(table []uint64, hash uint64) int {
	const region = (1<<regionBits - 1) << (64 - regionBits)
	slot, _ := bits.Mul64(hash&region|hash<<(64-spill.RefBits)>>regionBits, uint64(len(table)-1))
	return int(slot)
}

func (x *index) row(ref spill.Ref) *entry { return (*entry)(x.buffer.Record(ref)) }

// entry returns the row that a slot or a link points to.
func (x *index) entry(slot uint64) *entry { return x.row(spill.Ref(slot & linkMask)) }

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
		if at == len(x.buffer.Table) {
			at = 0
		}
		if slot := atomic.LoadUint64(&x.buffer.Table[at]); mismatch(slot, hash) == 0 {
			return at, slot
		}
	}
}

// windowOf returns the values of the window that starts at first, which may lie outside them.
func windowOf[T any](values []T, first int) []T {
	return values[min(max(first, 0), len(values)):min(max(first+window, 0), len(values))]
}

// eachWindow calls visit for each window of hashes, with its candidates. Meanwhile it prefetches the rows of the next
// window, and the slots of the one after that.
func (x *index) eachWindow(a *engine.Arena, hashes []uint64, visit func(first int, hits []int32, found []*entry)) {
	homes, both := x.homes(a, hashes), engine.MakeDirty[candidates](a, 2)
	current, next := &both[0], &both[1]
	for first := -2 * window; first < len(hashes); first += window {
		mem.Prefetch(windowOf(homes, first+2*window), int(unsafe.Sizeof(home{})))
		x.gather(next, windowOf(hashes, first+window), windowOf(homes, first+window))
		if first >= 0 {
			visit(first, current.hits[:current.n], current.found[:current.n])
		}
		current, next = next, current
	}
}

// home is the first slots of a search. Most end within them.
type home [2]uint64

func (x *index) homes(a *engine.Arena, hashes []uint64) []*home {
	homes, table := engine.MakeDirty[*home](a, len(hashes)), x.buffer.Table
	for i, hash := range hashes {
		at := homeIn(table, hash)
		homes[i] = (*home)(table[at : at+2 : at+2])
	}
	return homes
}

// candidates are the hashes of a window whose tag matched a slot, each with the slot's row. Keys are not compared yet.
type candidates struct {
	hits  [window]int32
	found [window]*entry
	n     int
}

// gather finds the candidates of a window. The processor cannot predict whether a probe hits, nor in which of its
// first slots, so neither is branched on.
func (x *index) gather(c *candidates, hashes []uint64, homes []*home) {
	var slots [window]uint64
	n := uint64(0)
	for i, home := range homes[:len(hashes)] {
		hash := hashes[i]
		slot := atomic.LoadUint64(&home[isSet(mismatch(atomic.LoadUint64(&home[0]), hash))])
		if mismatch(slot, hash) != 0 {
			_, slot = x.seek(homeIn(x.buffer.Table, hash)+len(home), hash)
		}
		c.hits[n%window], slots[n%window] = int32(i), slot
		n += isSet(slot)
	}
	for i, slot := range slots[:n] {
		c.found[i] = x.entry(slot)
	}
	c.n = int(n)
	x.prefetch(c.found[:n])
}

// mismatch is 0 if a slot is free, or has the tag of a hash.
func mismatch(slot, hash uint64) uint64 { return (slot & linkMask) * ((slot ^ hash) >> spill.RefBits) }

func isSet(word uint64) (one uint64) {
	if word != 0 {
		one = 1
	}
	return one
}

// lookup is what the index has for the keys of a batch.
type lookup struct {
	// heads has the first row of each key, or nil.
	heads   []*entry
	glances []glance
	// hits are the heads that are not nil.
	hits pairs
	// near lists the keys that were not found, though another key has their tag. They may be near misses.
	near []int32
}

func (x *index) find(a *engine.Arena, k *matching.Keys) lookup {
	n := len(k.Hashes)
	l := lookup{heads: engine.Make[*entry](a, n), glances: engine.Make[glance](a, n), hits: newPairs(a, n)}
	x.eachWindow(a, k.Hashes, func(first int, rows []int32, found []*entry) {
		heads, glances, forms, hits := l.heads[first:], l.glances[first:], k.Forms[first:], l.hits
		for i, head := range found {
			row := int(rows[i])
			if head.form() != forms[row] {
				if head = x.locate(k.Hashes[first+row], forms[row]); head == nil {
					l.near = append(l.near, int32(first+row))
					continue
				}
			}
			heads[row], glances[row] = head, head.glance()
			hits.add(first+row, head)
		}
		l.hits = hits
	})
	return l
}

// locate returns the first row of a key, or nil.
func (x *index) locate(hash uint64, form string) *entry {
	for at, slot := x.seek(homeIn(x.buffer.Table, hash), hash); slot != 0; at, slot = x.seek(at+1, hash) {
		if e := x.entry(slot); e.form() == form {
			return e
		}
	}
	return nil
}

// others returns the first rows of the other keys that might have this hash.
func (x *index) others(hash uint64, form string) (heads []*entry) {
	for at, slot := x.seek(homeIn(x.buffer.Table, hash), hash); slot != 0; at, slot = x.seek(at+1, hash) {
		if e := x.entry(slot); e.form() != form {
			heads = append(heads, e)
		}
	}
	return heads
}

// prefetch brings entries into the cache.
func (x *index) prefetch(entries []*entry) { x.buffer.Prefetch(asRecords(entries)) }
