package scalar

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/currency"
)

// affixes is what surrounds the digits and separators of a number.
type affixes struct {
	start, end        int // of the digits
	negative, percent bool
}

// findAffixes allows one sign or pair of brackets, and one currency or percent sign.
func findAffixes(text string) (a affixes, ok bool) {
	var signs, symbols, open int
	var name string // a currency in letters
	var spaced bool
	for a.start < len(text) && !IsDigit(text[a.start]) && text[a.start] != '.' && text[a.start] != ',' {
		rest := text[a.start:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '-' || r == '−' || r == '+':
			signs, a.negative = signs+1, r != '+'
		case r == '(':
			signs, open, a.negative = signs+1, open+1, true
		case isCurrency(r):
			symbols++
		case unicode.IsLetter(r):
			if size = strings.IndexFunc(rest, isNotLetter); size < 0 {
				return a, false
			}
			if size <= len("US") && rest[size] == '$' && allCapitals(rest[:size]) { // R$, US$
				break // the sign counts next
			}
			if name = rest[:size]; rest[size] == '.' { // "kr. 12" is not "kr .12"
				size++
			}
			next, _ := utf8.DecodeRuneInString(rest[size:])
			if symbols, spaced = symbols+1, unicode.IsSpace(next); !spaced && (size > len(name) || !unicode.IsDigit(next)) {
				return a, false
			}
		case !unicode.IsSpace(r):
			return a, false
		}
		a.start += size
	}
	for a.end = len(text); a.end > a.start && !IsDigit(text[a.end-1]); {
		rest := text[a.start:a.end]
		r, size := utf8.DecodeLastRuneInString(rest)
		switch {
		case r == ')':
			open--
		case r == '%' || isCurrency(r):
			symbols, a.percent = symbols+1, r == '%'
		case r == '.' || unicode.IsLetter(r):
			word := strings.TrimSuffix(rest, ".")
			before := strings.TrimRightFunc(word, unicode.IsLetter)
			if before == word { // "12."
				return a, name == "" && signs <= 1 && symbols <= 1 && open == 0
			}
			previous, _ := utf8.DecodeLastRuneInString(before)
			name, size = word[len(before):], len(rest)-len(before)
			symbols, spaced = symbols+1, unicode.IsSpace(previous) || name[0] >= utf8.RuneSelf
		case !unicode.IsSpace(r):
			return a, false
		}
		a.end -= size
	}
	ok = signs <= 1 && symbols <= 1 && open == 0
	if ok && name != "" {
		// TOP 10 and USD100 are names, unless a separator shows an amount.
		plain, known := currencyNames()[name]
		ok = known && (plain && spaced || strings.ContainsAny(text[a.start:a.end], ".,"))
	}
	return a, ok
}

// mayStartWithCurrency is a quick test that most words fail. The text has three bytes or more, and starts with a letter.
func mayStartWithCurrency(text string) bool {
	ends := func(at int) bool { return at < len(text) && endsCurrency[text[at]] }
	return ends(1) && (text[1] == '$' || text[1] >= utf8.RuneSelf) || ends(2) || ends(3) && allCapitals(text[:3]) ||
		strings.HasPrefix(text, "lei")
}

// endsCurrency has the bytes that may follow the ASCII letters of a currency, as in R$, kr., zł and EUR 5.
var endsCurrency = [256]bool{
	'$': true, ' ': true, '.': true, 0xC2: true, 0xC4: true, 0xC5: true, 0xE2: true,
	'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true,
}

// currencyNames has the ISO 4217 codes in use and the local signs that are letters. Those that are also common words
// are false.
var currencyNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for units := currency.Query(); units.Next(); {
		names[units.Unit().String()] = true
	}
	const newerCodes, signs = "MRU SLE VES XCG ZWG ", "zł kr Kr Kč Ft lei лв руб грн дин Rp Rs TL 円 元 원"
	for name := range strings.FieldsSeq(newerCodes + signs) {
		names[name] = true
	}
	for name := range strings.FieldsSeq("ALL AMD BOB CUP GEL MAD MOP PEN PHP SOS TOP Fr RM") {
		names[name] = false
	}
	return names
})

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

func allCapitals(text string) bool {
	for i := range len(text) {
		if text[i]-'A' >= 26 {
			return false
		}
	}
	return true
}

func isCurrency(r rune) bool {
	return r == '$' || r == '€' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r)
}
