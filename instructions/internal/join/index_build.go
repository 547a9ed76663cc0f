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
	// rowsPerTask is enough work to be worth waking a core for, and rowsPerInsert stays in a core's own cache.
	rowsPerTask   = 1 << 13
	rowsPerInsert = 1 << 10
)

// newIndex indexes a buffer in rounds of some pages. The cores deal the rows of a page each out to shards of the keys,
// and then insert a shard each. Rows go in last to first, so that putting each at the head of its chain leaves them
// in order.
func newIndex(run *engine.Run, buffer *spill.Buffer, keepFirst bool) (*index, error) {
	x := &index{buffer: buffer}
	buffer.Table = mem.MakeLarge[uint64](slotsFor(buffer.Len()))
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
	var dealt []dealtPage // the round's pages, last to first
	for end := buffer.Pages(); end > 0; {
		pages := 0
		for rows := 0; pages < end && rows < max(rowsPerRound, shards*rowsPerTask); pages++ {
			rows += buffer.PageLen(end - 1 - pages)
		}
		dealt = append(dealt, make([]dealtPage, max(pages-len(dealt), 0))...)
		err := inParallel(pages, func(b *builder, i int) error { return b.deal(&dealt[i], end-1-i, shards) })
		if err != nil {
			return nil, err
		}
		err = inParallel(shards, func(b *builder, shard int) error {
			hashes, refs := engine.MakeDirty[uint64](b.arena, rowsPerTask)[:0], engine.MakeDirty[spill.Ref](b.arena, rowsPerTask)[:0]
			for i, page := range dealt[:pages] {
				lo, hi := page.starts[shard], page.starts[shard+1]
				hashes, refs = append(hashes, page.hashes[lo:hi]...), append(refs, page.refs[lo:hi]...)
				if len(refs) >= rowsPerInsert || i == pages-1 {
					b.insertAll(hashes, refs)
					hashes, refs = hashes[:0], refs[:0]
				}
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

// dealtPage has the first rows of a page's chains, by shard. Those of a shard lie between two starts, last to first.
type dealtPage struct {
	hashes []uint64
	refs   []spill.Ref
	starts [1<<regionBits + 1]int
}

// deal sorts a page's rows into shards, each of which has some regions of the table. Neighbours with one key are
// chained at once, while they are in this core's cache. Rows that match nothing are left out.
func (b *builder) deal(d *dealtPage, page, shards int) error {
	records, err := b.buffer.Page(b.arena, page)
	hashes, refs := engine.MakeDirty[uint64](b.arena, len(records))[:0], engine.MakeDirty[spill.Ref](b.arena, len(records))[:0]
	shardOf := func(hash uint64) int { return int(hash>>(64-regionBits)) * shards >> regionBits }
	clear(d.starts[:])
	for _, record := range slices.Backward(records) {
		e := (*entry)(record)
		if e.is(emptyKey) {
			continue
		}
		hash, ref := e.word(hashWord), b.buffer.Ref(page, record)
		if last := len(refs) - 1; last >= 0 && hashes[last] == hash && e.form() == b.row(refs[last]).form() {
			b.chain(e, refs[last])
			refs[last] = ref
		} else {
			hashes, refs = append(hashes, hash), append(refs, ref)
			d.starts[shardOf(hash)]++
		}
		b.longest, b.widest = max(b.longest, 1), max(b.widest, len(record.Line()))
	}
	for shard := range shards {
		d.starts[shard+1] += d.starts[shard]
	}
	d.hashes, d.refs = append(d.hashes[:0], hashes...), append(d.refs[:0], refs...)
	for i, hash := range slices.Backward(hashes) {
		at := &d.starts[shardOf(hash)]
		*at--
		d.hashes[*at], d.refs[*at] = hash, refs[i]
	}
	return err
}

// insertAll inserts chains of one shard. Shards meet only at the free slots near a border, and a slot's tag keeps them
// from looking at each other's rows.
func (b *builder) insertAll(hashes []uint64, refs []spill.Ref) {
	defer b.arena.Mark()()
	successors := engine.MakeDirty[spill.Ref](b.arena, len(refs))
	var repeats [window]*entry
	b.eachWindow(b.arena, hashes, func(first int, hits []int32, _ []*entry) {
		for i, hit := range hits {
			repeats[i] = b.row(refs[first+int(hit)])
		}
		b.prefetch(repeats[:len(hits)])
		for i, hash := range windowOf(hashes, first) {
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
	for at := homeIn(b.buffer.Table, hash); ; at++ {
		var slot uint64
		if at, slot = b.seek(at, hash); slot == 0 {
			if atomic.CompareAndSwapUint64(&b.buffer.Table[at], 0, own) {
				return 0
			}
			continue
		}
		if b.row(ref).form() == b.entry(slot).form() {
			atomic.StoreUint64(&b.buffer.Table[at], own)
			return spill.Ref(slot & linkMask)
		}
		b.hasCollision.Store(true)
	}
}

// chain puts the chain that starts at e before the later rows of its key.
func (b *builder) chain(e *entry, next spill.Ref) {
	later := b.row(next)
	*later.record().Word(stateWord) |= follower
	if b.keepFirst {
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
