package scalar

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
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

// Notation is how one column of one file writes numbers and dates. It follows each cell wherever the cell goes, and is
// asked only about ambiguous cells such as 1.234 and 01/05/2026, so finding the answer may be slow. Where the file
// does not settle the question, the error names the setting that would.
type Notation struct {
	Decimal func() (DecimalMark, error)
	Order   func() (DateOrder, error)
	// Respelled reports whether the column's numbers are written out with a point and no grouping, because it holds
	// amounts and its file has, or may have, a decimal comma. If it is nil, they are not.
	Respelled func() (bool, error)
	// Opening, if set, returns the one mark that the first rows of a long file show for the column, if there is one.
	Opening func() (DecimalMark, error)
	// HadNoComma, if set, promises that no cell that has been read from the file so far has a comma before a digit.
	HadNoComma func() bool
}

// NewNotation returns a notation that asks each function at most once.
func NewNotation(decimal func() (DecimalMark, error), order func() (DateOrder, error)) *Notation {
	return &Notation{Decimal: Once(decimal), Order: Once(order)}
}

// Once is [sync.OnceValues], except that it asks again if the last try was cancelled: a file outlives a run.
func Once[T any](ask func() (T, error)) func() (T, error) {
	var (
		mu       sync.Mutex
		answered atomic.Bool
		answer   T
		err      error
	)
	return func() (T, error) {
		if answered.Load() {
			return answer, err
		}
		mu.Lock()
		defer mu.Unlock()
		if !answered.Load() {
			answer, err = ask()
			answered.Store(!errors.Is(err, context.Canceled) && !errors.Is(err, context.DeadlineExceeded))
		}
		return answer, err
	}
}

// IsRespelled asks [Notation.Respelled].
func (nt *Notation) IsRespelled() (bool, error) {
	if nt.Respelled == nil {
		return false, nil
	}
	return nt.Respelled()
}

// PlainNotation is the notation of cells that come from no file.
var PlainNotation = &Notation{
	Decimal: func() (DecimalMark, error) { return Point, nil },
	Order:   func() (DateOrder, error) { return UnknownOrder, nil },
}

// NotationSet is the distinct notations of some cells.
type NotationSet []*Notation

// Add adds the notations that the set lacks.
func (s *NotationSet) Add(notations ...*Notation) {
	for _, notation := range notations {
		if !slices.Contains(*s, notation) {
			*s = append(*s, notation)
		}
	}
}

// Agreed returns the notation of text that may come from any of the cells. It answers only where they all agree.
func (s NotationSet) Agreed() *Notation {
	if len(s) == 1 {
		return s[0]
	}
	s = slices.Clone(s)
	notation := NewNotation(
		func() (DecimalMark, error) {
			return agreed(s, func(nt *Notation) (DecimalMark, error) { return nt.Decimal() })
		},
		func() (DateOrder, error) {
			return agreed(s, func(nt *Notation) (DateOrder, error) { return nt.Order() })
		})
	notation.Respelled = Once(func() (bool, error) {
		for _, nt := range s {
			if respelled, err := nt.IsRespelled(); respelled || err != nil {
				return respelled, err
			}
		}
		return false, nil
	})
	return notation
}

var errMixedNotations = errors.New("the files that it may come from write such cells in different ways; " +
	"use convertnumbers or convertdates before they are combined")

func agreed[T comparable](notations NotationSet, ask func(*Notation) (T, error)) (answer T, err error) {
	for i, notation := range notations {
		next, err := ask(notation)
		if err == nil && i > 0 && next != answer {
			err = errMixedNotations
		}
		if answer = next; err != nil {
			return answer, err
		}
	}
	return answer, nil
}

// Number reads a cell as a number. The notation is asked only if the text can be read in two ways.
func (nt *Notation) Number(text string) (Number, error) {
	n, _, err := ParseNumber(text, UnknownMark)
	if isError(err, ErrAmbiguous) {
		var mark DecimalMark
		if mark, err = nt.Decimal(); err == nil {
			n, _, err = ParseNumber(text, cmp.Or(mark, Point))
		}
	}
	if err != nil {
		return Number{}, Unreadable(text, err)
	}
	return n, nil
}

// AppendRespelled is [AppendRespelled] for a cell, whose mark may be unknown. One that is no number is appended as it is.
func (nt *Notation) AppendRespelled(dst []byte, text string, mark DecimalMark) ([]byte, error) {
	respelled, err := AppendRespelled(dst, text, mark)
	if isError(err, ErrAmbiguous) {
		mark, unknown := nt.Decimal()
		if unknown != nil {
			return dst, Unreadable(text, unknown)
		}
		respelled, err = AppendRespelled(dst, text, cmp.Or(mark, Point))
	}
	if err != nil {
		return append(dst, text...), nil //nolint:nilerr // It is no number.
	}
	return respelled, nil
}

// Date reads a cell as a date. The notation is asked only if the order of day and month matters: to settle 01/05/2026,
// and to make sure that 25/01/2026 agrees with the rest of its column.
func (nt *Notation) Date(text string) (Date, error) {
	d, shown, err := ParseDate(text, UnknownOrder)
	if ambiguous := isError(err, ErrAmbiguous); ambiguous || shown != UnknownOrder {
		switch order, unsettled := nt.Order(); {
		case unsettled != nil && (ambiguous || errors.Is(unsettled, ErrMixedOrder)):
			err = unsettled
		case unsettled == nil && order != shown:
			d, _, err = ParseDate(text, order)
		}
	}
	if err != nil {
		return Date{}, Unreadable(text, err)
	}
	return d, nil
}

// ReadsDifferently returns the instruction that would tell two readings of a text apart, or "" if there is only one.
func ReadsDifferently(text string, a, b *Notation) (fix string) {
	if a == b {
		return ""
	}
	if _, _, err := ParseNumber(text, UnknownMark); isError(err, ErrAmbiguous) && disagree(a.Decimal, b.Decimal) {
		return "convertnumbers"
	}
	if _, _, err := ParseDate(text, UnknownOrder); isError(err, ErrAmbiguous) && disagree(a.Order, b.Order) {
		return "convertdates"
	}
	return ""
}

// disagree reports whether two files both settle a question, and differently.
func disagree[T DecimalMark | DateOrder](a, b func() (T, error)) bool {
	x, errX := a()
	y, errY := b()
	return errX == nil && errY == nil && x != 0 && y != 0 && x != y
}
