package orderby

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
)

// All cores share each radix pass over a large span of entries. Once the spans are small, one core finishes each,
// within its cache.

// entry stands for a row while it is sorted.
type entry struct {
	prefix uint64
	ref    spill.Ref
}

const (
	entrySize    = int(unsafe.Sizeof(entry{}))
	maxDigitBits = 11
	// fewEntries are sorted faster by comparing them.
	fewEntries = 24
	// lookAhead is how many records are prefetched at a time.
	lookAhead = 256
)

// span is some entries that are in the right place as a whole, but not among themselves.
type span struct {
	entries, spare []entry
	depth          int // see prefixLayout
}

func (s span) slice(lo, hi int) span { return span{s.entries[lo:hi], s.spare[lo:hi], s.depth} }

// sortedBuffer is the buffer, in memory, that entries refer to.
type sortedBuffer struct{ *spill.Buffer }

// sortEntries returns one entry per row of a buffer in memory, in the order of the keys.
func (buf sortedBuffer) sortEntries(layout *prefixLayout) ([]entry, error) {
	all := span{mem.MakeLarge[entry](buf.Len()), mem.MakeLarge[entry](buf.Len()), layout.depth}
	defer mem.Discard(mem.BytesOf(all.spare))
	if err := buf.listEntries(all.entries, layout); err != nil {
		return nil, err
	}
	limit := max(buf.Len()/(8*buf.Run().Workers), 8*buf.Run().BatchRows())
	var small []span
	for pending := []span{all}; len(pending) > 0; {
		s := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; len(s.entries) <= limit {
			small = append(small, s)
			continue
		}
		spans, err := buf.divide(s)
		if err != nil {
			return nil, err
		}
		pending = append(pending, spans...)
	}
	return all.entries, buf.Run().Parallel(len(small), func(a *engine.Arena, i int) error {
		buf.finish(small[i], engine.MakeDirty[int](a, 8<<maxDigitBits)[:0])
		return nil
	})
}

func (buf sortedBuffer) listEntries(entries []entry, layout *prefixLayout) error {
	byPage := make([][]entry, buf.Pages())
	for page := range byPage {
		byPage[page], entries = entries[:buf.PageLen(page)], entries[buf.PageLen(page):]
	}
	return buf.Run().Parallel(len(byPage), func(a *engine.Arena, page int) error {
		records, err := buf.Page(a, page)
		for i, r := range records {
			byPage[page][i] = entry{layout.prefix(r.Key()), buf.Ref(page, r)}
		}
		return err
	})
}

// divide takes one step on a large span, on every core, and returns what is left to do.
func (buf sortedBuffer) divide(s span) (left []span, err error) {
	n := buf.Run().Workers
	onEveryCore := func(do func(piece int, s span)) {
		err = cmp.Or(err, buf.Run().Parallel(n, func(_ *engine.Arena, i int) error {
			do(i, s.slice(i*len(s.entries)/n, (i+1)*len(s.entries)/n))
			return nil
		}))
	}
	varying, first := make([]uint64, n), s.entries[0].prefix
	onEveryCore(func(i int, piece span) { varying[i] = varyingBits(piece.entries, first) })
	if slices.Max(varying) == 0 {
		if s.depth == settled {
			return nil, err
		}
		shapes := make([]keyShape, n)
		onEveryCore(func(i int, piece span) { shapes[i] = buf.shapeOf(piece) })
		for i := range shapes {
			shapes[0].merge(&shapes[i])
		}
		layout := shapes[0].layout()
		onEveryCore(func(_ int, piece span) { buf.setPrefixes(piece.entries, layout) })
		return []span{{s.entries, s.spare, layout.depth}}, err
	}
	d, next := topDigit(slices.Max(varying), len(s.entries)), make([][1 << maxDigitBits]int, n)
	onEveryCore(func(i int, piece span) { d.count(piece.entries, next[i][:]) })
	at := 0
	for value := range d.values() {
		start := at
		for i := range next {
			next[i][value], at = at, at+next[i][value]
		}
		if at-start > 1 {
			left = append(left, s.slice(start, at))
		}
	}
	onEveryCore(func(i int, piece span) { d.scatter(piece.entries, s.spare, next[i][:]) })
	onEveryCore(func(_ int, piece span) { copy(piece.entries, piece.spare) })
	return left, err
}

// finish sorts a span on one core.
func (buf sortedBuffer) finish(s span, stack []int) {
	s.sortPrefixes(stack)
	if s.depth == settled {
		return
	}
	for lo, hi, touched := 0, 0, 0; lo < len(s.entries); lo = hi {
		for hi = lo + 1; hi < len(s.entries) && s.entries[hi].prefix == s.entries[lo].prefix; {
			hi++
		}
		if hi-lo == 1 {
			continue
		}
		if hi > touched {
			touched = min(lo+lookAhead, len(s.entries))
			buf.prefetchTies(s.entries[lo:touched])
		}
		buf.breakTie(s.slice(lo, hi), stack)
	}
}

// prefetchTies pulls the keys that will be compared into the cache, many at a time.
func (buf sortedBuffer) prefetchTies(entries []entry) {
	var seen int
	for i := 1; i < len(entries); i++ {
		if entries[i].prefix == entries[i-1].prefix {
			seen += len(buf.Record(entries[i-1].ref).Key()) + len(buf.Record(entries[i].ref).Key())
		}
	}
	runtime.KeepAlive(seen)
}

func (buf sortedBuffer) breakTie(s span, stack []int) {
	if len(s.entries) <= fewEntries {
		slices.SortStableFunc(s.entries, func(x, y entry) int {
			return strings.Compare(buf.Record(x.ref).Key(), buf.Record(y.ref).Key())
		})
		return
	}
	shape := buf.shapeOf(s)
	layout := shape.layout()
	buf.setPrefixes(s.entries, layout)
	buf.finish(span{s.entries, s.spare, layout.depth}, stack)
}

func (buf sortedBuffer) shapeOf(s span) keyShape {
	shape := newKeyShape(s.depth)
	for piece := range slices.Chunk(s.entries, lookAhead) {
		buf.prefetchTies(piece)
		for _, e := range piece {
			shape.add(buf.Record(e.ref).Key())
		}
	}
	return shape
}

func (buf sortedBuffer) setPrefixes(entries []entry, layout *prefixLayout) {
	for piece := range slices.Chunk(entries, lookAhead) {
		buf.prefetchTies(piece)
		for i, e := range piece {
			piece[i].prefix = layout.prefix(buf.Record(e.ref).Key())
		}
	}
}

// sortPrefixes sorts a span by its prefixes alone. Each level of the recursion takes its counters from the spare
// capacity of stack.
func (s span) sortPrefixes(stack []int) {
	if len(s.entries) <= fewEntries {
		insertionSort(s.entries)
		return
	}
	varying := varyingBits(s.entries, s.entries[0].prefix)
	if varying == 0 {
		return
	}
	d := topDigit(varying, len(s.entries))
	stack = slices.Grow(stack, d.values())
	next := stack[:d.values()]
	clear(next)
	d.count(s.entries, next)
	at := 0
	for value, count := range next {
		next[value], at = at, at+count
	}
	d.scatter(s.entries, s.spare, next)
	copy(s.entries, s.spare)
	lo := 0
	for _, hi := range next {
		if hi-lo > 1 {
			s.slice(lo, hi).sortPrefixes(next[len(next):])
		}
		lo = hi
	}
}

// insertionSort is a stable sort by prefix, without the call for each comparison that package slices would make.
func insertionSort(entries []entry) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].prefix > e.prefix; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
}

func varyingBits(entries []entry, from uint64) (varying uint64) {
	for _, e := range entries {
		varying |= e.prefix ^ from
	}
	return varying
}

// digit is the bits of the prefix that one step sorts by.
type digit struct {
	shift uint
	mask  uint64
}

// topDigit returns the highest bits that vary, with about as many values as there are entries.
func topDigit(varying uint64, entries int) digit {
	top := bits.Len64(varying)
	width := min(bits.Len(uint(entries)), maxDigitBits, top)
	return digit{uint(top - width), 1<<width - 1}
}

func (d digit) values() int { return int(d.mask) + 1 }

func (d digit) of(e entry) uint64 { return e.prefix >> (d.shift % 64) & d.mask }

func (d digit) count(entries []entry, counts []int) {
	for _, e := range entries {
		counts[d.of(e)]++
	}
}

// scatter copies each entry to the next place for its digit.
func (d digit) scatter(from, to []entry, next []int) {
	for _, e := range from {
		at := &next[d.of(e)]
		to[*at] = e
		*at++
	}
}
