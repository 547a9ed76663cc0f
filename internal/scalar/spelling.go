package scalar

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/weft/weft/internal/mem"
)

// This file has the spellings that a join looks past. Stored key ranges depend on them too, so a change here is a
// change to the store's format.

// NFC returns text in Unicode's composed form.
func NFC(text string) string {
	for _, r := range text {
		if r >= utf8.RuneSelf && runeInfo(r)&composed == 0 {
			return norm.NFC.String(text)
		}
	}
	return text
}

// AppendFolded appends text in composed form and without its letter case, and reports whether it was composed.
func AppendFolded(dst []byte, text string) (folded []byte, wasComposed bool) {
	folded, wasComposed = appendFoldedRunes(dst, text)
	if !wasComposed {
		normal := norm.NFC.String(text)
		folded, _ = appendFoldedRunes(dst, normal)
		wasComposed = normal == text
	}
	return folded, wasComposed
}

func appendFoldedRunes(dst []byte, text string) (folded []byte, surelyComposed bool) {
	const mostGrowth = 3 // of a rune when it is folded
	at, all := len(dst), uint64(composed)
	dst = slices.Grow(dst, mostGrowth*len(text)+8)
	dst = dst[:cap(dst)]
	for text != "" {
		var done int
		done, at, all = foldCached(dst, at, text, all)
		if text = text[done:]; text != "" {
			r, size := utf8.DecodeRuneInString(text)
			info := runeInfo(r)
			binary.LittleEndian.PutUint64(dst[at:], info)
			text, at, all = text[size:], at+int(info>>foldedSizeShift), all&info
		}
	}
	return dst[:at], all != 0
}

// foldCached is the loop of appendFoldedRunes for cached runes of up to three bytes, which needs no calls.
func foldCached(dst []byte, at int, text string, all uint64) (done, end int, shared uint64) {
	for done < len(text) {
		r, size := uint16(text[done]), 1
		switch {
		case r < 0x80:
		case r < 0xE0 && done+1 < len(text):
			r, size = r&0x1F<<6|uint16(text[done+1]&0x3F), 2
		case r < 0xF0 && done+2 < len(text):
			r, size = r<<12|uint16(text[done+1]&0x3F)<<6|uint16(text[done+2]&0x3F), 3
		default:
			return done, at, all
		}
		info := runeCache[r].Load()
		if info == 0 {
			break
		}
		binary.LittleEndian.PutUint64(dst[at:], info)
		done, at, all = done+size, at+int(info>>foldedSizeShift), all&info
	}
	return done, at, all
}

// A rune's info is one word: the UTF-8 of its case-folded form in the low six bytes, and these fields above them.
const (
	composed        = 1 << 48 // it stays as it is in composed text, whatever such rune comes before it
	foldedSizeShift = 56
)

// runeCache remembers what the libraries say about a rune, because asking them takes far longer. It reaches past
// the emoji, and costs memory only where it is used.
var runeCache [0x20000]atomic.Uint64

func runeInfo(r rune) uint64 {
	if uint32(r) < uint32(len(runeCache)) {
		if info := runeCache[r].Load(); info != 0 {
			return info
		}
	}
	return lookUpRune(r)
}

func lookUpRune(r rune) uint64 {
	var folded [8]byte
	text := string(r)
	size := copy(folded[:], cases.Fold().String(text))
	info := binary.LittleEndian.Uint64(folded[:]) | uint64(size)<<foldedSizeShift
	if norm.NFC.IsNormalString(text) && norm.NFC.PropertiesString(text).BoundaryBefore() {
		info |= composed
	}
	if int(r) < len(runeCache) {
		runeCache[r].Store(info)
	}
	return info
}

// IsNumeral reports whether a key is spelled as a bare number. As keys, $7 and €7 are text.
func IsNumeral(text string) bool {
	return text != "" && text[0] <= '9' && strings.TrimLeft(text, "0123456789+-.,' eE\u00a0\u202f") == ""
}

// EightDigitDay returns the day that a whole number such as 20260105 spells, or the empty Date.
func EightDigitDay(n Number) Date {
	if whole, ok := n.Int(); !ok || whole < 1e7 || whole >= 1e8 {
		return Date{}
	}
	var digits [8]byte
	day, _, _ := ParseDate(mem.View(n.Append(digits[:0])), UnknownOrder) // an error leaves it empty
	return day
}

// maxRangeText is where the range key of a long text is cut.
const maxRangeText = 64

// IsTextRangeKey reports whether a range key is that of a cell which was taken for neither a number nor a date.
func IsTextRangeKey(key []byte) bool { return len(key) > 0 && key[0] == textRange }

// The first byte of a range key.
const blankRange, numberRange, textRange = 0, 1, 2

// AppendRangeKey appends the bytes by which a cell is compared with a block's range. Cells that any join could take for
// equal have the same key. It returns false for a cell whose meaning depends on its file or on a time zone.
func AppendRangeKey(dst []byte, text string) ([]byte, bool) {
	text = TrimSpace(text)
	if IsBlank(text) {
		return append(dst, blankRange), true
	}
	if IsNumeral(text) {
		n, _, err := ParseNumber(text, UnknownMark)
		if errors.Is(err, ErrAmbiguous) {
			return dst, false
		}
		if err == nil {
			return AppendNumberKey(append(dst, numberRange), n), true
		}
	}
	d, _, err := ParseDate(text, UnknownOrder)
	if errors.Is(err, ErrAmbiguous) || d.HasOffset() {
		return dst, false
	}
	if err == nil && !d.IsEmpty() {
		// A day has the range key of the number 20260105, which it equals as a key.
		t := d.Time(time.UTC)
		year, month, day := t.Date()
		dst = AppendNumberKey(append(dst, numberRange), NewNumber(int64(year*10000+int(month)*100+day), 0))
		if hour, minute, second := t.Clock(); hour+minute+second > 0 {
			dst = append(dst, byte(hour), byte(minute), byte(second))
		}
		return dst, true
	}
	limit := len(dst) + maxRangeText
	dst, _ = AppendFolded(append(dst, textRange), text)
	return dst[:min(len(dst), limit)], true
}
