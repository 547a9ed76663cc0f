package engine

import "slices"

// A join need not hold, and a later step need not find, the cells that a script drops unread. So a step that knows
// which columns it looks at tells its input, through [Rows.Wanted], just before it runs. Any other step tells
// nothing and gets everything.

// Wanting returns s for a reader that looks only at the columns that it then lists. Nil stands for all.
func (s Rows) Wanting(columns func() []int) Rows {
	each, tell := s.Each, s.Wanted
	if tell == nil {
		return s
	}
	s.Wanted, s.Each = nil, func(run *Run, visit Visit) error {
		if wanted := columns(); wanted != nil {
			tell(run, wanted)
		}
		return each(run, visit)
	}
	return s
}

// MapReading is [Rows.Map] for a change that looks only at some columns, and leaves the input's where they are.
func (s Rows) MapReading(read []int, header Header, change func(*Batch) error) Rows {
	var wanted []int
	out := s.Wanting(func() []int { return wanted }).Map(header, change)
	out.Wanted = func(_ *Run, columns []int) { wanted = s.Header.Among(columns, read) }
	return out
}

// Pick returns a stream of these columns.
func (s Rows) Pick(columns []int) Rows {
	wanted := columns
	out := s.Wanting(func() []int { return wanted }).Map(s.Header.Pick(columns), func(b *Batch) error {
		b.Pick(columns)
		return nil
	})
	out.Wanted = func(_ *Run, picked []int) { wanted = pick(columns, picked) }
	return out
}

// BlankExcept empties all columns but these, so that a step which holds rows does not hold cells that it never reads.
func (s Rows) BlankExcept(columns []int) Rows {
	return s.Wanting(func() []int { return s.Header.Among(columns) }).Map(s.Header, func(b *Batch) error {
		blanked := b.EmptyColumns(len(b.Columns))
		for _, c := range columns {
			blanked[c] = b.Columns[c]
		}
		b.Columns = blanked
		return nil
	})
}

// Among returns the positions that are in any of the lists and in the header, once each and in order. It is not nil.
func (h Header) Among(lists ...[]int) []int {
	listed := make([]bool, len(h))
	for _, column := range slices.Concat(lists...) {
		if column >= 0 && column < len(h) {
			listed[column] = true
		}
	}
	return slices.DeleteFunc(Positions(len(h)), func(column int) bool { return !listed[column] })
}
