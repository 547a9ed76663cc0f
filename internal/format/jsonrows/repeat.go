package jsonrows

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/mem"
)

// repeat reads an object that differs from the one before only in its values, as most do. What stands between the
// values has then been decoded once already, and comparing it takes a third of the time. If repeat returns false, the
// object is left to the decoder.
func (p *parser) repeat() bool {
	if p.closing == "" {
		return false
	}
	text, at := mem.View(p.text), p.at
	for i := range p.members {
		m := &p.members[i]
		if !strings.HasPrefix(text[at:], m.lead) {
			return false
		}
		at += len(m.lead)
		size := m.setBare(p.text[at:])
		if size == 0 {
			value, err := p.decodeFrom(at).ReadValue()
			size = len(value)
			if err != nil || p.offset() != at+size {
				return false
			}
			m.set(value)
		}
		at += size
	}
	if !strings.HasPrefix(text[at:], p.closing) {
		return false
	}
	p.at = at + len(p.closing)
	return true
}

// setBare takes the value that valid UTF-8 starts with, if it is a word, a number without an exponent, or a string
// without an escape or a comma. It returns the value's size, or 0 for any other.
func (m *member) setBare(text []byte) int {
	m.raw = nil
	if len(text) > 0 && text[0] == '"' {
		size := bareStringSize(text)
		m.cell, m.kinds = mem.View(text[1:max(size-1, 1)]), others
		return size
	}
	if _, size := numeral.Prefix(mem.View(text)); size > 0 && !hasExponent(text[size:]) {
		m.cell, m.kinds = mem.View(text[:size]), kindsOfNumber(text[:size])
		return size
	}
	for _, word := range [...]string{"true", "false"} {
		if strings.HasPrefix(mem.View(text), word) {
			m.cell, m.kinds = word, booleans
			return len(word)
		}
	}
	if strings.HasPrefix(mem.View(text), "null") {
		m.cell, m.kinds = "", 0
		return len("null")
	}
	return 0
}

func hasExponent(after []byte) bool { return len(after) > 0 && (after[0] == 'e' || after[0] == 'E') }

func bareStringSize(text []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for at := 1; at+8 <= len(text); at += 8 {
		// Only a byte that is less than what is taken from it gains a high bit. The first such byte is always right.
		word := binary.LittleEndian.Uint64(text[at:])
		less := (word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | ((word ^ ','*ones) - ones)
		if stops := less &^ word & highs; stops != 0 {
			if stop := at + bits.TrailingZeros64(stops)/8; text[stop] == '"' {
				return stop + 1
			}
			break
		}
	}
	return 0
}
