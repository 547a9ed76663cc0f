package groupby

import (
	"errors"
	"math"
	"math/bits"
	"unsafe"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// keyTable numbers distinct keys from 0, in order of first appearance. It is open addressing without pointers.
type keyTable struct {
	// A slot holds the upper half of a key's hash over the key's number plus one, or 0 if it is free. The hash's top
	// bits choose the slot, so growing reads no key and writes in order.
	slots []uint64
	shift uint
	keys  mem.Strings
}

const (
	absent       = -1
	upperHalf    = math.MaxUint32 << 32
	usualKeySize = 32
)

var errTooManyKeys = errors.New("there are more than a billion different keys in memory; lower the memory limit")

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
	t.slots, t.shift = mem.MakeLarge[uint64](1<<width), uint(64-width)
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

// number writes the number of each key to numbers. A new key gets the next one if insert is set, for which there must
// be room, and is absent otherwise.
func (t *keyTable) number(a *engine.Arena, keys []string, hashes []uint64, numbers []int32, insert bool) {
	likely := t.likelyKeys(a, hashes, numbers)
	for i, key := range keys {
		if numbers[i] == absent || likely[i] != key {
			numbers[i] = t.probe(key, hashes[i], insert)
		}
	}
}

// likelyKeys sets the number of the key whose tag matches each hash in one of its first two slots, and returns those
// keys. They are not compared yet. Each loop is short, so that its cache misses overlap.
func (t *keyTable) likelyKeys(a *engine.Arena, hashes []uint64, numbers []int32) (keys []string) {
	if len(hashes) == 0 {
		return nil
	}
	slots, mask, shift := t.slots, uint64(len(t.slots)-1), t.shift%64
	for i, hash := range hashes {
		slot, next := slots[hash>>shift], slots[(hash>>shift+1)&mask]
		if (slot^hash)&upperHalf != 0 {
			slot = next
		}
		if (slot^hash)&upperHalf != 0 {
			slot = 0
		}
		numbers[i] = int32(slot) - 1
	}
	keys, starts := engine.MakeDirty[string](a, len(hashes)), engine.MakeDirty[*byte](a, len(hashes))[:0]
	for i, number := range numbers[:len(keys)] {
		if number != absent {
			keys[i] = t.keys.At(int(number))
			starts = append(starts, unsafe.StringData(keys[i]))
		}
	}
	mem.Prefetch(starts, usualKeySize)
	return keys
}

func (t *keyTable) probe(key string, hash uint64, insert bool) int32 {
	at, tag := hash>>t.shift, hash&upperHalf
	for slot := t.slots[at]; slot != 0; slot = t.slots[at] {
		if number := int32(slot) - 1; slot&upperHalf == tag && t.keys.At(int(number)) == key {
			return number
		}
		at = (at + 1) & uint64(len(t.slots)-1)
	}
	if !insert {
		return absent
	}
	t.keys.Append(key)
	t.slots[at] = tag | uint64(t.keys.Len())
	return int32(t.keys.Len() - 1)
}
