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
		} else if c.mayBeID(cell) || !c.addPlainNumber(cell) {
			c.add(cell, kindOf(cell), 1)
		}
	}
	return c.kinds[blank] > 0
}

// addPlainNumber is a quick add for most cells of most files.
func (c *column) addPlainNumber(cell string) bool {
	n, ok := scalar.ParsePlainNumber(cell, scalar.UnknownMark)
	if ok {
		c.kinds[number]++
		c.addToSum(0, n, 1)
		c.addToSum(1, n, 1)
	}
	return ok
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
	for m, mark := range marks {
		if n, _, err := scalar.ParseNumber(cell, mark); err == nil {
			n, _ = n.Mul(scalar.NewNumber(int64(times), 0))
			c.addToSum(m, n, times)
		}
	}
}

func (c *column) addToSum(mark int, n scalar.Number, times int) {
	if n.Scale() > 0 {
		c.decimals[mark], c.places[mark] = c.decimals[mark]+times, max(c.places[mark], n.Scale())
	}
	if !c.sums[mark].IsEmpty() {
		n, _ = n.Add(c.sums[mark])
	}
	c.sums[mark] = n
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
