package summary

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/scalar"
)

// cachedSubtotals is how many subtotals, over all aggregates, stay in a core's cache.
const cachedSubtotals = 1 << 17

// totals is sum, count or avg. While the groups are few, each core adds to subtotals of its own, which needs no
// waiting and no passing of memory between cores. Other numbers are added in turn: to a shared subtotal, or if they
// do not fit in one, to an overflow.
type totals struct {
	groups *groupby.Groups
	result func(Total) (scalar.Number, error)

	own       [][]subtotal // by worker
	ownGroups int          // the most that own may have
	shared    groupby.PerGroup[subtotal]
	overflow  map[int32]Total
}

func sumOf(t Total) (scalar.Number, error) { return t.Sum, nil }

func countOf(t Total) (scalar.Number, error) { return scalar.NewNumber(t.Count, 0), nil }

func averageOf(t Total) (scalar.Number, error) { return t.Sum.Div(scalar.NewNumber(t.Count, 0)) }

func startTotals(result func(Total) (scalar.Number, error)) func(setup) accumulator {
	return func(s setup) accumulator {
		return &totals{
			groups: s.groups, result: result, overflow: map[int32]Total{},
			own: make([][]subtotal, s.groups.Run().Workers), ownGroups: cachedSubtotals / s.calls,
		}
	}
}

func (t *totals) add(rows *groupby.Rows, v values) error {
	numbers := v.numbers
	if numbers == nil {
		numbers = ones(rows.Batch, v)
	}
	left := engine.MakeDirty[int32](rows.Arena, rows.Len)[:0]
	if rows.Count() <= t.ownGroups {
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
	return t.shared.Update(rows, func(shared []*subtotal) error {
		for _, row := range left {
			if n := &numbers[row]; shared[row].addAlike(n) || shared[row].add(*n) {
				continue
			}
			if err := t.addOverflow(rows.Groups[row], numbers[row]); err != nil {
				return rows.RowError(int(row), err)
			}
		}
		return nil
	})
}

func (t *totals) addOverflow(group int32, n scalar.Number) error {
	total, known := t.overflow[group]
	if !known {
		t.groups.Charge(4 * TotalBytes)
	}
	err := total.Add(n)
	t.overflow[group] = total
	return err
}

// subtotals returns those of the batch's worker, with room for its groups.
func (t *totals) subtotals(rows *groupby.Rows) []subtotal {
	own := &t.own[rows.Worker()]
	if more := rows.Count() - len(*own); more > 0 {
		*own = append(*own, make([]subtotal, more)...)
		t.groups.Charge(int64(more) * subtotalBytes)
	}
	return *own
}

// ones returns a 1 for each value that is not empty, which is what count adds up.
func ones(b *engine.Batch, v values) []scalar.Number {
	numbers, one := engine.Make[scalar.Number](b.Arena, b.Len), scalar.NewNumber(1, 0)
	for row := range numbers {
		if !v.isEmpty(row) {
			numbers[row] = one
		}
	}
	return numbers
}

// of returns a group's total over all its subtotals.
func (t *totals) of(group int) (Total, error) {
	total := t.overflow[int32(group)]
	err := t.shared.At(group).addTo(&total)
	for _, own := range t.own {
		if group < len(own) && err == nil {
			err = own[group].addTo(&total)
		}
	}
	return total, err
}

func (t *totals) results(b *engine.Batch, groups []int32) (engine.Column, error) {
	numbers := engine.MakeDirty[scalar.Number](b.Arena, b.Len)
	for i, group := range groups {
		total, err := t.of(int(group))
		if err == nil {
			numbers[i], err = t.result(total)
		}
		if err != nil {
			return engine.Column{}, b.RowError(i, err)
		}
	}
	return b.NumberColumn(numbers), nil
}
