// Package scan finds the cells of delimited text without looking at it byte by byte.
//
// One pass turns every 64 bytes into bit masks of quotes, separators and line ends. A prefix XOR over the quote
// mask blanks out the quoted stretches, and the bits that remain are the ends of cells.
package scan

import (
	"math/bits"
	"slices"

	"github.com/segmentio/asm/utf8"
)

const wordSize = 64

// masks has one bit per byte of a word. The assembly kernel depends on its layout.
type masks struct {
	quote, separator, lf, cr uint64
}

// Index is the structure of one stretch of text. Scan reuses its memory.
type Index struct {
	// Spaced is set by the caller if a quoted cell may begin after a separator and a space.
	Spaced bool

	// ASCII says that no byte needs UTF-8 validation.
	ASCII bool
	// Quoted says that the text holds a quote.
	Quoted bool
	// Minimal says that quotes surround whole cells, and only cells that need them.
	Minimal bool
	// Open says that the text ends inside quotes.
	Open bool

	words []masks
	ends  []uint64 // separators, CRs and LFs outside quotes
}

// Scan indexes data, which must begin where a record begins. A quote inside an unquoted cell is an ordinary byte.
func (x *Index) Scan(data []byte, separator byte) {
	x.classify(data, separator)
	x.blankQuoted(data, separator)
}

func (x *Index) classify(data []byte, separator byte) {
	whole, count := len(data)/wordSize, (len(data)+wordSize-1)/wordSize
	x.words = slices.Grow(x.words[:0], count)[:count]
	x.ends = slices.Grow(x.ends[:0], count)[:count]
	x.ASCII = classify(data[:whole*wordSize], separator, x.words[:whole])
	if whole < count {
		var last [wordSize]byte
		copy(last[:], data[whole*wordSize:])
		x.ASCII = classify(last[:], separator, x.words[whole:]) && x.ASCII
	}
}

// blankQuoted fills x.ends.
func (x *Index) blankQuoted(data []byte, separator byte) {
	q := quoting{data: data, separator: separator, spaced: x.Spaced}
	words := x.words
	ends := x.ends[:len(words)]
	x.Quoted = false
	for i := 0; i < len(words); {
		// Most words have no quote in or around them, and their loop is kept small enough for the registers.
		for ; i < len(words) && words[i].quote == 0; i++ {
			ends[i] = words[i].separator | words[i].lf | words[i].cr
		}
		if i < len(words) {
			i, x.Quoted = q.blank(words, ends, i), true
		}
	}
	x.Minimal, x.Open = q.odd == 0, q.open
}

// quoting follows the quotes of a text.
type quoting struct {
	data      []byte
	separator byte
	spaced    bool

	odd  uint64 // not zero if the quotes are not minimal
	open bool
}

// blank fills ends from word i on, and returns the first word that quotes no longer touch. The variables named
// "was…" carry the last bit of a word into the next.
func (q *quoting) blank(words []masks, ends []uint64, i int) int {
	var wasInside, wasClose, wasBare, carry uint64
	wasEnd := uint64(1)
	if i > 0 {
		wasEnd = ends[i-1] >> 63
	}
	for ; i < len(words) && words[i].quote|wasInside|wasClose != 0; i++ {
		w := &words[i]
		delimiters := w.separator | w.lf | w.cr
		var inside, opens, closes, afterEnd, afterClose, afterSpace uint64
		for quotes := w.quote; ; {
			inside = prefixXOR(quotes) ^ wasInside
			opens, closes = quotes&inside, quotes&^inside
			afterEnd, afterClose = (delimiters&^inside)<<1|wasEnd, closes<<1|wasClose
			stray := opens &^ (afterEnd | afterClose | afterSpace)
			if stray == 0 {
				break
			}
			at := i*wordSize + bits.TrailingZeros64(stray)
			if q.spaced && at >= 2 && q.data[at-1] == ' ' && q.data[at-2] == q.separator {
				afterSpace |= stray & -stray
			} else {
				quotes &^= stray & -stray
			}
			q.odd = 1
		}
		// Adding an opening quote's bit to its stretch carries up to the closing quote, unless a delimiter in the
		// stretch absorbs it. So the carry reaches exactly the quotes that protect nothing.
		var sum uint64
		sum, carry = bits.Add64(inside&^delimiters, opens&afterEnd, carry)
		bare := sum & closes
		trailing := afterClose &^ (delimiters | opens)
		if rest := len(q.data) - i*wordSize; rest < wordSize {
			trailing &= 1<<rest - 1
		}
		q.odd |= (bare<<1|wasBare)&delimiters | trailing

		ends[i] = delimiters &^ inside
		wasInside, wasEnd, wasClose, wasBare = -(inside >> 63), ends[i]>>63, closes>>63, bare>>63
	}
	q.open = wasInside != 0
	return i
}

func prefixXOR(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}

// ValidUTF8 reports whether the scanned text, or a start of it, is valid.
func (x *Index) ValidUTF8(data []byte) bool { return x.ASCII || utf8.Valid(data) }

// Room returns the length of the slice that Starts needs.
func (x *Index) Room() int {
	count := 1 + wordSize
	for _, ends := range x.ends {
		count += bits.OnesCount64(ends)
	}
	return count
}

// Starts writes 0 and then the offset after each separator, CR and LF outside quotes, so that cell k is
// data[starts[k]:starts[k+1]-1]. It returns the part of room that it filled.
func (x *Index) Starts(room []uint32) []uint32 {
	room[0] = 0
	return room[:1+flatten(x.ends, room[1:])]
}
