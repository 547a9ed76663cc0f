package table

import (
	"errors"
	"slices"
	"sync"
)

// DecimalMark is the character before a number's fraction.
type DecimalMark byte

// The decimal marks.
const (
	UnknownMark DecimalMark = 0
	Point       DecimalMark = '.'
	Comma       DecimalMark = ','
)

// DateOrder says how to read 01/05/2026.
type DateOrder byte

// The date orders.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
)

// Habit is how one column of one file writes numbers and dates. It follows each cell wherever the cell goes, and is
// asked only about doubtful cells such as 1.234 and 01/05/2026, so finding the answer may be slow. Where the file
// does not settle the question, the error names the setting that would.
type Habit struct {
	Decimal func() (DecimalMark, error)
	Order   func() (DateOrder, error)
}

// NewHabit returns a habit that asks each function at most once.
func NewHabit(decimal func() (DecimalMark, error), order func() (DateOrder, error)) *Habit {
	return &Habit{sync.OnceValues(decimal), sync.OnceValues(order)}
}

// PlainHabit is the habit of cells that come from no file.
var PlainHabit = &Habit{
	Decimal: func() (DecimalMark, error) { return Point, nil },
	Order:   func() (DateOrder, error) { return UnknownOrder, nil },
}

// HabitSet is the distinct habits of some cells.
type HabitSet []*Habit

// Add adds the habits that the set lacks.
func (s *HabitSet) Add(habits ...*Habit) {
	for _, habit := range habits {
		if !slices.Contains(*s, habit) {
			*s = append(*s, habit)
		}
	}
}

// Agreed returns the habit of text that may come from any of the cells. It answers only where they all agree.
func (s HabitSet) Agreed() *Habit {
	if len(s) == 1 {
		return s[0]
	}
	s = slices.Clone(s)
	return NewHabit(
		func() (DecimalMark, error) {
			return agreed(s, func(h *Habit) (DecimalMark, error) { return h.Decimal() })
		},
		func() (DateOrder, error) { return agreed(s, func(h *Habit) (DateOrder, error) { return h.Order() }) })
}

var errMixedHabits = errors.New("the files that it may come from write such cells in different ways; " +
	"use convertnumbers or convertdates before they are combined")

func agreed[T comparable](habits HabitSet, ask func(*Habit) (T, error)) (answer T, err error) {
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
