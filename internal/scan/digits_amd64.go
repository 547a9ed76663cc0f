package scan

import "math/bits"

// marksStride lets words overlap by so much that one of them holds a mark with all its digits.
const marksStride = wordSize - len("\u202f234")

func digitMarks(csv []byte, points bool, visit func(int)) {
	if !hasAVX2 {
		digitMarksPortable(csv, points, visit)
		return
	}
	var inside uint64
	table := [16]byte{' ' % 16: ' ', '\'' % 16: '\'', '-' % 16: '-', '/' % 16: '/'}
	if points {
		table['.'%16] = '.'
	}
	for start := 0; start < len(csv); start += marksStride {
		rest := csv[start:]
		if len(rest) < wordSize {
			var last [wordSize]byte
			copy(last[:], rest)
			rest = last[:]
		}
		word, marks := firstMarksAVX2(rest, &inside, &table)
		start += word
		for ; marks != 0; marks &= marks - 1 {
			visit(start + bits.TrailingZeros64(marks))
		}
	}
}

// firstMarksAVX2 returns where the first word with digit marks starts, or else the last whole word, and a bit for
// each of its marks. It keeps inside at all ones while the next word starts inside quotes.
//
//go:noescape
func firstMarksAVX2(data []byte, inside *uint64, table *[16]byte) (word int, marks uint64)
