package table

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The errors of the parsers cost nothing to return, so the parsers also serve to classify cells.
var (
	ErrNotNumber = errors.New("not a number")
	// ErrDoubtful is for a cell such as 1.234 or 01/05/2026, which cannot be read without its [Habit].
	ErrDoubtful = errors.New("can be read in two ways")
)

// ParseNumber reads a number as people write one: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1.2e3, .5, (12.50), $12, 12%.
// Blanks, n/a, null and NaN give the empty number. The scale is as written.
//
// Only a cell such as 1.234 or 1,234 needs mark. Any other is read on its own evidence, which is returned as shown.
func ParseNumber(text string, mark DecimalMark) (n Number, shown DecimalMark, err error) {
	if n, ok := parsePlainNumber(text, mark); ok {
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

// parsePlainNumber reads -123.45 of up to 18 digits, unless its point could be grouping thousands.
func parsePlainNumber(text string, mark DecimalMark) (Number, bool) {
	if text != "" && len(text) <= 8 {
		if units, scale, ok := parseShortNumber(text); ok {
			return small(units, scale), mark == Point || !looksGrouped(text, scale)
		}
	}
	first := 0
	if text != "" && text[0] == '-' {
		first = 1
	}
	var units int64
	at := first
	for ; at < len(text) && isDigit(text[at]); at++ {
		units = units*10 + int64(text[at]-'0')
	}
	digits, scale := at-first, int32(0)
	if at < len(text) {
		if text[at] != '.' {
			return Number{}, false
		}
		for at++; at < len(text) && isDigit(text[at]); at++ {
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

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }

// mayBeNumber turns away most words and dates at a glance.
func mayBeNumber(text string) bool {
	switch {
	case len(text) < len("n/a"):
		return true
	case isLetter(text[0]):
		return text[1] == '$' || text[2] == '$' || text[0]|0x20 == 'n' && isNullWord(trimSpace(text))
	}
	return len(text) < len("2026-01-05") || text[4] != '-' || text[7] != '-'
}

func isNullWord(text string) bool {
	return len(text) <= len("null") &&
		(strings.EqualFold(text, "n/a") || strings.EqualFold(text, "null") || strings.EqualFold(text, "nan"))
}

// IsBlank reports whether text is empty, or spaces and dashes alone.
func IsBlank(text string) bool {
	for _, r := range text {
		if r != '-' && r != '–' && r != '—' && r != '−' && !unicode.IsSpace(r) {
			return false
		}
	}
	return true
}

// trimSpace is strings.TrimSpace, which also takes no-break spaces, with a short cut for text that has none.
func trimSpace(text string) string {
	if text != "" && text[0]-'!' <= '~'-'!' && text[len(text)-1]-'!' <= '~'-'!' {
		return text
	}
	return strings.TrimSpace(text)
}

func parseSpelledNumber(text string, mark DecimalMark) (Number, DecimalMark, error) {
	if text = trimSpace(text); IsBlank(text) || isNullWord(text) {
		return Number{}, UnknownMark, nil
	}
	body, negative, percent, ok := stripAffixes(text)
	if !ok {
		return Number{}, UnknownMark, ErrNotNumber
	}
	body, exponent, scientific := cutExponent(body)
	whole, fraction, shown, err := splitDecimal(body, mark, scientific)
	if err != nil {
		return Number{}, UnknownMark, err
	}
	if percent {
		exponent -= 2
	}
	n, err := fromDigits(whole, fraction, exponent)
	if negative {
		n = n.Neg()
	}
	return n, shown, err
}

// stripAffixes takes off one sign or pair of brackets, and one currency symbol or percent sign.
func stripAffixes(text string) (body string, negative, percent, ok bool) {
	var signs, symbols, open int
	for text != "" && !isDigit(text[0]) && text[0] != '.' && text[0] != ',' {
		r, size := utf8.DecodeRuneInString(text)
		switch dollar := strings.IndexByte(text[:min(len(text), len("US$"))], '$'); {
		case r == '-' || r == '−' || r == '+':
			signs, negative = signs+1, r != '+'
		case r == '(':
			signs, open, negative = signs+1, open+1, true
		case dollar > 0 && isCapital(text[0]) && isCapital(text[dollar-1]): // R$, US$
			symbols, size = symbols+1, dollar+1
		case isCurrency(r):
			symbols++
		case !unicode.IsSpace(r):
			return "", false, false, false
		}
		text = text[size:]
	}
	for text != "" && !isDigit(text[len(text)-1]) && text[len(text)-1] != '.' {
		r, size := utf8.DecodeLastRuneInString(text)
		switch {
		case r == ')':
			open--
		case r == '%' || isCurrency(r):
			symbols, percent = symbols+1, r == '%'
		case !unicode.IsSpace(r):
			return "", false, false, false
		}
		text = text[:len(text)-size]
	}
	return text, negative, percent, signs <= 1 && symbols <= 1 && open == 0
}

func isCapital(c byte) bool { return c-'A' < 26 }

func isCurrency(r rune) bool {
	return r == '$' || r == '€' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r)
}

// cutExponent takes e3 or E-7 off the end. One that is out of range comes back past every limit.
func cutExponent(text string) (body string, exponent int, found bool) {
	at := len(text)
	for at > 0 && isDigit(text[at-1]) {
		at--
	}
	if at == len(text) {
		return text, 0, false
	}
	if at > 0 && (text[at-1] == '-' || text[at-1] == '+') {
		at--
	}
	if at == 0 || text[at-1]|0x20 != 'e' {
		return text, 0, false
	}
	clamped, _ := strconv.ParseInt(text[at:], 10, 16)
	return text[:at-1], int(clamped), true
}

// splitDecimal finds the decimal mark in digits and separators. The whole part may keep its group separators.
func splitDecimal(text string, mark DecimalMark, scientific bool) (whole, fraction string, shown DecimalMark, err error) {
	at := len(text) - 1
	for at >= 0 && isDigit(text[at]) {
		at--
	}
	last := UnknownMark
	if at >= 0 && (text[at] == '.' || text[at] == ',') {
		last, whole, fraction = DecimalMark(text[at]), text[:at], text[at+1:]
	}
	_, grouped := groupSeparator(text)
	switch {
	case grouped && last == UnknownMark && text != "":
		return text, "", UnknownMark, nil
	case grouped && last != UnknownMark && (len(whole) > 3 || last == mark.other() && !scientific):
		if len(whole) > 3 { // Only a group separator comes twice.
			shown = last.other()
		}
		return text, "", shown, nil
	case grouped && last != UnknownMark && !scientific:
		if mark == UnknownMark {
			return "", "", UnknownMark, ErrDoubtful
		}
		return whole, fraction, UnknownMark, nil
	}
	separator, grouped := groupSeparator(whole)
	if last == UnknownMark || !grouped || separator == rune(last) || fraction == "" && (whole == "" || separator != 0) {
		return "", "", UnknownMark, ErrNotNumber
	}
	if fraction == "" {
		last = UnknownMark
	}
	return whole, fraction, last, nil
}

func (m DecimalMark) other() DecimalMark {
	switch m {
	case Point:
		return Comma
	case Comma:
		return Point
	}
	return UnknownMark
}

// groupSeparator reports whether text is digits alone, or digits in thousands (12,345,678) or lakhs (1,23,45,678).
func groupSeparator(text string) (separator rune, ok bool) {
	run, first, middle := 0, 0, 0
	for _, r := range text {
		switch {
		case r >= '0' && r <= '9':
			run++
			continue
		case separator == 0 && isGroupSeparator(r) && run >= 1 && run <= 3 && text[0] != '0':
			separator, first = r, run
		case r == separator && r != 0 && (middle == 0 || run == middle) && (run == 3 || run == 2 && r == ',' && first < 3):
			middle = run
		default:
			return 0, false
		}
		run = 0
	}
	return separator, separator == 0 || run == 3
}

func isGroupSeparator(r rune) bool {
	switch r {
	case ',', '.', ' ', '\u00a0', '\u202f', '\u2009', '\'', '’':
		return true
	}
	return false
}

// fromDigits returns whole.fraction × 10^exponent, passing over whatever is not a digit.
func fromDigits(whole, fraction string, exponent int) (Number, error) {
	scale := len(fraction) - exponent
	digits := make([]byte, 0, 40)
	for _, part := range [...]string{whole, fraction} {
		for i := 0; i < len(part) && len(digits) <= MaxDigits; i++ {
			if c := part[i]; isDigit(c) && (c != '0' || len(digits) > 0) {
				digits = append(digits, c)
			}
		}
	}
	if scale >= MaxDigits || len(digits)+max(-scale, 0) > MaxDigits {
		return Number{}, ErrTooManyDigits
	}
	for ; scale < 0; scale++ {
		digits = append(digits, '0')
	}
	if len(digits) > maxSmallDigits {
		units, _ := new(big.Int).SetString(string(digits), 10)
		return NewBigNumber(units, scale), nil
	}
	var units int64
	for _, c := range digits {
		units = units*10 + int64(c-'0')
	}
	return small(units, int32(scale)), nil
}
