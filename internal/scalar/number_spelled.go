package scalar

import (
	"math/big"
	"strconv"
)

// parseSpelledNumber is [ParseNumber] without its short cuts. It works inward: affixes, exponent, separators, digits.
func parseSpelledNumber(text string, mark DecimalMark) (Number, DecimalMark, error) {
	if text = TrimSpace(text); IsBlank(text) || isNullWord(text) {
		return Number{}, UnknownMark, nil
	}
	around, ok := findAffixes(text)
	if !ok {
		return Number{}, UnknownMark, ErrNotNumber
	}
	body, exponent, scientific := cutExponent(text[around.start:around.end])
	whole, fraction, shown, err := splitDecimal(body, mark, scientific)
	if err != nil {
		return Number{}, UnknownMark, err
	}
	if around.percent {
		exponent -= 2
	}
	n, err := fromDigits(whole, fraction, exponent)
	if around.negative {
		n = n.Neg()
	}
	return n, shown, err
}

// AppendRespelled appends a number with a decimal point and no grouping, and with all that is around its digits as it
// was: 1.661,67 € gives 1661.67 €. It fails as [ParseNumber] does, and also for what that takes for empty.
func AppendRespelled(dst []byte, text string, mark DecimalMark) ([]byte, error) {
	around, ok := findAffixes(text)
	if !ok {
		return dst, ErrNotNumber
	}
	body, _, scientific := cutExponent(text[around.start:around.end])
	whole, fraction, _, err := splitDecimal(body, mark, scientific)
	if err != nil {
		return dst, err
	}
	dst = append(dst, text[:around.start]...)
	for i := range len(whole) {
		if IsDigit(whole[i]) {
			dst = append(dst, whole[i])
		}
	}
	if fraction == "" && len(whole) < len(body) { // "1." is an ordinal
		return append(dst, text[around.start+len(whole):]...), nil
	}
	if fraction != "" {
		dst = append(dst, '.')
	}
	return append(dst, text[around.start+len(body)-len(fraction):]...), nil
}

// MayBeRespelled reports whether text is a number that [AppendRespelled] changes under a decimal comma.
func MayBeRespelled(text string) bool {
	var room [32]byte
	respelled, err := AppendRespelled(room[:0], text, Comma)
	return err == nil && string(respelled) != text
}

// cutExponent takes e3 or E-7 off the end. One that is out of range comes back past every limit.
func cutExponent(text string) (body string, exponent int, found bool) {
	at := len(text)
	for at > 0 && IsDigit(text[at-1]) {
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
	for at >= 0 && IsDigit(text[at]) {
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
			return "", "", UnknownMark, ErrAmbiguous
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
			if c := part[i]; IsDigit(c) && (c != '0' || len(digits) > 0) {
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
