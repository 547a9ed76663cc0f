package summary

import (
	"math"

	"github.com/weft/weft/internal/scalar"
)

// Total is an exact sum, and how many values it has. The sum is empty until there is a number.
type Total struct {
	Sum   scalar.Number
	Count int64
}

// TotalBytes is the size of a [Total].
const TotalBytes = 32

// Add adds a number to the sum, unless it is empty.
func (t *Total) Add(n scalar.Number) (err error) {
	switch {
	case n.IsEmpty():
		return nil
	case t.Sum.IsEmpty():
		t.Sum = n
	default:
		t.Sum, err = t.Sum.Add(n)
	}
	t.Count++
	return err
}

// subtotal is a [Total] of half the size and without a pointer, which therefore cannot hold every number.
type subtotal struct {
	units        int64
	scale, count int32
}

const subtotalBytes = 16

// addToSubtotals adds the numbers that fit, and appends the rows of the others to left.
func addToSubtotals(to []subtotal, groups []int32, numbers []scalar.Number, left []int32) []int32 {
	for row := 0; ; row++ {
		if row += addWhileAlike(to, groups[row:], numbers[row:]); row == len(groups) {
			return left
		}
		if !to[groups[row]].add(numbers[row]) {
			left = append(left, int32(row))
		}
	}
}

// addWhileAlike returns how many it added. Having no calls, its loop is short enough for cache misses to overlap.
//
//go:noinline
func addWhileAlike(to []subtotal, groups []int32, numbers []scalar.Number) int {
	numbers = numbers[:len(groups)]
	for row, group := range groups {
		if !to[group].addAlike(&numbers[row]) {
			return row
		}
	}
	return len(groups)
}

// addAlike is the usual case of add, small enough to be inlined: the number has as many places as the sum.
func (s *subtotal) addAlike(n *scalar.Number) bool {
	units, small := n.Units()
	sum := s.units + units
	if !small || (sum^units)&(sum^s.units) < 0 || n.Scale() != int(s.scale) || s.count == math.MaxInt32 {
		return false
	}
	s.units = sum
	s.count++
	return true
}

// add adds a number, unless it is empty, and reports whether it fits.
func (s *subtotal) add(n scalar.Number) (fits bool) {
	if n.IsEmpty() {
		return true
	}
	sum, err := s.sum().Add(n)
	units, small := sum.Units()
	if fits = err == nil && small && s.count < math.MaxInt32; fits {
		*s = subtotal{units, int32(sum.Scale()), s.count + 1}
	}
	return fits
}

func (s subtotal) sum() scalar.Number { return scalar.NewNumber(s.units, int(s.scale)) }

func (s subtotal) addTo(total *Total) error {
	if s.count == 0 {
		return nil
	}
	total.Count += int64(s.count) - 1 // Add counts one.
	return total.Add(s.sum())
}
