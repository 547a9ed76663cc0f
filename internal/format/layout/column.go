package layout

import (
	"cmp"
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/weft/weft/internal/scalar"
)

// marks are the two ways to read 1.234. Sums are kept for both, so that totals do not depend on the decimal mark.
var marks = [...]scalar.DecimalMark{scalar.Point, scalar.Comma}

type kind int

const (
	blank kind = iota
	number
	id // a whole number where IDs are likely; only a column tells it from a number
	date
	measure // such as "< 10%", "0:01:06" or "1.2K": totals have these too, but they cannot be added
	word
)

func kindOf(cell string) kind {
	switch {
	case scalar.IsMissing(cell):
		return blank
	case scalar.AllDigits(cell) || !scalar.HasDayShape(cell) && isNumber(cell):
		return number
	case scalar.IsDate(cell):
		return date
	case strings.Trim(cell, "0123456789.,:<>% \u00a0hmsKM") == "" && strings.ContainsAny(cell, "0123456789"):
		return measure
	}
	return word
}

const (
	idDigits = 8    // from this length on, whole numbers may be IDs whatever their column is called
	maxNames = 4096 // past this many different names in a column, any name counts as new
)

var idHeader = regexp.MustCompile(`(?i:\b(id|no|nr|number|sku|code|order|rank)\.?|_id)$|[a-z]I[dD]$`)

// column is what some rows hold in one column. Rows can be taken out again, to compare each with all the others.
type column struct {
	mu              sync.Mutex
	isFirst, saysID bool
	kinds           [word + 1]int
	names           map[string]int
	sums            [len(marks)]sum
}

func (c *column) kindOf(cell string) kind {
	if cell != "" && (c.isFirst || c.saysID || len(cell) >= idDigits) && scalar.AllDigits(cell) {
		return id
	}
	return kindOf(cell)
}

// holdsNames reports whether the column says what its rows are about, as opposed to measuring them.
func (c *column) holdsNames() bool {
	return c.kinds[word]+c.kinds[date] > 0 || c.kinds[id] > 0 && c.kinds[number] == 0 || c.isFirst && c.kinds[measure] > 0
}

func (c *column) isTyped() bool {
	return c.kinds[word] == 0 && c.kinds[number]+c.kinds[id]+c.kinds[date] > 0
}

// addAll is a quick add for cells that are never taken out. It reports whether the column has had a blank so far.
func (c *column) addAll(cells []string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	var plain sum // of the numbers that read alike under both marks
	for _, cell := range cells {
		if c.kinds[number] > 0 && c.kinds[word] == 0 {
			if n, ok := scalar.ParsePlainNumber(cell, scalar.UnknownMark); ok {
				plain.add(n, 1)
				continue
			}
		}
		// A name that is known, or one too many, changes nothing. An ID may still turn out to be an amount.
		if c.kinds[word] > 0 && len(c.names) > maxNames && !scalar.IsMissing(cell) || c.kinds[id] == 0 && c.names[cell] > 0 {
			continue
		}
		c.add(cell, 1)
	}
	c.sums[0].merge(plain)
	c.sums[1].merge(plain)
	return c.kinds[blank] > 0
}

// add counts a cell a number of times, or takes it out again if that is negative.
func (c *column) add(cell string, times int) {
	k := c.kindOf(cell)
	c.kinds[k] += times
	if (k > number || k == number && c.kinds[word] > 0) && len(c.names) <= maxNames {
		if c.names[strings.Clone(cell)] += times; c.names[cell] <= 0 {
			delete(c.names, cell)
		}
	}
	if k == number || k == id && len(cell) <= 2*idDigits { // adding numbers that outgrow 64 bits is slow
		for m, mark := range marks {
			if n, _, err := scalar.ParseNumber(cell, mark); err == nil {
				c.sums[m].add(n, times)
			}
		}
	}
}

// odds is [sum.odds] under the decimal mark that suits the cell best.
func (c *column) odds(cell string, loose bool) (odds float64) {
	for m, mark := range marks {
		if n, _, err := scalar.ParseNumber(cell, mark); err == nil && c.isTyped() {
			odds = max(odds, c.sums[m].odds(n, loose))
		}
	}
	return odds
}

// sum adds up a column.
type sum struct {
	value           scalar.Number
	terms, decimals int   // how many numbers are not zero, and how many have decimals
	step            int64 // the greatest common divisor of the numbers, read without their decimal marks
}

func (s *sum) add(n scalar.Number, times int) {
	units, _ := n.Units()
	if times != 1 {
		n, _ = n.Mul(scalar.NewNumber(int64(times), 0))
	}
	s.merge(sum{n, times * n.Sign() * n.Sign(), times * min(n.Scale(), 1), units})
}

func (s *sum) merge(other sum) {
	s.terms, s.decimals = s.terms+other.terms, s.decimals+other.decimals
	for rest := other.step; rest != 0 && s.step != 1; {
		s.step, rest = max(rest, -rest), s.step%rest
	}
	both, _ := s.value.Add(other.value)
	s.value = cmp.Or(both, s.value, other.value)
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
