package scan

import (
	"encoding/binary"
	"math/bits"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// classifyPortable fills one masks per 64 bytes of data and reports whether all of it is ASCII.
func classifyPortable(data []byte, separator byte, words []masks) bool {
	var all uint64
	for i := range words {
		var m masks
		for at := 0; at < wordSize; at += 8 {
			eight := binary.LittleEndian.Uint64(data[i*wordSize+at:])
			all |= eight
			m.quote |= equalBytes(eight, '"') << at
			m.separator |= equalBytes(eight, separator) << at
			m.lf |= equalBytes(eight, '\n') << at
			m.cr |= equalBytes(eight, '\r') << at
		}
		words[i] = m
	}
	return all&highBits == 0
}

// equalBytes returns one bit for each of the eight bytes that equals c.
func equalBytes(eight uint64, c byte) uint64 {
	x := eight ^ lowBits*uint64(c)
	zero := ^((x&^highBits + ^uint64(highBits)) | x) & highBits
	return (zero >> 7) * 0x0102040810204080 >> 56
}

// flattenPortable writes the offset after each set bit and returns how many there are.
func flattenPortable(ends []uint64, offsets []uint32) int {
	count := 0
	for i, word := range ends {
		for ; word != 0; word &= word - 1 {
			offsets[count] = uint32(i*wordSize + bits.TrailingZeros64(word) + 1)
			count++
		}
	}
	return count
}
