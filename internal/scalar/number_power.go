package scalar

import (
	"errors"
	"math/big"

	"github.com/cockroachdb/apd/v3"
)

var errNoRealPower = errors.New("a negative number has no fractional power; take abs() of it first")

// Pow returns n to the power m. It is exact if m is whole and not negative, and otherwise keeps [DivisionPlaces].
func (n Number) Pow(m Number) (Number, error) {
	if !n.filled || !m.filled || n.units == 0 && m.units < 0 {
		return Number{}, nil
	}
	n, m = n.Trim(), m.Trim()
	switch {
	case m.scale > 0 && n.units < 0:
		return Number{}, errNoRealPower
	case m == small(5, 1) && n.scale <= 2*rootPlaces:
		return n.squareRoot(), nil
	case m.scale > 0 || m.units < 0:
		return n.roundedPower(m)
	case m.large != nil:
		return Number{}, ErrTooManyDigits
	}
	// By squaring, so that a huge exponent meets the limit on digits within a few steps.
	result := small(1, 0)
	for bit := 62; bit >= 0; bit-- {
		if m.units>>bit == 0 {
			continue
		}
		var err error
		if result, err = result.Mul(result); err == nil && m.units>>bit&1 == 1 {
			result, err = result.Mul(n)
		}
		if err != nil {
			return Number{}, err
		}
	}
	return result, nil
}

// rootPlaces is one more than are kept, which is enough to round a root that was cut off.
const rootPlaces = DivisionPlaces + 1

// squareRoot is the one fractional power in common use, and far faster than the general way.
func (n Number) squareRoot() Number {
	units := n.BigUnits()
	units.Mul(units, bigPowerOfTen(2*rootPlaces-n.Scale()))
	return NewBigNumber(units.Sqrt(units), rootPlaces).Round(DivisionPlaces)
}

func (n Number) roundedPower(m Number) (Number, error) {
	const guardDigits = 10
	shrinks := n.Abs().Cmp(small(1, 0))*m.Sign() < 0 // The library fails alike for too large and too small.
	// A first try shows how many digits stand before the point, in case that takes more precision.
	for precision := DivisionPlaces + 2*guardDigits; ; {
		var power apd.Decimal
		_, err := apd.BaseContext.WithPrecision(uint32(precision)).Pow(&power, n.decimal(), m.decimal())
		whole := int(power.NumDigits()) + int(power.Exponent)
		switch needed := whole + DivisionPlaces + guardDigits; {
		case err != nil && shrinks || err == nil && whole < -DivisionPlaces:
			return small(0, 0), nil
		case err != nil || whole > MaxDigits:
			return Number{}, ErrTooManyDigits
		case needed > precision:
			precision = needed
			continue
		}
		units := power.Coeff.MathBigInt()
		if power.Negative {
			units = new(big.Int).Neg(units)
		}
		return NewBigNumber(units, -int(power.Exponent)).Round(DivisionPlaces).withinLimit()
	}
}

func (n Number) decimal() *apd.Decimal {
	return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(n.BigUnits()), -n.scale)
}
