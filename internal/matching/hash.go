package matching

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/weft/weft/internal/mem"
)

// The seeds are random, so that no input is slow by design. No result depends on a hash.
var seedA, seedB = rand.Uint64() | 1, rand.Uint64() | 1

const highBits = 0x8080808080808080

// hashText hashes text without regard to the case of ASCII letters, and reports whether it is all ASCII. Both fall
// out of loading each word once, which is why no library's hash is used.
func hashText(text string) (hash uint64, ascii bool) {
	word := func(at int) uint64 { return binary.LittleEndian.Uint64([]byte(text[at : at+8])) }
	hash = seedB ^ uint64(len(text))
	if len(text) <= 8 {
		a := mem.Head(text)
		return mix(lower(a)^seedA, hash), a&highBits == 0
	}
	a, last := word(0), word(len(text)-8)
	all := a | last
	for at := 8; at < len(text)-8; at += 8 {
		b := word(at)
		hash, all = mix(lower(b)^seedA, hash), all|b
	}
	return mix(lower(a)^seedA, lower(last)^hash), all&highBits == 0
}

// lower sets the bit that tells a from A in each byte that is ASCII.
func lower(word uint64) uint64 { return word | (^word&highBits)>>2 }

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Combine adds one part of a key to the hash of the parts before it.
func Combine(hash, part uint64) uint64 { return mix(hash^part^seedB, 0x9E3779B97F4A7C15) }
