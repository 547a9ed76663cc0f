package table

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// This file has the spellings that a join looks past. Stored key ranges depend on them too, so a change here is a
// change to the store's format.

// NFC returns text in Unicode's composed form.
func NFC(text string) string {
	const firstCombining = 0xCC // the first byte of U+0300; all that comes before it is composed already
	for i := range len(text) {
		if text[i] >= firstCombining {
			return norm.NFC.String(text)
		}
	}
	return text
}

// commonFolds covers the Latin, Greek and Cyrillic letters, for which the library's transformer is slow.
var commonFolds = sync.OnceValue(func() (folds *[0x530]string) {
	folds = new([0x530]string)
	folder := cases.Fold()
	for r := range folds {
		folds[r] = folder.String(string(rune(r)))
	}
	return folds
})

// AppendFolded appends text without its letter case.
func AppendFolded(dst []byte, text string) []byte {
	for _, r := range text {
		switch {
		case 'A' <= r && r <= 'Z':
			dst = append(dst, byte(r)+'a'-'A')
		case r < utf8.RuneSelf:
			dst = append(dst, byte(r))
		case int(r) < len(commonFolds()):
			dst = append(dst, commonFolds()[r]...)
		case '\u3000' <= r && r < '\ua640', unicode.SimpleFold(r) == r && !unicode.IsLower(r):
			dst = utf8.AppendRune(dst, r)
		default:
			dst = append(dst, cases.Fold().String(string(r))...)
		}
	}
	return dst
}

// IsNumeral reports whether a key is spelled as a bare number. As keys, $7 and €7 are text.
func IsNumeral(text string) bool {
	return text != "" && strings.Trim(text, "0123456789+-.,' eE\u00a0\u202f") == ""
}

// EightDigitDay returns the day that a whole number such as 20260105 spells, or the empty Date.
func EightDigitDay(n Number) Date {
	if whole, ok := n.Int(); !ok || whole < 1e7 || whole >= 1e8 {
		return Date{}
	}
	var digits [8]byte
	day, _, _ := ParseDate(View(n.Append(digits[:0])), UnknownOrder) // an error leaves it empty
	return day
}
