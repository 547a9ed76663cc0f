package scalar

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// MaxDigits is how many digits a number may have.
const MaxDigits = 1000

// ErrTooManyDigits is the error for a number past [MaxDigits].
var ErrTooManyDigits = errors.New("the number has more than 1,000 digits; round it or keep it as text")

// Number is an exact decimal: a whole count of units, each worth 10^-scale. The zero value is the empty number, and
// arithmetic on it gives the empty number. Nothing is allocated while the units fit an int64.
type Number struct {
	units  int64    // never math.MinInt64, so it can always be negated; if large is set, its sign
	large  *big.Int // the units if they do not fit; never changed
	scale  int32    // never negative
	filled bool
}

// maxSmallDigits is how many digits always fit an int64.
const maxSmallDigits = 18

var powersOfTen = [maxSmallDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

func bigPowerOfTen(exponent int) *big.Int {
	if exponent <= maxSmallDigits {
		return big.NewInt(powersOfTen[exponent])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// NewNumber returns units × 10^-scale.
func NewNumber(units int64, scale int) Number {
	if units == math.MinInt64 || scale < 0 {
		return NewBigNumber(big.NewInt(units), scale)
	}
	return small(units, int32(scale))
}

func small(units int64, scale int32) Number { return Number{units: units, scale: scale, filled: true} }

// NewBigNumber returns units × 10^-scale. The caller must not change units afterwards.
func NewBigNumber(units *big.Int, scale int) Number {
	if scale < 0 {
		units, scale = new(big.Int).Mul(units, bigPowerOfTen(-scale)), 0
	}
	if units.BitLen() < 64 {
		return small(units.Int64(), int32(scale))
	}
	return Number{units: int64(units.Sign()), large: units, scale: int32(scale), filled: true}
}

// IsEmpty reports whether n stands for an empty cell.
func (n Number) IsEmpty() bool { return !n.filled }

// Sign returns -1, 0 or 1. That of the empty number is 0.
func (n Number) Sign() int { return cmp.Compare(n.units, 0) }

// Scale returns the number of decimal places, counting any zeros at the end.
func (n Number) Scale() int { return int(n.scale) }

// Units returns n × 10^Scale, if n is not empty and that fits.
func (n Number) Units() (int64, bool) { return n.units, n.isSmall() }

// UnitsWith returns the units of two numbers, and whether they can be compared and added as they are.
func (n *Number) UnitsWith(m *Number) (a, b int64, alike bool) {
	return n.units, m.units, n.scale == m.scale && n.filled && m.filled && n.large == nil && m.large == nil
}

func (n Number) isSmall() bool { return n.filled && n.large == nil }

// BigUnits returns n × 10^Scale. The caller may change the result.
func (n Number) BigUnits() *big.Int {
	if n.large != nil {
		return new(big.Int).Set(n.large)
	}
	return big.NewInt(n.units)
}

// Int returns n if it is a whole number that fits.
func (n Number) Int() (int64, bool) {
	if n.scale > 0 {
		n = n.Trim()
	}
	return n.units, n.isSmall() && n.scale == 0
}

// Trim returns the same value with the smallest scale.
func (n Number) Trim() Number {
	for n.large != nil && n.scale > 0 {
		tenth, rest := new(big.Int).QuoRem(n.large, big.NewInt(10), new(big.Int))
		if rest.Sign() != 0 {
			return n
		}
		n = NewBigNumber(tenth, n.Scale()-1)
	}
	for n.scale > 0 && n.units%10 == 0 {
		n.units, n.scale = n.units/10, n.scale-1
	}
	return n
}

// Cmp returns -1, 0 or 1 as n is less than, equal to or greater than m. The empty number counts as 0.
func (n Number) Cmp(m Number) int {
	if n.scale == m.scale && n.large == nil && m.large == nil {
		return cmp.Compare(n.units, m.units)
	}
	if a, b, _, ok := align(n, m); ok {
		return cmp.Compare(a, b)
	}
	a, b, _ := alignBig(n, m)
	return a.Cmp(b)
}

// String returns the shortest exact form, without an exponent. That of the empty number is "".
func (n Number) String() string { return string(n.Append(nil)) }

// Append appends [Number.String].
func (n Number) Append(dst []byte) []byte {
	var room ShortText
	if text, short := room.Spell(&n); short {
		return append(dst, text...)
	}
	if n.scale > 0 {
		n = n.Trim()
	}
	return n.appendAllPlaces(dst)
}

// AppendFixed appends n rounded to exactly this many decimal places.
func (n Number) AppendFixed(dst []byte, places int) []byte {
	n = n.Round(places)
	dst = n.appendAllPlaces(dst)
	for written := n.Scale(); n.filled && written < places; written++ {
		if written == 0 {
			dst = append(dst, '.')
		}
		dst = append(dst, '0')
	}
	return dst
}

func (n Number) appendAllPlaces(dst []byte) []byte {
	if !n.filled {
		return dst
	}
	if n.units < 0 {
		dst = append(dst, '-')
	}
	start := len(dst)
	if n.large == nil {
		dst = strconv.AppendUint(dst, magnitude(n.units), 10)
	} else {
		dst = n.Abs().large.Append(dst, 10)
	}
	for len(dst)-start <= n.Scale() {
		dst = slices.Insert(dst, start, '0')
	}
	if n.scale == 0 {
		return dst
	}
	return slices.Insert(dst, len(dst)-n.Scale(), '.')
}

func magnitude(units int64) uint64 { return uint64(max(units, -units)) }
