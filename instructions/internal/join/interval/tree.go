package interval

import (
	"math"
	"slices"
	"sort"
	"sync"

	"github.com/weft/weft/internal/engine/spill"
)

// Tree finds overlaps among items that are sorted by start. The middle item of a range is that range's root.
type Tree struct {
	items []Item
	nodes []node
	ends  []bound // sorted

	widen sync.Once
	wide  *Tree
}

// node sums up the range whose root it is.
type node struct {
	latestEnd bound
	firstRef  spill.Ref
}

func newTree(items []Item) *Tree {
	t := &Tree{items: items, nodes: make([]node, len(items)), ends: make([]bound, len(items))}
	t.summarize(0, len(items))
	for i := range items {
		t.ends[i] = items[i].end
	}
	slices.SortFunc(t.ends, bound.compare)
	return t
}

func (t *Tree) summarize(lo, hi int) node {
	if lo == hi {
		return node{openStart, math.MaxUint64}
	}
	mid := (lo + hi) / 2
	n := node{t.items[mid].end, t.items[mid].ref}
	for _, child := range [...]node{t.summarize(lo, mid), t.summarize(mid+1, hi)} {
		if n.firstRef = min(n.firstRef, child.firstRef); n.latestEnd.before(child.latestEnd) {
			n.latestEnd = child.latestEnd
		}
	}
	t.nodes[mid] = n
	return n
}

// search appends the overlaps of s in a range, in no set order. With onlyFirst, found is the earliest row so far.
func (t *Tree) search(found []spill.Ref, lo, hi int, s Span, onlyFirst bool) []spill.Ref {
	mid := (lo + hi) / 2
	if lo == hi || !s.start.before(t.nodes[mid].latestEnd) || !t.items[lo].start.before(s.end) ||
		onlyFirst && len(found) > 0 && found[0] <= t.nodes[mid].firstRef {
		return found
	}
	if root := &t.items[mid]; root.overlaps(s) {
		if onlyFirst && len(found) > 0 {
			found[0] = min(found[0], root.ref)
		} else {
			found = append(found, root.ref)
		}
	}
	// The half with the earliest row goes first, so that what it finds rules the other half out.
	if onlyFirst && mid+1 < hi && t.nodes[(mid+1+hi)/2].firstRef == t.nodes[mid].firstRef {
		return t.search(t.search(found, mid+1, hi, s, true), lo, mid, s, true)
	}
	return t.search(t.search(found, lo, mid, s, onlyFirst), mid+1, hi, s, onlyFirst)
}

func (t *Tree) count(s Span) int {
	started := sort.Search(len(t.items), func(i int) bool { return !t.items[i].start.before(s.end) })
	ended := sort.Search(len(t.ends), func(i int) bool { return s.start.before(t.ends[i]) })
	return max(started-ended, 0)
}

// Depth is the greatest number of items that share a point.
func (t *Tree) Depth() (deepest int) {
	ended := 0
	for i := range t.items {
		for !t.items[i].start.before(t.ends[ended]) {
			ended++
		}
		deepest = max(deepest, i+1-ended)
	}
	return deepest
}

// widened returns the tree with each item changed, made on first use.
func (t *Tree) widened(change func(Item) Item) *Tree {
	t.widen.Do(func() {
		items := make([]Item, len(t.items))
		for i := range items {
			items[i] = change(t.items[i])
		}
		t.wide = newTree(items)
	})
	return t.wide
}
