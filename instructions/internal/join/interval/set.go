package interval

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/weft/weft/internal/engine/spill"
)

// Item is the span of a right row.
type Item struct {
	start, end bound
	ref        spill.Ref
}

// ItemBytes is the size of an [Item].
const ItemBytes = int(unsafe.Sizeof(Item{}))

// NewItem returns the item of the row at ref.
func NewItem(s Span, ref spill.Ref) Item { return Item{s.start, s.end, ref} }

func (i *Item) overlaps(s Span) bool { return i.start.before(s.end) && s.start.before(i.end) }

// MaxScanned is the most items in a set that are simply all tried. More get a [Tree].
const MaxScanned = 16

// Set is the items under one key.
type Set struct {
	Items []Item
	// Tree comes from [Arrange].
	Tree *Tree
}

// Arrange readies the items of one key for searching, and returns their tree if they need one. With untilNext, each
// lasts until the next later start.
func Arrange(items []Item, untilNext bool) *Tree {
	if untilNext || len(items) > MaxScanned {
		slices.SortFunc(items, func(a, b Item) int { return a.start.compare(b.start) })
	}
	for i, end := len(items)-1, openEnd; untilNext && i >= 0; i-- {
		if i+1 < len(items) && items[i+1].start != items[i].start {
			end = items[i+1].start
		}
		items[i].end = end
	}
	if len(items) <= MaxScanned {
		return nil
	}
	return newTree(items)
}

// Overlapping returns the rows that overlap s, in their order, or only the first of them. It uses the memory of
// found, which must be empty.
func (set Set) Overlapping(found []spill.Ref, s *Span, onlyFirst bool) []spill.Ref {
	if items := set.Items; set.Tree == nil {
		var hits uint64
		start, end := s.start, s.end
		for i := len(items) - 1; i >= 0; i-- {
			hits = hits<<1 | items[i].start.borrow(end)&start.borrow(items[i].end)
		}
		for ; hits != 0; hits &= hits - 1 {
			found = append(found, items[bits.TrailingZeros64(hits)].ref)
		}
	} else {
		found = set.Tree.search(found, 0, len(items), *s, onlyFirst)
	}
	if len(found) > 1 {
		slices.Sort(found)
		if onlyFirst {
			found = found[:1]
		}
	}
	return found
}

// Count is the number of rows that overlap s.
func (set Set) Count(s Span) int {
	if set.Tree != nil {
		return set.Tree.count(s)
	}
	var room [MaxScanned]spill.Ref
	return len(set.Overlapping(room[:0], &s, false))
}

// WithStopDays returns a row that would overlap s if all stop days were included, or 0.
func (set Set) WithStopDays(s Span, spanOf func(spill.Ref) Span) spill.Ref {
	s = s.withStopDay()
	widen := func(i Item) Item {
		// Only an end at the very start of a day can be such a stop, which spares the others a cache miss.
		if i.end.part <= 1 && spanOf(i.ref).stopsOnDay {
			i.end.part = dayEnd
		}
		return i
	}
	if set.Tree != nil {
		if found := set.Tree.widened(widen).search(nil, 0, len(set.Items), s, true); len(found) > 0 {
			return found[0]
		}
		return 0
	}
	for _, i := range set.Items {
		if i.start.before(s.end) && s.start.whole <= i.end.whole {
			if i = widen(i); i.overlaps(s) {
				return i.ref
			}
		}
	}
	return 0
}
