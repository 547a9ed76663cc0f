package join

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/extracts/table"
)

const (
	slotsPerRow   = 2
	indexOverhead = 8 * slotsPerRow
	// rowsPerBuilder keeps a small index to one core.
	rowsPerBuilder = 20_000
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
	removed int64
}

func newIndex(run *table.Run, pile *table.Pile, keepFirst bool) (*index, error) {
	x := &index{pile: pile, slots: table.MakeLarge[uint64](pile.Len()*slotsPerRow + 1)}
	shards := min(run.Workers, pile.Len()/rowsPerBuilder+1)
	var mu sync.Mutex
	err := run.Parallel(shards, func(a *table.Arena, shard int) error {
		b := builder{index: x, keepFirst: keepFirst, shard: uint64(shard), shards: uint64(shards)}
		// Rows go in last to first, so that putting each at the head of its chain leaves them in order.
		for page := pile.Pages() - 1; page >= 0; page-- {
			a.Reset()
			if err := b.insertPage(a, page); err != nil {
				return err
			}
		}
		mu.Lock()
		defer mu.Unlock()
		x.longest, x.removed = max(x.longest, b.longest), x.removed+b.removed
		return nil
	})
	return x, err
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

// candidates returns, for each hash, the first row that might have it, and brings those rows into the cache.
func (x *index) candidates(a *table.Arena, hashes []uint64) []*entry {
	slots := table.MakeDirty[uint64](a, len(hashes))
	for i, hash := range hashes {
		slots[i] = atomic.LoadUint64(&x.slots[x.home(hash)])
	}
	found := table.MakeDirty[*entry](a, len(hashes))
	for i, hash := range hashes {
		slot := slots[i]
		if slot != 0 && (slot^hash)&^linkMask != 0 {
			_, slot = x.seek(x.home(hash)+1, hash)
		}
		if found[i] = nil; slot != 0 {
			found[i] = x.entry(slot)
		}
	}
	x.prefetch(found)
	return found
}

// find returns the first row of each key, or nil. Near lists the keys that met a different one with their hash.
func (x *index) find(a *table.Arena, k *keys) (heads []*entry, near []int32) {
	heads = x.candidates(a, k.hashes)
	for i, head := range heads {
		if head != nil && head.form() != k.forms[i] {
			heads[i] = nil
			if _, slot := x.locate(k.hashes[i], k.forms[i]); slot != 0 {
				heads[i] = x.entry(slot)
			} else {
				near = append(near, int32(i))
			}
		}
	}
	return heads, near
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

// builder inserts the rows of one shard. All rows of a key are in one shard, so builders meet only at free slots.
type builder struct {
	*index
	keepFirst     bool
	shard, shards uint64
	longest       int
	removed       int64
}

func (b *builder) insertPage(a *table.Arena, page int) error {
	records, err := b.pile.Page(a, page)
	if err != nil {
		return err
	}
	hashes, n := table.MakeDirty[uint64](a, len(records)), 0
	for _, r := range records {
		e := (*entry)(r)
		hash := e.word(hashWord)
		// The shard comes from bits that no link overwrites.
		shard, _ := bits.Mul64(hash&^linkMask, b.shards)
		records[n], hashes[n] = r, hash
		if shard == b.shard && !e.is(emptyKey) {
			n++
		}
	}
	b.candidates(a, hashes[:n])
	for i := n - 1; i >= 0; i-- {
		b.insert((*entry)(records[i]), hashes[i], b.pile.Ref(page, records[i]))
	}
	return nil
}

func (b *builder) insert(e *entry, hash uint64, ref table.Ref) {
	own, form := hash&^linkMask|uint64(ref), e.form()
	at, slot := b.locate(hash, form)
	for slot == 0 && !atomic.CompareAndSwapUint64(&b.slots[at], 0, own) {
		at, slot = b.locate(hash, form)
	}
	if slot == 0 {
		b.longest = max(b.longest, 1)
		return
	}
	atomic.StoreUint64(&b.slots[at], own)
	later := b.entry(slot)
	if b.keepFirst {
		later.set(removed)
		b.removed++
		return
	}
	e.setLink(slot & linkMask)
	atomic.AddUint64(e.record().Word(stateWord), uint64(min(later.count(), maxCount-1))<<countShift)
	b.longest = max(b.longest, e.count())
}

// prefetch brings entries into the cache.
func (x *index) prefetch(entries []*entry) {
	x.pile.Prefetch(unsafe.Slice((**table.Record)(unsafe.Pointer(unsafe.SliceData(entries))), len(entries)))
}
