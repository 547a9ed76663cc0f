package scan

import "encoding/binary"

// JSONMasks has one bit for each of the first [JSONWindow] bytes of a text.
type JSONMasks struct {
	Quotes uint64
	// Escapes marks backslashes, and the control characters that a string may hold only with one.
	Escapes uint64
	// Brackets marks each of []{}.
	Brackets uint64
}

// JSONWindow is how many bytes one [JSONMasks] covers.
const JSONWindow = wordSize

// Inside marks the bytes from each odd quote up to the next one.
func (m JSONMasks) Inside() uint64 { return prefixXOR(m.Quotes) }

func jsonPortable(text string) (m JSONMasks) {
	var word [wordSize]byte
	size := copy(word[:], text)
	for at := 0; at < size; at += 8 {
		eight := binary.LittleEndian.Uint64(word[at:])
		curly := eight | lowBits*('{'-'[')
		m.Quotes |= equalBytes(eight, '"') << at
		m.Escapes |= (equalBytes(eight, '\\') | equalBytes(eight&^(lowBits*(' '-1)), 0)) << at
		m.Brackets |= (equalBytes(curly, '{') | equalBytes(curly, '}')) << at
	}
	m.Escapes &= 1<<size - 1
	return m
}
