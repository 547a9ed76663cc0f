package scalar

import (
	"errors"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/mem"
)

// The errors of the parsers cost nothing to return, so the parsers also serve to classify cells.
var (
	ErrNotNumber = errors.New("not a number")
	// ErrAmbiguous is for a cell such as 1.234 or 01/05/2026, which cannot be read without its [Notation].
	ErrAmbiguous = errors.New("can be read in two ways")
)

// ParseNumber reads a number as people write one: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1.2e3, .5, (12.50), $12, 12 zł,
// EUR 12, 12%. Blanks, n/a, null and NaN give the empty number. The scale is as written.
//
// Only a cell such as 1.234 or 1,234 needs mark. Any other is read on its own evidence, which is returned as shown.
func ParseNumber(text string, mark DecimalMark) (n Number, shown DecimalMark, err error) {
	if n, ok := ParsePlainNumber(text, mark); ok {
		if n.scale > 0 && (mark != Point || !looksGrouped(text, n.scale)) {
			shown = Point
		}
		return n, shown, nil
	}
	if text == "" {
		return Number{}, UnknownMark, nil
	}
	if !mayBeNumber(text) {
		return Number{}, UnknownMark, ErrNotNumber
	}
	return parseSpelledNumber(text, mark)
}

// ParsePlainNumber reads -123.45 of up to 18 digits, unless its point could be grouping thousands.
func ParsePlainNumber(text string, mark DecimalMark) (Number, bool) {
	first := 0
	if text != "" && text[0] == '-' {
		first = 1
	}
	var units int64
	at := first
	for ; at+8 <= len(text) && nonDigits(mem.Word(text, at)^zeroChars) == 0; at += 8 { // as in an ID
		units = units*1e8 + valueOf(mem.Word(text, at)^zeroChars)
	}
	for ; at < len(text) && IsDigit(text[at]); at++ {
		units = units*10 + int64(text[at]-'0')
	}
	digits, scale := at-first, int32(0)
	if at < len(text) {
		if text[at] != '.' {
			return Number{}, false
		}
		for at++; at < len(text) && IsDigit(text[at]); at++ {
			units, scale = units*10+int64(text[at]-'0'), scale+1
		}
		if at < len(text) || scale == 0 || mark != Point && looksGrouped(text, scale) {
			return Number{}, false
		}
		digits += int(scale)
	}
	if first == 1 {
		units = -units
	}
	return small(units, scale), digits > 0 && digits <= maxSmallDigits
}

// looksGrouped reports whether a plain number with this scale has the shape of 1.234, 12.345 or 123.456.
func looksGrouped(text string, scale int32) bool {
	if scale != 3 {
		return false
	}
	if text[0] == '-' {
		text = text[1:]
	}
	return len(text) >= len("1.234") && len(text) <= len("123.456") && text[0] != '0'
}

// mayBeNumber is a quick test that most words and dates fail.
func mayBeNumber(text string) bool {
	switch {
	case len(text) < len("n/a"):
		return true
	case IsLetter(text[0]):
		return mayStartWithCurrency(text) || text[0]|0x20 == 'n' && isNullWord(TrimSpace(text))
	}
	return len(text) < len("2026-01-05") || text[4] != '-' || text[7] != '-' || !IsDigit(text[0])
}

func isNullWord(text string) bool {
	return len(text) <= len("null") &&
		(strings.EqualFold(text, "n/a") || strings.EqualFold(text, "null") || strings.EqualFold(text, "nan"))
}

// IsMissing reports whether a cell stands for no value, as "", "--" and "n/a" do.
func IsMissing(text string) bool { return IsBlank(text) || isNullWord(TrimSpace(text)) }

// IsBlank reports whether text is empty, or spaces and dashes alone.
func IsBlank(text string) bool {
	if text != "" && text[0] != '-' && !mayStartSpace[text[0]] { // which the other dashes start with too
		return false
	}
	for _, r := range text {
		if r != '-' && r != '–' && r != '—' && r != '−' && !unicode.IsSpace(r) {
			return false
		}
	}
	return true
}
