package summary

import (
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/expression"
)

// counts is the number of values in each group.
type counts struct{ table.PerGroup[int64] }

func startCount(*table.Groups, expression.Aggregate) accumulator { return new(counts) }

func (c *counts) add(rows *table.Grouped, v values) error {
	return c.Update(rows, func(counts []int64) error {
		for row, group := range rows.Groups {
			if !v.isEmpty(row) {
				counts[group]++
			}
		}
		return nil
	})
}

func (c *counts) results(b *table.Batch, first int) (table.Column, error) {
	numbers := table.MakeDirty[table.Number](b.Arena, b.Len)
	for i := range numbers {
		numbers[i] = table.NewNumber(c.At(first+i), 0)
	}
	return b.NumberColumn(numbers), nil
}

// Sums is an exact total per group. A total is empty until it has a number.
type Sums struct{ table.PerGroup[table.Number] }

func startSum(*table.Groups, expression.Aggregate) accumulator { return new(Sums) }

// Add adds each row's number to the total of its group. Unless running is nil, it gets the total after each row.
func (s *Sums) Add(rows *table.Grouped, numbers, running []table.Number) error {
	return s.Update(rows, func(totals []table.Number) (err error) {
		for row, group := range rows.Groups {
			switch total, n := &totals[group], numbers[row]; {
			case n.IsEmpty():
			case total.IsEmpty():
				*total = n
			default:
				if *total, err = total.Add(n); err != nil {
					return rows.RowError(row, err)
				}
			}
			if running != nil {
				running[row] = totals[group]
			}
		}
		return nil
	})
}

func (s *Sums) add(rows *table.Grouped, v values) error { return s.Add(rows, v.numbers, nil) }

func (s *Sums) results(b *table.Batch, first int) (table.Column, error) {
	numbers := table.MakeDirty[table.Number](b.Arena, b.Len)
	for i := range numbers {
		numbers[i] = s.At(first + i)
	}
	return b.NumberColumn(numbers), nil
}

type averages struct {
	sums   Sums
	counts counts
}

func startAverage(*table.Groups, expression.Aggregate) accumulator { return new(averages) }

func (a *averages) add(rows *table.Grouped, v values) error {
	if err := a.sums.add(rows, v); err != nil {
		return err
	}
	return a.counts.add(rows, v)
}

func (a *averages) results(b *table.Batch, first int) (_ table.Column, err error) {
	numbers := table.MakeDirty[table.Number](b.Arena, b.Len)
	for i := range numbers {
		if numbers[i], err = a.sums.At(first + i).Div(table.NewNumber(a.counts.At(first+i), 0)); err != nil {
			return table.Column{}, b.RowError(i, err)
		}
	}
	return b.NumberColumn(numbers), nil
}
