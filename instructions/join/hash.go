package join

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"unsafe"
)

// The seeds are random, so that no input is slow by design. No result depends on a hash.
var seedA, seedB = rand.Uint64() | 1, rand.Uint64() | 1

const highBits = 0x8080808080808080

// hashText hashes text without regard to the case of ASCII letters, and reports whether it is all ASCII. Both fall
// out of loading each word once, which is why no library's hash is used.
func hashText(text string) (hash uint64, ascii bool) {
	data := unsafe.Slice(unsafe.StringData(text), len(text))
	hash = seedB ^ uint64(len(data))
	var a, b, all uint64
	switch n := len(data); {
	case n >= 8:
		for rest := data; len(rest) > 16; rest = rest[16:] {
			a, b = binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[8:])
			all |= a | b
			hash = mix(lower(a)^seedA, lower(b)^hash)
		}
		a, b = binary.LittleEndian.Uint64(data[max(n-16, 0):]), binary.LittleEndian.Uint64(data[n-8:])
	case n >= 4:
		a, b = uint64(binary.LittleEndian.Uint32(data)), uint64(binary.LittleEndian.Uint32(data[n-4:]))
	case n > 0:
		a = uint64(data[0]) | uint64(data[n/2])<<8 | uint64(data[n-1])<<16
	}
	return mix(lower(a)^seedA, lower(b)^hash), (all|a|b)&highBits == 0
}

// lower sets the bit that tells a from A in each byte that is ASCII.
func lower(word uint64) uint64 { return word | (^word&highBits)>>2 }

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// combine adds one part of a key to the hash of the parts before it.
func combine(hash, part uint64) uint64 { return mix(hash^part^seedB, 0x9E3779B97F4A7C15) }
