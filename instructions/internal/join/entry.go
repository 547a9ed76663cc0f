package join

import (
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/engine/spill"
)

// entry is a row of a [heldSide]. Its line holds the cells that the join brings and then the key cells. A key's
// form is the text by which it is compared. That is usually the key cells as they are, and is stored apart only if not.
type entry spill.Record

// The words of an entry.
const (
	// hashWord holds the key's hash. The index then reuses it for a link: to the next row with the same key,
	// or in an interval join to the key's intervals.
	hashWord = iota
	// stateWord holds the size of the brought cells, the flags, and how many rows of its key start here.
	stateWord
	// orderWord is there if the row's place in the right side matters, and so are the bounds after it.
	orderWord
	boundsWord
)

const (
	linkMask = 1<<spill.RefBits - 1

	sizeMask   = 1<<32 - 1
	ownForm    = 1 << 32 // the record's key is the form
	emptyKey   = 1 << 33 // it matches nothing
	matched    = 1 << 34
	follower   = 1 << 35  // an earlier row has its key
	repeated   = follower // in a [rightStream]'s left side: a key's first row has several partners
	countShift = 36
	maxCount   = 1<<(64-countShift) - 1
)

func asRecords(entries []*entry) []*spill.Record {
	return unsafe.Slice((**spill.Record)(unsafe.Pointer(unsafe.SliceData(entries))), len(entries))
}

func (e *entry) record() *spill.Record { return (*spill.Record)(e) }
func (e *entry) word(i int) uint64     { return atomic.LoadUint64(e.record().Word(i)) }
func (e *entry) is(flags uint64) bool  { return e.word(stateWord)&flags != 0 }
func (e *entry) link() uint64          { return e.word(hashWord) }
func (e *entry) count() int            { return e.glance().count() }
func (e *entry) glance() glance        { return glance{e.link(), e.word(stateWord)} }

// glance is a copy of an entry's first words, which spares a later look at them a cache miss.
type glance struct{ link, state uint64 }

// count is the number of rows in the chain from the entry on.
func (g glance) count() int { return int(g.state >> countShift) }

// mark sets a flag, and reports whether this call was the first to.
func (e *entry) mark(flag uint64) bool {
	return !e.is(flag) && atomic.OrUint64(e.record().Word(stateWord), flag)&flag == 0
}

func (e *entry) setLink(link uint64) {
	*e.record().Word(hashWord) = link
}

func (e *entry) brought() string {
	return e.record().Line()[:max(e.word(stateWord)&sizeMask, 1)-1]
}

func (e *entry) form() string {
	state := e.word(stateWord)
	if state&ownForm != 0 {
		return e.record().Key()
	}
	return e.record().Line()[state&sizeMask:]
}
