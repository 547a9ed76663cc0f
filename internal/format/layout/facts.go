package layout

import (
	"regexp"
	"strings"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// marks are the two ways to read 1.234. Sums are kept for both, so that totals do not depend on the decimal mark.
var marks = [...]scalar.DecimalMark{scalar.Point, scalar.Comma}

type kind int

const (
	blank kind = iota
	number
	date
	measure // such as "< 10%", "0:01:06" or "1.2K": totals have these too, but they cannot be added
	word
)

func kindOf(cell string) kind {
	switch {
	case scalar.IsMissing(cell):
		return blank
	case scalar.HasDayShape(cell):
		return date
	case scalar.AllDigits(cell) || isNumber(cell):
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
	ids             int // how many of the numbers could be IDs
	names           map[string]*int
	sums            [len(marks)]scalar.Number
	decimals        [len(marks)]int // how many of the numbers have any
	places          [len(marks)]int
}

func (c *column) mayBeID(cell string) bool {
	return (c.isFirst || c.saysID || len(cell) >= idDigits) && scalar.AllDigits(cell)
}

// holdsNames reports whether the column says what its rows are about, as opposed to measuring them.
func (c *column) holdsNames() bool {
	return c.kinds[word]+c.kinds[date] > 0 || c.ids > 0 && c.ids == c.kinds[number] || c.isFirst && c.kinds[measure] > 0
}

// addBatch also reports whether the column has had a blank so far.
func (c *column) addBatch(b *engine.Batch, i int) bool {
	cells := b.Texts(i)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, cell := range cells {
		if c.kinds[word] > 0 && !scalar.IsMissing(cell) {
			c.add(cell, word, 1) // one word settles what the column holds
		} else {
			c.add(cell, kindOf(cell), 1)
		}
	}
	return c.kinds[blank] > 0
}

// add counts a cell a number of times, or takes it out again if that is negative.
func (c *column) add(cell string, k kind, times int) {
	c.kinds[k] += times
	isID := k == number && c.mayBeID(cell)
	if isID {
		c.ids += times
	}
	if (isID || k > number) && len(c.names) <= maxNames {
		count := c.names[cell]
		if count == nil {
			count = new(int)
			c.names[strings.Clone(cell)] = count
		}
		if *count += times; *count == 0 {
			delete(c.names, cell)
		}
	}
	if k != number || isID && len(cell) > 2*idDigits { // adding numbers that outgrow 64 bits is slow
		return
	}
	plain, isPlain := scalar.ParsePlainNumber(cell, scalar.UnknownMark)
	for m, mark := range marks {
		n := plain
		if !isPlain {
			n, _, _ = scalar.ParseNumber(cell, mark)
		}
		if n.IsEmpty() || isPlain && n.Scale() > 0 && mark == scalar.Comma {
			continue
		}
		if n.Scale() > 0 {
			c.decimals[m], c.places[m] = c.decimals[m]+times, max(c.places[m], n.Scale())
		}
		if times != 1 {
			n, _ = n.Mul(scalar.NewNumber(int64(times), 0))
		}
		if !c.sums[m].IsEmpty() {
			n, _ = n.Add(c.sums[m])
		}
		c.sums[m] = n
	}
}

// compare returns how many digits a number has if it is the column's sum, and whether it exceeds the sum. Each cell
// with decimals may have been rounded, and a loose sum may be off by a thousandth.
func (c *column) compare(cell string, loose bool) (digits int, larger bool) {
	for m, mark := range marks {
		n, _, err := scalar.ParseNumber(cell, mark)
		if err != nil || c.sums[m].IsEmpty() || c.kinds[number] == 0 || c.kinds[word] > 0 {
			continue
		}
		gap, _ := n.Sub(c.sums[m])
		thousandfold, _ := gap.Abs().Mul(scalar.NewNumber(1000, 0))
		rounding := scalar.NewNumber(int64(5*(c.decimals[m]+min(c.decimals[m], 1))), max(c.places[m], n.Scale())+1)
		if gap.Abs().Cmp(rounding) <= 0 || loose && thousandfold.Cmp(n.Abs()) <= 0 {
			return len(n.Trim().Abs().BigUnits().String()), false
		}
		larger = larger || gap.Sign() > 0 && n.Sign() > 0
	}
	return 0, larger
}
