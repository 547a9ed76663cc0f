package scalar

import (
	"math"
	"math/big"
	"math/bits"
	"sync"
)

// Each operation first tries int64 with an overflow check, and then does the same in math/big.

// DivisionPlaces is how many decimal places a quotient keeps.
const DivisionPlaces = 12

// Add returns n + m.
func (n Number) Add(m Number) (Number, error) {
	if !n.filled || !m.filled {
		return Number{}, nil
	}
	a, b, scale, ok := n.units, m.units, n.scale, n.large == nil && m.large == nil
	if n.scale != m.scale {
		a, b, scale, ok = align(n, m)
	}
	if sum := a + b; ok && (sum^a)&(sum^b) >= 0 && sum != math.MinInt64 {
		return small(sum, scale), nil
	}
	x, y, places := alignBig(n, m)
	return limited(x.Add(x, y), places)
}

// Sub returns n - m.
func (n Number) Sub(m Number) (Number, error) { return n.Add(m.Neg()) }

// Mul returns n × m.
func (n Number) Mul(m Number) (Number, error) {
	if product, ok := times(n.units, m.units); ok && n.isSmall() && m.isSmall() && n.scale+m.scale < MaxDigits {
		return small(product, n.scale+m.scale), nil
	}
	return n.mulLong(m)
}

func (n Number) mulLong(m Number) (Number, error) {
	if !n.filled || !m.filled {
		return Number{}, nil
	}
	// A quotient often ends in zeros that only take up room.
	if a, b := n.Trim(), m.Trim(); a.scale < n.scale || b.scale < m.scale {
		return a.Mul(b)
	}
	x := n.BigUnits()
	return limited(x.Mul(x, m.BigUnits()), n.Scale()+m.Scale())
}

func times(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	return a * b, high|low>>63 == 0
}

// Div returns n / m, rounded half away from zero to [DivisionPlaces]. It is empty if m is zero.
func (n Number) Div(m Number) (Number, error) {
	if !n.filled || m.units == 0 {
		return Number{}, nil
	}
	shift := DivisionPlaces + m.Scale() - n.Scale()
	if n.large == nil && m.large == nil && shift >= 0 && shift <= maxSmallDigits {
		if quotient, ok := divSmall(n.units, m.units, shift); ok {
			return small(quotient, DivisionPlaces), nil
		}
	}
	x, y := n.BigUnits(), m.BigUnits()
	if shift >= 0 {
		x.Mul(x, bigPowerOfTen(shift))
	} else {
		y.Mul(y, bigPowerOfTen(-shift))
	}
	return limited(divBig(x, y), DivisionPlaces)
}

// divSmall returns a × 10^shift / b, rounded half away from zero.
func divSmall(a, b int64, shift int) (int64, bool) {
	divisor := magnitude(b)
	high, low := bits.Mul64(magnitude(a), uint64(powersOfTen[shift]))
	if high >= divisor {
		return 0, false
	}
	quotient, rest := bits.Div64(high, low, divisor)
	if quotient >= math.MaxInt64 {
		return 0, false
	}
	if 2*rest >= divisor {
		quotient++
	}
	if a^b < 0 {
		return -int64(quotient), true
	}
	return int64(quotient), true
}

// divBig returns x / y, rounded half away from zero.
func divBig(x, y *big.Int) *big.Int {
	quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Lsh(rest, 1).CmpAbs(y) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(x.Sign()*y.Sign())))
	}
	return quotient
}

// FloorDiv returns n / m rounded down to a whole number. It is empty if m is zero.
func (n Number) FloorDiv(m Number) (Number, error) {
	quotient, _ := n.divMod(m)
	return quotient.withinLimit()
}

// Mod returns what [Number.FloorDiv] leaves over, which has the sign of m.
func (n Number) Mod(m Number) (Number, error) {
	_, rest := n.divMod(m)
	return rest.withinLimit()
}

func (n Number) divMod(m Number) (quotient, rest Number) {
	if !n.filled || m.units == 0 {
		return Number{}, Number{}
	}
	if a, b, scale, ok := align(n, m); ok {
		q, r := a/b, a%b
		if r != 0 && r^b < 0 {
			q, r = q-1, r+b
		}
		return small(q, 0), small(r, scale)
	}
	x, y, scale := alignBig(n, m)
	q, r := x.QuoRem(x, y, new(big.Int))
	if r.Sign()*y.Sign() < 0 {
		q.Sub(q, big.NewInt(1))
		r.Add(r, y)
	}
	return NewBigNumber(q, 0), NewBigNumber(r, scale)
}

// Neg returns -n.
func (n Number) Neg() Number {
	n.units = -n.units
	if n.large != nil {
		n.large = new(big.Int).Neg(n.large)
	}
	return n
}

// Abs returns n without its sign.
func (n Number) Abs() Number {
	if n.units < 0 {
		return n.Neg()
	}
	return n
}

// Floor returns the greatest whole number that is not above n.
func (n Number) Floor() Number {
	whole, _ := n.divMod(small(1, 0))
	return whole
}

// Ceil returns the least whole number that is not below n.
func (n Number) Ceil() Number { return n.Neg().Floor().Neg() }

// Round rounds half away from zero. Negative places round to tens, hundreds and so on.
func (n Number) Round(places int) Number {
	switch {
	case !n.filled || places >= n.Scale():
		return n
	case places < -MaxDigits:
		return small(0, 0)
	}
	dropped := n.Scale() - places
	if n.large == nil && dropped <= maxSmallDigits {
		units, _ := divSmall(n.units, powersOfTen[dropped], 0)
		return NewNumber(units, places)
	}
	return NewBigNumber(divBig(n.BigUnits(), bigPowerOfTen(dropped)), places)
}

// align returns the units of n and m at the larger of their scales, if they fit.
func align(n, m Number) (a, b int64, scale int32, ok bool) {
	switch gap := n.scale - m.scale; {
	case n.large != nil || m.large != nil || max(gap, -gap) > maxSmallDigits:
		return 0, 0, 0, false
	case gap >= 0:
		b, ok = times(m.units, powersOfTen[gap])
		return n.units, b, n.scale, ok
	default:
		a, ok = times(n.units, powersOfTen[-gap])
		return a, m.units, m.scale, ok
	}
}

func alignBig(n, m Number) (a, b *big.Int, scale int) {
	a, b, scale = n.BigUnits(), m.BigUnits(), max(n.Scale(), m.Scale())
	return a.Mul(a, bigPowerOfTen(scale-n.Scale())), b.Mul(b, bigPowerOfTen(scale-m.Scale())), scale
}

func limited(units *big.Int, scale int) (Number, error) {
	return NewBigNumber(units, scale).withinLimit()
}

var unitsLimit = sync.OnceValue(func() *big.Int { return bigPowerOfTen(MaxDigits) })

// withinLimit returns n, or an error if even its shortest form is past [MaxDigits].
func (n Number) withinLimit() (Number, error) {
	fits := func() bool { return n.scale < MaxDigits && (n.large == nil || n.large.CmpAbs(unitsLimit()) < 0) }
	if !fits() {
		if n = n.Trim(); !fits() {
			return Number{}, ErrTooManyDigits
		}
	}
	return n, nil
}
