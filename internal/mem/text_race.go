//go:build race

package mem

import "encoding/binary"

// The race detector gets these twins of the functions in text.go, so that it sees every access to a cell.

// Peek returns the first eight bytes of a text, as a little-endian number. It fills up a shorter text with ones, so
// that a caller which counts on zeros fails its tests.
func Peek(text string) uint64 {
	word := [8]byte{0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}

// CopyText is copy.
func CopyText(dst []byte, text string) int { return copy(dst, text) }
