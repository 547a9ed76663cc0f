// Package scan finds the cells of delimited text without looking at it byte by byte.
//
// One pass turns every 64 bytes into bit masks of quotes, separators and line ends. A prefix XOR over the quote
// mask blanks out the quoted stretches, and the bits that remain are the ends of cells.
package scan

import (
	"slices"

	"github.com/segmentio/asm/utf8"
)

const wordSize = 64

// masks has one bit per byte of a word.
type masks struct {
	quote uint64
	// parity marks the bytes that have an odd number of the word's quotes at or before them.
	parity uint64
	// breaks marks each CR and LF, and lineEnds those that are not the second half of a CRLF.
	breaks, lineEnds uint64
}

// totals sums up the words that have been classified, inside quotes or not.
type totals struct {
	delimiters, breaks, lines, quotes int
	nonASCII                          uint64 // not zero if there is such a byte
	wasCR                             uint64 // 1 if the last byte is one
}

// Index is the structure of one stretch of text. Scan reuses its memory.
type Index struct {
	// Spaced is set by the caller if a quoted cell may begin after a separator and a space.
	Spaced bool

	// Quoted says that the text holds a quote.
	Quoted bool
	// Minimal says that quotes surround whole cells, and only cells that need them.
	Minimal bool
	// Open says that the text ends inside quotes.
	Open bool
	// MayQuoteFraction is false if no digit follows a delimiter inside quotes, as in "1,5". A scan gives up on it where
	// those are as dense as in JSON or prose, which [DigitMarks] passes over faster.
	MayQuoteFraction bool

	words    []masks
	ends     Marks // separators, CRs and LFs outside quotes
	lineEnds Marks // the memory of [Index.Lines]
	totals
	hidesBreaks bool // some CR or LF is inside quotes
}

// Scan indexes data, which must begin where a record begins. A quote inside an unquoted cell is an ordinary byte.
func (x *Index) Scan(data []byte, separator byte) {
	x.classify(data, separator)
	x.Quoted, x.Minimal, x.Open, x.MayQuoteFraction, x.hidesBreaks = x.quotes != 0, true, false, false, false
	if x.Quoted {
		x.blankQuoted(data, separator)
	}
}

// classify fills the words, and sets the ends as if there were no quotes.
func (x *Index) classify(data []byte, separator byte) {
	whole, count := len(data)/wordSize, (len(data)+wordSize-1)/wordSize
	x.words = slices.Grow(x.words[:0], count)[:count]
	x.ends = slices.Grow(x.ends[:0], count)[:count]
	x.totals = totals{}
	classify(data[:whole*wordSize], separator, x.words[:whole], x.ends, &x.totals)
	if whole < count {
		var last [wordSize]byte
		copy(last[:], data[whole*wordSize:])
		classify(last[:], separator, x.words[whole:], x.ends[whole:], &x.totals)
	}
}

// ValidUTF8 reports whether the scanned text, or a start of it, is valid.
func (x *Index) ValidUTF8(data []byte) bool { return x.nonASCII == 0 || utf8.Valid(data) }

// Room returns the length of the slice that Starts needs.
func (x *Index) Room() int { return 1 + x.delimiters + wordSize }

// Starts writes 0 and then the offset after each separator, CR and LF outside quotes, so that cell k is
// data[starts[k]:starts[k+1]-1]. It returns the part of room that it filled.
func (x *Index) Starts(room []uint32) []uint32 {
	room[0] = 0
	return room[:1+flatten(x.ends, room[1:])]
}
