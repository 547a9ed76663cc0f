package layout

import (
	"cmp"
	"math"
	"slices"
)

const (
	laneHeight = 0.35
	sweeps     = 6
)

// slot is a node, or a lane for the edges of one.
type slot struct {
	Place
	height      float64
	left, right []*slot
}

type slotKey struct {
	name   string
	column int
}

// board is one group while its rows are worked out.
type board struct {
	column  map[string]int
	slots   map[slotKey]*slot
	columns [][]*slot
}

// slot returns a node's slot in a column, which is a lane unless that is its own.
func (b *board) slot(name string, column int) *slot {
	key := slotKey{name, column}
	if b.slots[key] == nil {
		for len(b.columns) <= column {
			b.columns = append(b.columns, nil)
		}
		s := &slot{Place: Place{column, float64(len(b.columns[column]))}, height: laneHeight}
		if column == b.column[name] {
			s.height = 1
		}
		b.slots[key], b.columns[column] = s, append(b.columns[column], s)
	}
	return b.slots[key]
}

// connect returns the slots that an edge goes through, and makes them neighbours.
func (b *board) connect(e Edge) []*slot {
	start, end := b.column[e.From], b.column[e.To]
	var path []*slot
	for column := start; column != end; column += cmp.Compare(end, start) {
		path = append(path, b.slot(e.From, column))
	}
	path = append(path, b.slot(e.To, end))
	for i, right := range path[1:] {
		left := path[i]
		if end < start {
			left, right = right, left
		}
		if !slices.Contains(left.right, right) {
			left.right, right.left = append(left.right, right), append(right.left, left)
		}
	}
	return path
}

// settle gives each slot its row, and returns the last.
func (b *board) settle() float64 {
	for range sweeps {
		for _, column := range slices.Backward(b.columns) {
			pull(column, func(s *slot) []*slot { return s.right })
		}
		for _, column := range b.columns {
			pull(column, func(s *slot) []*slot { return s.left })
		}
	}
	for _, column := range slices.Backward(b.columns) {
		pull(column, func(s *slot) []*slot { return slices.Concat(s.left, s.right) })
	}
	first, last := math.Inf(1), math.Inf(-1)
	for _, s := range b.slots {
		first, last = min(first, s.Row), max(last, s.Row)
	}
	for _, s := range b.slots {
		s.Row -= first
	}
	return last - first
}

// pull moves each slot to the mean row of its neighbours, in which one with many edges of its own counts little.
func pull(column []*slot, neighbours func(*slot) []*slot) {
	for _, s := range column {
		var sum, weights float64
		for _, other := range neighbours(s) {
			weight := math.Pow(float64(len(other.left)+len(other.right)), -2)
			sum, weights = sum+weight*other.Row, weights+weight
		}
		if weights > 0 {
			s.Row = math.Round(sum/weights*1000) / 1000 // so that rounding errors break no tie
		}
	}
	slices.SortStableFunc(column, func(a, b *slot) int { return cmp.Compare(a.Row, b.Row) })
	separate(column)
}

// separate moves sorted slots apart as little as it can: those that overlap form a stack around their mean row.
func separate(column []*slot) {
	type stack struct {
		count int
		// shifts adds up how far each slot's row is from where it would be if the whole column were packed.
		shifts float64
	}
	shift := func(s stack) float64 { return s.shifts / float64(s.count) }
	var stacks []stack
	var packed float64
	for _, s := range column {
		top := stack{1, s.Row - (packed + s.height/2)}
		s.Row, packed = packed+s.height/2, packed+s.height
		for n := len(stacks) - 1; n >= 0 && shift(stacks[n]) > shift(top); n-- {
			top, stacks = stack{top.count + stacks[n].count, top.shifts + stacks[n].shifts}, stacks[:n]
		}
		stacks = append(stacks, top)
	}
	for _, st := range stacks {
		for _, s := range column[:st.count] {
			s.Row += shift(st)
		}
		column = column[st.count:]
	}
}
