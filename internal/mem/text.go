//go:build !race

package mem

import (
	"encoding/binary"
	"unsafe"
)

// Cells are short and of uneven length, so the processor mispredicts a branch on their length about half the time.
// These functions avoid the branch by reading a fixed number of bytes, also past the end of the text. That cannot
// fault while the read stays within the text's memory page, which they check.
//
// Peek and copyShort each save over 5% of the benchmark's compute job. text_race.go has their safe twins.

const minPage = 4096

// Peek returns the first eight bytes of a text that is not empty, as a little-endian number. Bytes past the end of
// the text have arbitrary values.
//
//go:nocheckptr
func Peek(text string) uint64 {
	start := unsafe.Pointer(unsafe.StringData(text))
	if uintptr(start)%minPage > minPage-8 && len(text) < 8 {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, len(text)-8))[:]) >> (-8 * len(text) & 63)
	}
	return binary.LittleEndian.Uint64((*[8]byte)(start)[:])
}

const shortText = 32

// halves holds a short text. The compiler moves each half with one instruction.
type halves [2][shortText / 2]byte

// copyShort copies shortText bytes, and reports whether that was allowed and took in the whole text.
//
//go:nocheckptr
func copyShort(dst unsafe.Pointer, text string) bool {
	src := unsafe.Pointer(unsafe.StringData(text))
	if uint(len(text)-1) >= shortText || uintptr(src)%minPage > minPage-shortText {
		return false
	}
	(*halves)(dst)[0] = (*halves)(src)[0]
	(*halves)(dst)[1] = (*halves)(src)[1]
	return true
}

// CopyText is copy for cells that are put one after another: it may overwrite what follows the text in dst.
func CopyText(dst []byte, text string) int {
	if len(dst) >= shortText && copyShort(unsafe.Pointer(&dst[0]), text) {
		return len(text)
	}
	return copy(dst, text)
}

// joinRows does the work of [JoinRows], which has made sure of the room.
//
//go:nocheckptr
func joinRows(data []byte, pieces [][]string, gap int, rows []string) {
	to := unsafe.Pointer(&data[0])
	for i := range pieces[0] {
		start, separator := unsafe.Add(to, gap), byte('\n')
		for _, column := range pieces {
			text := column[i]
			*(*byte)(to), separator = separator, ','
			if to = unsafe.Add(to, gap); !copyShort(to, text) {
				copy(unsafe.Slice((*byte)(to), len(text)), text)
			}
			to = unsafe.Add(to, len(text))
		}
		if i < len(rows) {
			rows[i] = unsafe.String((*byte)(start), uintptr(to)-uintptr(start))
		}
	}
}
