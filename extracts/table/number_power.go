package table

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

func (n Number) roundedPower(m Number) (Number, error) {
	const guardDigits = 10
	// A first try shows how many digits stand before the point, in case that takes more precision.
	for precision := DivisionPlaces + 2*guardDigits; ; {
		var power apd.Decimal
		condition, err := apd.BaseContext.WithPrecision(uint32(precision)).Pow(&power, n.decimal(), m.decimal())
		whole := int(power.NumDigits()) + int(power.Exponent)
		switch needed := whole + DivisionPlaces + guardDigits; {
		case condition.Underflow() || err == nil && whole < -DivisionPlaces:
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
