package summary

import (
	"math"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/expression"
)

// Total is an exact sum, and how many values it has. The sum is empty until there is a number.
type Total struct {
	Sum   table.Number
	Count int64
}

// TotalBytes is the size of a [Total].
const TotalBytes = 32

// Add adds a number to the sum, unless it is empty.
func (t *Total) Add(n table.Number) (err error) {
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

// maxOwnGroups is how many subtotals stay in a core's cache.
const maxOwnGroups = 1 << 16

// totals is sum, count or avg. While the groups are few, each core adds to subtotals of its own, which needs no waiting
// and no passing of memory between cores. What does not fit there is added to the shared totals, in turn.
type totals struct {
	groups *table.Groups
	own    [][]subtotal // by worker
	shared table.PerGroup[Total]
	result func(Total) (table.Number, error)
}

func sumOf(t Total) (table.Number, error) { return t.Sum, nil }

func countOf(t Total) (table.Number, error) { return table.NewNumber(t.Count, 0), nil }

func averageOf(t Total) (table.Number, error) { return t.Sum.Div(table.NewNumber(t.Count, 0)) }

func startTotals(result func(Total) (table.Number, error)) func(*table.Groups, expression.Aggregate) accumulator {
	return func(g *table.Groups, _ expression.Aggregate) accumulator {
		return &totals{groups: g, own: make([][]subtotal, g.Run().Workers), result: result}
	}
}

func (t *totals) add(rows *table.Grouped, v values) error {
	numbers := v.numbers
	if numbers == nil {
		numbers = ones(rows.Batch, v)
	}
	left := table.MakeDirty[int32](rows.Arena, rows.Len)[:0]
	if rows.Count() <= maxOwnGroups {
		left = addToSubtotals(t.subtotals(rows), rows.Groups, numbers, left)
	} else {
		for row := range int32(rows.Len) {
			left = append(left, row)
		}
	}
	if len(left) == 0 {
		t.shared.Skip(rows)
		return nil
	}
	return t.shared.Update(rows, func(shared []*Total) error {
		for _, row := range left {
			if err := shared[row].Add(numbers[row]); err != nil {
				return rows.RowError(int(row), err)
			}
		}
		return nil
	})
}

// subtotals returns those of the batch's worker, with room for its groups.
func (t *totals) subtotals(rows *table.Grouped) []subtotal {
	own := &t.own[rows.Worker()]
	if more := rows.Count() - len(*own); more > 0 {
		*own = append(*own, make([]subtotal, more)...)
		t.groups.Charge(int64(more) * TotalBytes / 2)
	}
	return *own
}

// ones returns a 1 for each value that is not empty, which is what count adds up.
func ones(b *table.Batch, v values) []table.Number {
	numbers, one := table.Make[table.Number](b.Arena, b.Len), table.NewNumber(1, 0)
	for row := range numbers {
		if !v.isEmpty(row) {
			numbers[row] = one
		}
	}
	return numbers
}

// subtotal is a [Total] that takes half the cache, and so cannot hold every number.
type subtotal struct {
	units        int64
	scale, count int32
}

// addToSubtotals adds the numbers that fit, and appends the rows of the others to left.
func addToSubtotals(to []subtotal, groups []int32, numbers []table.Number, left []int32) []int32 {
	for row, group := range groups {
		s, n := &to[group], &numbers[row]
		units, small := n.Units()
		sum := s.units + units
		switch overflows := (sum^units)&(sum^s.units) < 0; {
		case small && !overflows && n.Scale() == int(s.scale) && s.count < math.MaxInt32:
			s.units, s.count = sum, s.count+1
		case !n.IsEmpty() && !s.add(*n):
			left = append(left, int32(row))
		}
	}
	return left
}

func (s *subtotal) sum() table.Number { return table.NewNumber(s.units, int(s.scale)) }

func (s *subtotal) add(n table.Number) (fits bool) {
	sum, err := s.sum().Add(n)
	units, small := sum.Units()
	if fits = err == nil && small && s.count < math.MaxInt32; fits {
		*s = subtotal{units, int32(sum.Scale()), s.count + 1}
	}
	return fits
}

// of returns a group's total over all cores.
func (t *totals) of(group int) (Total, error) {
	total := t.shared.At(group)
	for _, own := range t.own {
		if group >= len(own) || own[group].count == 0 {
			continue
		}
		if err := total.Add(own[group].sum()); err != nil {
			return Total{}, err
		}
		total.Count += int64(own[group].count) - 1
	}
	return total, nil
}

func (t *totals) results(b *table.Batch, first int) (table.Column, error) {
	numbers := table.MakeDirty[table.Number](b.Arena, b.Len)
	for i := range numbers {
		total, err := t.of(first + i)
		if err == nil {
			numbers[i], err = t.result(total)
		}
		if err != nil {
			return table.Column{}, b.RowError(i, err)
		}
	}
	return b.NumberColumn(numbers), nil
}
