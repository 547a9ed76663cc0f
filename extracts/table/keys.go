package table

import (
	"errors"
	"math"
	"math/bits"
	"runtime"
	"unsafe"
)

// keyTable numbers distinct keys from 0, in order of first appearance. It is open addressing without pointers.
type keyTable struct {
	// A slot holds the upper half of a key's hash over the key's number plus one, or 0 if it is free. The hash's top
	// bits choose the slot, so growing reads no key and writes in order.
	slots []uint64
	shift uint
	keys  Strings
}

const (
	absent    = -1
	upperHalf = math.MaxUint32 << 32
	// cachedSlots is about how large a table can be and still stay in a core's cache with its keys.
	cachedSlots = 1 << 15
)

var errTooManyKeys = errors.New("there are more than a billion different keys in memory; lower --memory")

func (t *keyTable) bytes() int64 { return int64(8*len(t.slots)) + t.keys.Bytes() }

// makeRoom keeps the table at most half full after n more keys.
func (t *keyTable) makeRoom(n int) error {
	need := 2 * (t.keys.Len() + n)
	if need <= len(t.slots) {
		return nil
	}
	if need > math.MaxInt32 {
		return errTooManyKeys
	}
	old, width := t.slots, bits.Len(uint(need))
	t.slots, t.shift = MakeLarge[uint64](1<<width), uint(64-width)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> t.shift
		for t.slots[at] != 0 {
			at = (at + 1) % uint64(1<<width)
		}
		t.slots[at] = slot
	}
	return nil
}

// number writes the number of each key to numbers. A new key gets the next one if admit is set, for which there must
// be room, and is absent otherwise.
func (t *keyTable) number(keys []string, hashes []uint64, numbers []int32, admit bool) {
	if len(t.slots) > cachedSlots {
		t.touch(hashes, numbers)
	}
	slots, mask, shift := t.slots, uint64(len(t.slots)-1), t.shift%64
	for i, key := range keys {
		at, tag := hashes[i]>>shift, hashes[i]&upperHalf
		slot := slots[at]
		for slot != 0 && (slot&upperHalf != tag || t.keys.At(int(uint32(slot))-1) != key) {
			at = (at + 1) & mask
			slot = slots[at]
		}
		if slot == 0 && admit {
			t.keys.Append(key)
			slot = tag | uint64(t.keys.Len())
			slots[at] = slot
		}
		numbers[i] = int32(slot) - 1
	}
}

// touch pulls the slots and keys that a batch will probably need into the cache, many at a time.
func (t *keyTable) touch(hashes []uint64, scratch []int32) {
	n := 0
	for _, hash := range hashes {
		slot, hit := t.slots[hash>>(t.shift%64)], 0
		if (slot^hash)&upperHalf == 0 {
			hit = 1
		}
		scratch[n] = int32(slot) - 1
		n += hit
	}
	var seen byte
	for _, number := range scratch[:n] {
		if key := t.keys.At(max(int(number), 0)); key != "" {
			seen += key[0] + key[len(key)-1]
		}
	}
	runtime.KeepAlive(seen)
}

// Strings is a list of copied strings that costs no allocation per string and gives the garbage collector nothing to
// follow. The zero value is empty.
type Strings struct {
	spans  []stringSpan
	chunks [][]byte
	free   int // in the last chunk
	size   int64
}

type stringSpan struct{ chunk, at, size, room uint32 }

// Len returns the number of strings.
func (s *Strings) Len() int { return len(s.spans) }

// Bytes returns the memory in use.
func (s *Strings) Bytes() int64 {
	return s.size + int64(cap(s.spans))*int64(unsafe.Sizeof(stringSpan{}))
}

// Extend adds empty strings until there are n.
func (s *Strings) Extend(n int) { s.spans = extend(s.spans, n) }

// At returns a string. It is valid until that one is set again.
func (s *Strings) At(i int) string {
	span := s.spans[i]
	if span.size == 0 {
		return ""
	}
	return unsafe.String(&s.chunks[span.chunk][span.at], span.size)
}

// Append adds a string.
func (s *Strings) Append(text string) {
	s.Extend(len(s.spans) + 1)
	s.Set(len(s.spans)-1, text)
}

// Set replaces a string, in place if it fits.
func (s *Strings) Set(i int, text string) {
	span := &s.spans[i]
	if len(text) > int(span.room) {
		*span = s.allocate(max(len(text), 2*int(span.room)))
	}
	if span.size = uint32(len(text)); text != "" {
		copy(s.chunks[span.chunk][span.at:], text)
	}
}

func (s *Strings) allocate(room int) stringSpan {
	const minChunk = 256
	if room > s.free {
		s.free = max(room, minChunk, int(min(s.size/2, maxSlab)))
		s.chunks, s.size = append(s.chunks, MakeLarge[byte](s.free)), s.size+int64(s.free)
	}
	last := len(s.chunks) - 1
	at := len(s.chunks[last]) - s.free
	s.free -= room
	return stringSpan{chunk: uint32(last), at: uint32(at), room: uint32(room)}
}

// extend adds zero values until there are n. It doubles, where append would copy a long slice five times over.
func extend[T any](values []T, n int) []T {
	if n > cap(values) {
		grown := MakeLarge[T](max(n, 2*cap(values)))
		values = grown[:copy(grown, values)]
	}
	return values[:max(n, len(values))]
}
