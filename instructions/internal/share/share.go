// Package share splits an amount into shares that add up to it exactly, and spells them as the amount was spelled.
package share

import (
	"math/big"
	"slices"

	"github.com/weft/weft/internal/scalar"
)

// Splitter splits amounts by the largest remainder method. It reuses its numbers from one amount to the next.
type Splitter struct {
	weights, shares, remainders []*big.Int
	ranks                       []int
	units, total, left          big.Int
}

// split returns the shares of an amount's absolute value, in units of its last decimal place.
func (s *Splitter) split(amount scalar.Number, weights []scalar.Number) []*big.Int {
	n := len(weights)
	for len(s.shares) < n {
		s.weights, s.shares = append(s.weights, new(big.Int)), append(s.shares, new(big.Int))
		s.remainders = append(s.remainders, new(big.Int))
	}
	s.scaleWeights(weights)
	s.left.Set(setUnits(&s.units, amount).Abs(&s.units))
	s.ranks = s.ranks[:0]
	for i, share := range s.shares[:n] {
		share.QuoRem(share.Mul(&s.units, s.weights[i]), &s.total, s.remainders[i])
		s.left.Sub(&s.left, share)
		s.ranks = append(s.ranks, i)
	}
	slices.SortStableFunc(s.ranks, func(a, b int) int { return s.remainders[b].Cmp(s.remainders[a]) })
	for _, i := range s.ranks[:s.left.Int64()] {
		s.shares[i].Add(s.shares[i], one)
	}
	return s.shares[:n]
}

var one = big.NewInt(1)

// splitEvenly is [Splitter.split] for n equal weights. It returns the smaller share, and how many get one unit more.
func (s *Splitter) splitEvenly(amount scalar.Number, n int) (share *big.Int, left int) {
	s.units.QuoRem(setUnits(&s.units, amount).Abs(&s.units), s.total.SetInt64(int64(n)), &s.left)
	return &s.units, int(s.left.Int64())
}

// scaleWeights makes the weights whole numbers, and equal if none is above zero.
func (s *Splitter) scaleWeights(weights []scalar.Number) {
	scale := 0
	for _, weight := range weights {
		scale = max(scale, weight.Scale())
	}
	s.total.SetInt64(0)
	for i, weight := range weights {
		setUnits(s.weights[i], weight)
		for range scale - weight.Scale() {
			s.weights[i].Mul(s.weights[i], big.NewInt(10))
		}
		s.total.Add(&s.total, s.weights[i])
	}
	if s.total.Sign() == 0 {
		for i := range weights {
			s.weights[i].SetInt64(1)
		}
		s.total.SetInt64(int64(len(weights)))
	}
}

func setUnits(z *big.Int, n scalar.Number) *big.Int {
	if units, ok := n.Units(); ok || n.IsEmpty() {
		return z.SetInt64(units)
	}
	return z.Set(n.BigUnits())
}
