package expression

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
	"golang.org/x/text/transform"

	"github.com/weft/weft/internal/mem"
)

// casers change the case of text that is not ASCII. They hold state, so each piece of work makes its own.
type casers struct{ lower, upper, title transform.Transformer }

func (w *work) addCased(caser *transform.Transformer, create func(language.Tag, ...cases.Option) cases.Caser, text string) {
	if *caser == nil {
		*caser = create(language.Und)
	}
	w.Bytes, _, _ = transform.Append(*caser, w.Bytes, w.bytesOf(text)) // changing case cannot fail
}

// addASCII adds text with the case flipped in the 26 letters from first on. It adds nothing if text is not ASCII.
func (w *work) addASCII(text string, first byte) bool {
	added := w.Bytes
	for at := 0; at < len(text); at += 8 {
		word := mem.Head(text[at:])
		if word&mem.Highs != 0 {
			return false
		}
		// Eight bytes at once: the first sum sets the top bit of a byte from first on, the second of one past the letters.
		letters := (word + mem.Ones*uint64(0x80-first)) &^ (word + mem.Ones*uint64(0x80-first-26)) & mem.Highs
		added = binary.LittleEndian.AppendUint64(added, word^letters>>2)
	}
	w.Bytes = added[:len(w.Bytes)+len(text)]
	return true
}

func lower(w *work, text string) string {
	if !w.addASCII(text, 'A') {
		w.addCased(&w.casers.lower, cases.Lower, text)
	}
	return w.Done()
}

func upper(w *work, text string) string {
	if !w.addASCII(text, 'a') {
		w.addCased(&w.casers.upper, cases.Upper, text)
	}
	return w.Done()
}

func isCased(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r)
}

// title follows Python, where a word is any run of letters that have a case.
func title(w *work, text string) string {
	for text != "" {
		word := strings.TrimLeftFunc(text, func(r rune) bool { return !isCased(r) })
		w.add(text[:len(text)-len(word)])
		text = strings.TrimLeftFunc(word, isCased)
		word = word[:len(word)-len(text)]
		if start := len(w.Bytes); !w.addASCII(word, 'A') {
			w.addCased(&w.casers.title, cases.Title, word)
		} else if word != "" {
			w.Bytes[start] -= 'a' - 'A'
		}
	}
	return w.Done()
}
