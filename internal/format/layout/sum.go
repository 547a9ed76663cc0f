package layout

import (
	"cmp"
	"math"

	"github.com/weft/weft/internal/scalar"
)

// sum adds up a column.
type sum struct {
	value           scalar.Number
	terms, decimals int   // how many numbers are not zero, and how many have decimals
	step            int64 // the greatest common divisor of the numbers, read without their decimal marks
}

func (s *sum) add(n scalar.Number, times int) {
	if n.Sign() != 0 {
		s.terms += times
	}
	if n.Scale() > 0 {
		s.decimals += times
	}
	for rest, _ := n.Units(); rest != 0 && s.step != 1; {
		s.step, rest = max(rest, -rest), s.step%rest
	}
	if times != 1 {
		n, _ = n.Mul(scalar.NewNumber(int64(times), 0))
	}
	s.value, _ = n.Add(cmp.Or(s.value, scalar.NewNumber(0, 0)))
}

// odds returns the odds against a number being the sum by chance: 1 if it is larger, and 0 if it falls short. Each
// number with decimals may have been rounded, and a loose sum may be off by a thousandth.
func (s *sum) odds(n scalar.Number, loose bool) float64 {
	gap, _ := n.Sub(s.value)
	thousandfold, _ := gap.Abs().Mul(scalar.NewNumber(1000, 0))
	rounding := scalar.NewNumber(int64(5*(s.decimals+min(s.decimals, 1))), gap.Scale()+1)
	if gap.IsEmpty() || gap.Abs().Cmp(rounding) > 0 && (!loose || thousandfold.Cmp(n.Abs()) > 0) {
		return float64(max(min(gap.Sign(), n.Sign()), 0))
	}
	// A number hits 217 by chance about once in 217 times. But 19.98 is only two steps of 9.99, and a row may well hold
	// two of the same, so the digits that a step accounts for count for little. So do those of a near miss, which
	// has more room with each number that may have been rounded.
	digits, _ := n.Trim().Abs().BigUnits().Float64()
	if gap.Sign() != 0 || n.Sign() == 0 {
		return math.Sqrt(max(digits/float64(1+s.decimals), 1))
	}
	units, _ := s.value.Abs().BigUnits().Float64()
	steps := units / float64(s.step)
	return min(math.Sqrt(digits*steps), 5*steps)
}
