package share

import (
	"bytes"
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// style is how a cell spells its number, such as "-1.234,50 €".
type style struct {
	prefix, suffix string
	places         int
	mark           byte
	grouping       string
	// shortest drops the zeros at the end of a fraction, as computed numbers do.
	shortest bool
}

// styleOf returns the style of a cell that spells amount, in a column of a type.
func styleOf(cell string, amount scalar.Number, of engine.Type) style {
	s := style{places: amount.Scale(), mark: '.', shortest: of == engine.NumberType}
	start, end := strings.IndexFunc(cell, unicode.IsDigit), strings.LastIndexFunc(cell, unicode.IsDigit)+1
	if start > 0 && strings.ContainsAny(cell[start-1:start], ".,") {
		start--
	}
	digits := cell[start:end]
	if strings.ContainsAny(digits, "eE") {
		if amount.Sign() < 0 {
			s.prefix = "-"
		}
		return s
	}
	s.prefix, s.suffix = cell[:start], cell[end:]
	if strings.Contains(cell, "%") {
		s.places -= 2
	}
	if s.places > 0 {
		at := len(digits) - s.places - 1
		digits, s.mark = digits[:at], digits[at]
	}
	s.grouping = strings.TrimLeftFunc(digits, unicode.IsDigit)
	if end := strings.IndexFunc(s.grouping, unicode.IsDigit); end >= 0 {
		s.grouping = s.grouping[:end]
	}
	return s
}

// pad gives the amount and the style more decimal places, if they have fewer than these. A cell without a fraction
// does not show its decimal mark, so its file is asked.
func (s *style) pad(amount scalar.Number, places int, file *scalar.Notation) (scalar.Number, error) {
	if places <= amount.Scale() {
		return amount, nil
	}
	if s.places == 0 {
		mark, err := file.Decimal()
		if err != nil {
			return amount, err
		}
		s.mark = byte(cmp.Or(mark, scalar.Point))
	}
	s.places += places - amount.Scale()
	return amount.Add(scalar.NewNumber(0, places))
}

var withoutSign = strings.NewReplacer("-", "", "−", "", "(", "", ")", "")

// append appends a share, which is in units of the last decimal place.
func (s style) append(dst []byte, units *big.Int) []byte {
	if units.Sign() == 0 && len(s.prefix)+len(s.suffix) > 0 {
		s.prefix, s.suffix = withoutSign.Replace(s.prefix), withoutSign.Replace(s.suffix)
	}
	var room [48]byte
	digits := room[:0]
	if units.IsInt64() {
		digits = strconv.AppendInt(digits, units.Int64(), 10)
	} else {
		digits = append(digits, units.String()...)
	}
	for len(digits) <= s.places {
		digits = slices.Insert(digits, 0, '0')
	}
	whole, fraction := digits[:len(digits)-s.places], digits[len(digits)-s.places:]
	dst = append(dst, s.prefix...)
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			dst = append(dst, s.grouping...)
		}
		dst = append(dst, whole[i])
	}
	if s.shortest {
		fraction = bytes.TrimRight(fraction, "0")
	}
	if len(fraction) > 0 {
		dst = append(append(dst, s.mark), fraction...)
	}
	return append(dst, s.suffix...)
}
