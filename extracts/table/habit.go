package table

import "sync"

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
