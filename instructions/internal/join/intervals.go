package join

import (
	"sync"
	"sync/atomic"

	"github.com/weft/weft/instructions/internal/join/interval"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
)

const slotsPerPiece = 16 << 10

// intervals holds the spans of each key's rows side by side. A key's first row links to them.
type intervals struct {
	index *index
	items []interval.Item
	trees map[uint64]*interval.Tree // by link
	// deepest is at least the greatest number of intervals under one key that share a point.
	deepest int
}

// newIntervals takes over the chains of an index. With untilNext, each span lasts until the next later start.
func newIntervals(run *engine.Run, index *index, untilNext bool) (*intervals, error) {
	v := &intervals{
		index: index, items: mem.MakeLarge[interval.Item](index.buffer.Len()),
		trees: map[uint64]*interval.Tree{}, deepest: min(index.longest, interval.MaxScanned),
	}
	var used atomic.Int64
	var mu sync.Mutex
	err := run.Parallel(len(index.buffer.Table)/slotsPerPiece+1, func(a *engine.Arena, piece int) error {
		slots := index.buffer.Table[piece*slotsPerPiece : min((piece+1)*slotsPerPiece, len(index.buffer.Table))]
		heads, refs := engine.MakeDirty[*entry](a, len(slots))[:0], engine.MakeDirty[uint64](a, len(slots))[:0]
		for _, slot := range slots {
			if slot != 0 {
				heads, refs = append(heads, index.entry(slot)), append(refs, slot&linkMask)
			}
		}
		index.prefetch(heads)
		total := 0
		for _, head := range heads {
			total += head.count()
		}
		at := int(used.Add(int64(total))) - total
		for i, head := range heads {
			items := v.items[at : at+head.count()]
			v.fill(items, spill.Ref(refs[i]))
			head.setLink(uint64(at))
			at += len(items)
			if t := interval.Arrange(items, untilNext); t != nil {
				mu.Lock()
				v.trees[head.link()], v.deepest = t, max(v.deepest, t.Depth())
				mu.Unlock()
			}
		}
		return nil
	})
	return v, err
}

// fill follows a key's chain from its first row.
func (v *intervals) fill(items []interval.Item, ref spill.Ref) {
	for i := range items {
		items[i] = interval.NewItem(v.spanOf(ref), ref)
		ref = spill.Ref(v.index.row(ref).link())
	}
}

func (v *intervals) spanOf(ref spill.Ref) interval.Span {
	return interval.SpanOf(v.index.buffer.Record(ref), boundsWord)
}

// of returns the intervals under a key. They are none for the zero glance.
func (v *intervals) of(head glance) interval.Set {
	set := interval.Set{Items: v.items[head.link:][:head.count()]}
	if len(set.Items) > interval.MaxScanned {
		set.Tree = v.trees[head.link]
	}
	return set
}

// prefetch starts to bring the spans of a key into the cache.
func (v *intervals) prefetch(head glance) {
	if n := head.count(); n > 0 {
		mem.Prefetch([]*interval.Item{&v.items[head.link]}, min(n, interval.MaxScanned)*interval.ItemBytes)
	}
}
