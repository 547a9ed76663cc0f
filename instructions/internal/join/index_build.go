package join

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
)

const (
	// rowsPerShard keeps a small index to one core.
	rowsPerShard = 20_000
	// rowsPerRound is about how many rows are still in the cores' shared cache after they have been listed.
	rowsPerRound = 1 << 16
)

// newIndex indexes a buffer in rounds of some pages. The cores list the rows of a page each, and then insert those of a
// shard of the keys each. Rows go in last to first, so that putting each at the head of its chain leaves them in order.
func newIndex(run *engine.Run, buffer *spill.Buffer, keepFirst bool) (*index, error) {
	x := &index{buffer: buffer, slots: mem.MakeLarge[uint64](slotsFor(buffer.Len()))}
	shards := min(run.Workers, 1<<regionBits, buffer.Len()/rowsPerShard+1)
	var mu sync.Mutex
	inParallel := func(n int, do func(b *builder, piece int) error) error {
		return run.Parallel(n, func(a *engine.Arena, piece int) error {
			b := &builder{index: x, arena: a, keepFirst: keepFirst}
			err := do(b, piece)
			mu.Lock()
			defer mu.Unlock()
			x.longest, x.widest, x.removed = max(x.longest, b.longest), max(x.widest, b.widest), x.removed+b.removed
			return err
		})
	}
	var lists [][]chainHead // of the round's pages, last to first
	for end := buffer.Pages(); end > 0; {
		pages := 0
		for rows := 0; pages < end && rows < rowsPerRound; pages++ {
			rows += buffer.PageLen(end - 1 - pages)
		}
		lists = append(lists, make([][]chainHead, max(pages-len(lists), 0))...)
		err := inParallel(pages, func(b *builder, i int) (err error) {
			lists[i], err = b.list(lists[i][:0], end-1-i)
			return err
		})
		if err != nil {
			return nil, err
		}
		err = inParallel(shards, func(b *builder, shard int) error {
			for _, list := range lists[:pages] {
				b.arena.Reset()
				b.insertShard(list, uint64(shard), uint64(shards))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		end -= pages
	}
	if x.longest > maxCount {
		return nil, fmt.Errorf("more than %d rows of a side have one key, which is the limit; add a key", maxCount)
	}
	return x, nil
}

// builder does one piece of the work on an index, and counts for it.
type builder struct {
	*index
	arena     *engine.Arena
	keepFirst bool

	longest, widest int
	removed         int64
}

// chainHead is the first row of a chain that is still to be inserted.
type chainHead struct {
	hash uint64
	ref  spill.Ref
}

// list appends a page's rows, last to first. Neighbours with one key are chained at once, while they are in this
// core's cache. Rows that match nothing are left out.
func (b *builder) list(list []chainHead, page int) ([]chainHead, error) {
	records, err := b.buffer.Page(b.arena, page)
	list = slices.Grow(list, len(records))
	var later *entry
	for _, record := range slices.Backward(records) {
		e := (*entry)(record)
		if e.is(emptyKey) {
			continue
		}
		own := chainHead{e.word(hashWord), b.buffer.Ref(page, record)}
		if last := len(list) - 1; last >= 0 && list[last].hash == own.hash && e.form() == later.form() {
			b.chain(e, list[last].ref)
			list = list[:last]
		}
		list, later = append(list, own), e
		b.longest, b.widest = max(b.longest, 1), max(b.widest, len(record.Line()))
	}
	return list, err
}

// insertShard inserts the chains that belong in a shard's regions of the table. Shards meet only at the free slots
// near a border, and a slot's tag keeps them from looking at each other's rows.
func (b *builder) insertShard(list []chainHead, shard, shards uint64) {
	hashes, refs, n := engine.MakeDirty[uint64](b.arena, len(list)), engine.MakeDirty[spill.Ref](b.arena, len(list)), 0
	for _, row := range list {
		hashes[n], refs[n] = row.hash, row.ref
		owner := row.hash >> (64 - regionBits) * shards >> regionBits
		n += int(1 - isSet(owner^shard))
	}
	successors := engine.MakeDirty[spill.Ref](b.arena, n)
	var repeats [window]*entry
	b.eachWindow(b.arena, hashes[:n], func(first int, hits []int32, _ []*entry) {
		for i, hit := range hits {
			repeats[i] = b.row(refs[first+int(hit)])
		}
		b.prefetch(repeats[:len(hits)])
		for i, hash := range windowOf(hashes[:n], first) {
			successors[first+i] = b.insert(hash, refs[first+i])
		}
	})
	// The rows are written to afterwards, because each atomic write to a slot would wait for those before it.
	for i, later := range successors {
		if later != 0 {
			b.chain(b.row(refs[i]), later)
		}
	}
}

// insert makes a row the first of its key, and returns the one that was, or 0.
func (b *builder) insert(hash uint64, ref spill.Ref) (later spill.Ref) {
	own := hash&^linkMask | uint64(ref)
	for at := b.home(hash); ; at++ {
		var slot uint64
		if at, slot = b.seek(at, hash); slot == 0 {
			if atomic.CompareAndSwapUint64(&b.slots[at], 0, own) {
				return 0
			}
			continue
		}
		if b.row(ref).form() == b.entry(slot).form() {
			atomic.StoreUint64(&b.slots[at], own)
			return spill.Ref(slot & linkMask)
		}
		b.hasCollision.Store(true)
	}
}

// chain puts the chain that starts at e before the later rows of its key.
func (b *builder) chain(e *entry, next spill.Ref) {
	later := b.row(next)
	if b.keepFirst {
		*later.record().Word(stateWord) |= removed
		b.removed++
		return
	}
	b.longest = max(b.longest, e.count()+later.count())
	for e != nil {
		following := b.next(e)
		if following == nil {
			e.setLink(uint64(next))
		}
		*e.record().Word(stateWord) += uint64(min(later.count(), maxCount-e.count())) << countShift
		e = following
	}
}
