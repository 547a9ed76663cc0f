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
// Each saves over 5% of the benchmark's compute job. text_race.go has their safe twins.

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

// CopyText is copy for cells that are put one after another: it may overwrite what follows the text in dst.
//
//go:nocheckptr
func CopyText(dst []byte, text string) int {
	const size = 32
	type halves [2][size / 2]byte // the compiler moves each with one instruction
	src := unsafe.Pointer(unsafe.StringData(text))
	if uint(len(text)-1) < size && len(dst) >= size && uintptr(src)%minPage <= minPage-size {
		to, from := (*halves)(unsafe.Pointer(&dst[0])), (*halves)(src)
		to[0] = from[0]
		to[1] = from[1]
		return len(text)
	}
	return copy(dst, text)
}
