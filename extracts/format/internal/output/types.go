package output

import (
	"cmp"

	"github.com/weft/weft/extracts/table"
)

// TypeOf returns the type to store a column in, provided that its cells are in that type's plain form.
func TypeOf(field table.Field) table.Type { return cmp.Or(field.Type, field.Native) }

// Digits is the shape of a number.
type Digits struct{ Whole, Places int }

// PlainNumber reports whether a cell is written like -1234.50, so that storing it as a number loses nothing.
// 007, +1 and -0 are not.
func PlainNumber(cell string) (d Digits, ok bool) {
	negative := cell != "" && cell[0] == '-'
	if negative {
		cell = cell[1:]
	}
	point, zero := -1, true
	for i := range len(cell) {
		switch c := cell[i]; {
		case c == '.' && point < 0:
			point = i
		case c-'0' > 9:
			return d, false
		default:
			zero = zero && c == '0'
		}
	}
	if d.Whole = len(cell); point >= 0 {
		d = Digits{point, len(cell) - point - 1}
	}
	return d, d.Whole > 0 && (point < 0 || d.Places > 0) && (d.Whole == 1 || cell[0] != '0') && (!negative || !zero)
}
