//go:build cgo

package sql

import (
	"errors"
	"slices"

	"github.com/weft/weft/extracts/table"
)

// habitSet is the distinct habits of some cells.
type habitSet []*table.Habit

func (s *habitSet) add(habits ...*table.Habit) {
	for _, habit := range habits {
		if !slices.Contains(*s, habit) {
			*s = append(*s, habit)
		}
	}
}

func (s *habitSet) addColumn(b *table.Batch, column int) {
	c := b.Columns[column]
	if habit, sole := c.SoleHabit(); sole {
		s.add(habit)
		return
	}
	for row, text := range b.Texts(column) {
		if text != "" {
			s.add(c.Habit(row))
		}
	}
}

// resultHabit returns how to read a text column of the result, whose cells may have passed through unchanged: as the
// inputs' columns of that name are read. If there is none, its numbers may come from any text column.
func resultHabit(inputs []*input, name string) *table.Habit {
	var named, texts habitSet
	for _, in := range inputs {
		for column, field := range in.rows.Header {
			if sqlName(field.Name) == sqlName(name) {
				named.add(in.habits[column]...)
			} else if in.types[column].kind == textKind {
				texts = append(texts, in.habits[column]...)
			}
		}
	}
	if named != nil {
		texts = named
	}
	return table.NewHabit(
		func() (table.DecimalMark, error) {
			return agreed(texts, func(h *table.Habit) (table.DecimalMark, error) { return h.Decimal() })
		},
		func() (table.DateOrder, error) {
			return agreed(named, func(h *table.Habit) (table.DateOrder, error) { return h.Order() })
		})
}

var errMixedHabits = errors.New("the query's inputs write such cells in different ways; " +
	"use convertnumbers or convertdates before the query")

// agreed returns the answer that all the habits give.
func agreed[T comparable](habits habitSet, ask func(*table.Habit) (T, error)) (answer T, err error) {
	for i, habit := range habits {
		next, err := ask(habit)
		if err == nil && i > 0 && next != answer {
			err = errMixedHabits
		}
		if answer = next; err != nil {
			return answer, err
		}
	}
	return answer, nil
}
