package scan

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/internal/mem"
)

// classifyPortable fills one masks and one mask of delimiters per 64 bytes of data, and adds them to sum.
func classifyPortable(data []byte, separator byte, words []masks, delimiters []uint64, sum *totals) {
	for i := range words {
		var quote, separators, lf, cr uint64
		for at := 0; at < wordSize; at += 8 {
			eight := binary.LittleEndian.Uint64(data[i*wordSize+at:])
			sum.nonASCII |= eight & mem.Highs
			quote |= equalBytes(eight, '"') << at
			separators |= equalBytes(eight, separator) << at
			lf |= equalBytes(eight, '\n') << at
			cr |= equalBytes(eight, '\r') << at
		}
		w := masks{quote: quote, parity: prefixXOR(quote), breaks: lf | cr, lineEnds: cr | lf&^(cr<<1|sum.wasCR)}
		words[i], delimiters[i] = w, separators|w.breaks
		sum.delimiters += bits.OnesCount64(delimiters[i])
		sum.breaks += bits.OnesCount64(w.breaks)
		sum.lines += bits.OnesCount64(w.lineEnds)
		sum.quotes += bits.OnesCount64(quote)
		sum.wasCR = cr >> 63
	}
}

func prefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// equalBytes returns one bit for each of the eight bytes that equals c.
func equalBytes(eight uint64, c byte) uint64 {
	x := eight ^ mem.Ones*uint64(c)
	zero := ^((x&^mem.Highs + ^uint64(mem.Highs)) | x) & mem.Highs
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
