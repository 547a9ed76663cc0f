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

const shortText = 0

func joinRows(data []byte, pieces [][]string, gap int, rows []string) {
	at := 0
	for i := range pieces[0] {
		start := at
		for _, column := range pieces {
			at += copy(data[at:], column[i])
			data[at] = ','
			at += gap
		}
		data[at-gap] = '\n'
		if i < len(rows) {
			rows[i] = View(data[start : at-gap])
		}
	}
}
