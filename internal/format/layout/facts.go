package layout

import (
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// marks are the two ways to read 1.234. Sums are kept for both, so that totals do not depend on the decimal mark.
var marks = [...]scalar.DecimalMark{scalar.Point, scalar.Comma}

// idDigits is the length from which a whole number is taken to name something, and not to count it.
const idDigits = 15

// facts are what the rules for totals need to know about some rows.
type facts struct {
	rows    int
	columns []columnFacts
}

type columnFacts struct {
	text, blank, id bool // some cell is
	sums            [len(marks)]sum
}

type sum struct {
	value   scalar.Number
	rounded int64 // how many of its cells have decimals
	places  int   // the most that any has
	void    bool  // some cell is no number under this mark
}

func newFacts(width int) *facts { return &facts{columns: make([]columnFacts, width)} }

func (f *facts) addBatch(b *engine.Batch) {
	f.rows += b.Len
	for c := range f.columns {
		column := &f.columns[c]
		if column.text && column.blank {
			continue
		}
		for _, cell := range b.Texts(c) {
			column.add(cell)
		}
	}
}

// with returns the facts of further rows together with these.
func (f *facts) with(rows []Row) *facts {
	all := &facts{f.rows + len(rows), slices.Clone(f.columns)}
	for _, row := range rows {
		for c := range all.columns {
			all.columns[c].add(row.Cells[c])
		}
	}
	return all
}

func (f *facts) merge(other *facts) {
	f.rows += other.rows
	for c, theirs := range other.columns {
		ours := &f.columns[c]
		ours.text, ours.blank, ours.id = ours.text || theirs.text, ours.blank || theirs.blank, ours.id || theirs.id
		for m := range marks {
			ours.sums[m].merge(theirs.sums[m])
		}
	}
}

func (c *columnFacts) add(cell string) {
	if scalar.IsBlank(cell) {
		c.blank = true
		return
	}
	if c.text {
		return
	}
	if isBound(cell) {
		c.sums[0].void, c.sums[1].void = true, true
		return
	}
	n, shown, err := scalar.ParseNumber(cell, scalar.UnknownMark)
	if err == nil && shown == scalar.UnknownMark {
		c.id = c.id || len(cell) >= idDigits && scalar.AllDigits(cell)
		c.sums[0].add(n)
		c.sums[1].add(n)
		return
	}
	if err == nil {
		for m, mark := range marks {
			if mark == shown {
				c.sums[m].add(n)
			} else {
				c.sums[m].void = true
			}
		}
		return
	}
	// The cell is text, unless it is like 1.234 and so a number under either mark.
	c.text = true
	for m, mark := range marks {
		if n, _, err := scalar.ParseNumber(cell, mark); err == nil {
			c.sums[m].add(n)
			c.text = false
		}
	}
}

// isBound reports a measure such as "< 10%". Totals have those too, so it does not make a text column.
func isBound(cell string) bool { return (cell[0] == '<' || cell[0] == '>') && isNumber(cell[1:]) }

func (s *sum) add(n scalar.Number) {
	one := sum{value: n, places: n.Scale()}
	if one.places > 0 {
		one.rounded = 1
	}
	s.merge(one)
}

func (s *sum) merge(other sum) {
	s.rounded, s.places, s.void = s.rounded+other.rounded, max(s.places, other.places), s.void || other.void
	switch {
	case s.void || other.value.IsEmpty():
	case s.value.IsEmpty():
		s.value = other.value
	default:
		var err error
		s.value, err = s.value.Add(other.value)
		// Whole numbers that outgrow 64 bits are IDs, and adding them further would be slow.
		_, small := s.value.Units()
		s.void = err != nil || !small && s.places == 0
	}
}

// isSum reports whether a cell is a number, not zero, that the column adds up to, give or take the rounding of
// each cell with decimals.
func (c *columnFacts) isSum(cell string) bool {
	for m, mark := range marks {
		s := c.sums[m]
		n, _, err := scalar.ParseNumber(cell, mark)
		if err != nil || n.IsEmpty() || n.Sign() == 0 || s.void || s.value.IsEmpty() {
			continue
		}
		gap, err := n.Sub(s.value)
		if err == nil && gap.Abs().Cmp(s.slack(n)) <= 0 {
			return true
		}
	}
	return false
}

// slack is half a last digit for each rounded cell and for the total.
func (s sum) slack(total scalar.Number) scalar.Number {
	if s.rounded == 0 {
		return scalar.NewNumber(0, 0)
	}
	// A total that ends in zeros may have been printed without them.
	return scalar.NewNumber(5*(s.rounded+1), max(s.places, total.Scale())+1)
}
