// Package mem has the low-level uses of memory that the engine's speed rests on: reads of a fixed size, hints to the
// processor and the kernel, and lists that grow without moving. None of them changes a result.
package mem

import (
	"encoding/binary"
	"unsafe"
)

// View returns bytes as a string without a copy. They must not change while the string is in use.
func View(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// A loop that tests eight bytes at a time has these for the lowest and the highest bit of each byte.
const (
	Ones  = 0x0101010101010101
	Highs = 0x80 * Ones
)

// Word returns the eight bytes of a text from an offset on, as a little-endian number.
func Word(text string, at int) uint64 { return binary.LittleEndian.Uint64([]byte(text[at : at+8])) }

// Head returns the first eight bytes of a text as a little-endian number, with zeros past the end of the text.
func Head(text string) uint64 {
	if text == "" {
		return 0
	}
	return Peek(text) & (1<<(8*uint(len(text))) - 1)
}

// Size returns the bytes in all pieces.
func Size(pieces [][]string) (size int) {
	for _, column := range pieces {
		for ; len(column) > 4; column = column[4:] { // the compiler unrolls no loop, and this one is all overhead
			size += len(column[0]) + len(column[1]) + len(column[2]) + len(column[3])
		}
		for _, text := range column {
			size += len(text)
		}
	}
	return size
}

// JoinRows puts rows one after another into memory from allocate. pieces[p][i] is piece p of row i, and there must be
// a piece. With a gap of 1 the result is lines with commas between their pieces, and with 0 it is the bare pieces.
// Each of rows, which may be nil, is set to a row's text.
func JoinRows(allocate func(int) []byte, pieces [][]string, gap int, rows []string) []byte {
	size := Size(pieces) + gap*len(pieces)*len(pieces[0])
	data := allocate(size + 1 + shortText)
	joinRows(data, pieces, gap, rows)
	return data[:size]
}
