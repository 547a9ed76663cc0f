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

// isShort reports whether shortText bytes may be read at the start of a text, and take in all of it.
func isShort(text string) bool {
	return uint(len(text)-1) < shortText && uintptr(unsafe.Pointer(unsafe.StringData(text)))%minPage <= minPage-shortText
}

// copyShort copies shortText bytes from the start of a text that [isShort].
//
//go:nocheckptr
func copyShort(dst unsafe.Pointer, text string) {
	to, from := (*halves)(dst), (*halves)(unsafe.Pointer(unsafe.StringData(text)))
	to[0] = from[0]
	to[1] = from[1]
}

// CopyText is copy for cells that are put one after another: it may overwrite what follows the text in dst.
func CopyText(dst []byte, text string) int {
	if len(dst) < shortText || !isShort(text) {
		return copy(dst, text)
	}
	copyShort(unsafe.Pointer(&dst[0]), text)
	return len(text)
}

// joinRows does the work of [JoinRows], which has made sure of the room.
//
//go:nocheckptr
func joinRows(data []byte, pieces [][]string, gap int, rows []string) {
	to := unsafe.Pointer(&data[0])
	for i := range pieces[0] {
		start := to
		for _, column := range pieces {
			text := column[i]
			if isShort(text) {
				copyShort(to, text)
			} else {
				copy(unsafe.Slice((*byte)(to), len(text)), text)
			}
			*(*byte)(unsafe.Add(to, len(text))) = ','
			to = unsafe.Add(to, len(text)+gap)
		}
		end := unsafe.Add(to, -gap)
		*(*byte)(end) = '\n'
		if i < len(rows) {
			rows[i] = unsafe.String((*byte)(start), uintptr(end)-uintptr(start))
		}
	}
}
