package share

import (
	"cmp"
	"math/big"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// notation is how a cell spells its number, such as "-1.234,50 €".
type notation struct {
	prefix, suffix string
	places         int
	mark           byte
	grouping       string
	// shortest drops the zeros at the end of a fraction, as computed numbers do.
	shortest bool
}

// notationOf returns the notation of a cell that spells amount, in a column of a type.
func notationOf(cell string, amount scalar.Number, of engine.Type) notation {
	n := notation{places: amount.Scale(), mark: '.', shortest: of == engine.NumberType}
	start, end := strings.IndexFunc(cell, unicode.IsDigit), strings.LastIndexFunc(cell, unicode.IsDigit)+1
	if start > 0 && strings.ContainsAny(cell[start-1:start], ".,") {
		start--
	}
	digits := cell[start:end]
	if strings.ContainsAny(digits, "eE") {
		if amount.Sign() < 0 {
			n.prefix = "-"
		}
		return n
	}
	n.prefix, n.suffix = cell[:start], cell[end:]
	if strings.Contains(cell, "%") {
		n.places -= 2
	}
	if n.places > 0 {
		at := len(digits) - n.places - 1
		digits, n.mark = digits[:at], digits[at]
	}
	if groups := strings.FieldsFunc(digits, unicode.IsDigit); len(groups) > 0 {
		n.grouping = groups[0]
	}
	return n
}

// pad gives the amount and the notation more decimal places, if they have fewer than these. A cell without a fraction
// does not show its decimal mark, so its file is asked.
func (n *notation) pad(amount scalar.Number, places int, file *scalar.Notation) (scalar.Number, error) {
	if places <= amount.Scale() {
		return amount, nil
	}
	if n.places == 0 {
		mark, err := file.Decimal()
		if err != nil {
			return amount, err
		}
		n.mark = byte(cmp.Or(mark, scalar.Point))
	}
	n.places += places - amount.Scale()
	return amount.Add(scalar.NewNumber(0, places))
}

var withoutSign = strings.NewReplacer("-", "", "−", "", "(", "", ")", "")

// append appends a share, which is in units of the last decimal place.
func (n notation) append(dst []byte, units *big.Int) []byte {
	if units.Sign() == 0 {
		n.prefix, n.suffix = withoutSign.Replace(n.prefix), withoutSign.Replace(n.suffix)
	}
	digits := units.String()
	if missing := n.places + 1 - len(digits); missing > 0 {
		digits = strings.Repeat("0", missing) + digits
	}
	whole, fraction := digits[:len(digits)-n.places], digits[len(digits)-n.places:]
	dst = append(dst, n.prefix...)
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			dst = append(dst, n.grouping...)
		}
		dst = append(dst, whole[i])
	}
	if n.shortest {
		fraction = strings.TrimRight(fraction, "0")
	}
	if fraction != "" {
		dst = append(append(dst, n.mark), fraction...)
	}
	return append(dst, n.suffix...)
}
