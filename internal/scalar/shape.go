package scalar

import (
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/mem"
)

// Quick tests of a cell's shape, mostly eight bytes at a time, which spare most cells the full parsers.

const zeroChars = '0' * mem.Ones

// nonDigits returns the top bit of each byte that is above 9.
func nonDigits(digits uint64) uint64 { return (digits | (digits + (0x80-10)*mem.Ones)) & mem.Highs }

// IsDigit reports whether c is an ASCII digit.
func IsDigit(c byte) bool { return c-'0' <= 9 }

// IsLetter reports whether c is an ASCII letter.
func IsLetter(c byte) bool { return c|0x20-'a' < 26 }

// AllDigits reports whether text has nothing but ASCII digits.
func AllDigits(text string) bool {
	if len(text) < 8 {
		return nonDigits((mem.Head(text)^zeroChars)<<(64-8*uint(len(text)))) == 0
	}
	others := nonDigits(mem.Word(text, len(text)-8) ^ zeroChars)
	for ; len(text) > 8; text = text[8:] {
		others |= nonDigits(mem.Word(text, 0) ^ zeroChars)
	}
	return others == 0
}

// HasDigit reports whether any of the texts has an ASCII digit.
func HasDigit(texts ...string) bool {
	digits := func(word uint64) uint64 { return ((word ^ zeroChars) - 10*mem.Ones) &^ word & mem.Highs }
	for _, text := range texts {
		found := digits(mem.Head(text))
		for end := len(text); end > 8; end -= 8 {
			found |= digits(mem.Word(text, end-8))
		}
		if found != 0 {
			return true
		}
	}
	return false
}

// dayDigits returns the eight digits of a text in the shape of 2026-01-05, a digit to a byte.
func dayDigits(text string) (digits uint64, ok bool) {
	if len(text) != len("2026-01-05") || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	last := mem.Word(text, 2)
	digits = (mem.Word(text, 0)&0xFFFFFFFF | last<<8&(0xFFFF<<32) | last&(0xFFFF<<48)) ^ zeroChars
	return digits, nonDigits(digits) == 0
}

// HasDayShape reports whether text is digits in the shape of 2026-01-05. The calendar may not have that day.
func HasDayShape(text string) bool {
	_, ok := dayDigits(text)
	return ok
}

// MayNameMonth is false of most words that cannot start a date such as "Jan 5, 2026" or "Jan 5". One that can has a
// space within the length of a month or a weekday.
func MayNameMonth(text string) bool {
	hasSpace := func(word uint64) bool {
		word ^= ' ' * mem.Ones
		return (word-mem.Ones)&^word&mem.Highs != 0
	}
	if len(text) < len("Jan 5 2026") {
		return len(text) >= len("Jan 5") && hasSpace(mem.Head(text)) && IsDigit(text[len(text)-1])
	}
	return (hasSpace(mem.Word(text, 2)) || len(text) >= len("Wednesday, 5 May 2026") && hasSpace(mem.Word(text, 10)) ||
		text[0] >= utf8.RuneSelf) && hasShortNumber(text)
}

// TrimSpace is strings.TrimSpace, which also takes no-break spaces, with a short cut for text that has none.
func TrimSpace(text string) string {
	if text == "" || !mayStartSpace[text[0]] && !mayEndSpace(text) {
		return text
	}
	return strings.TrimSpace(text)
}

// mayStartSpace has the first byte of each white space in UTF-8.
var mayStartSpace = [256]bool{
	'\t': true, '\n': true, '\v': true, '\f': true, '\r': true, ' ': true, 0xC2: true, 0xE1: true, 0xE2: true, 0xE3: true,
}

func mayEndSpace(text string) bool {
	last := text[len(text)-1]
	if last < utf8.RuneSelf {
		return last <= ' '
	}
	return len(text) < 3 || mayStartSpace[text[len(text)-2]] || mayStartSpace[text[len(text)-3]]
}
