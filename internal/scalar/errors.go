package scalar

import (
	"strings"

	"github.com/weft/weft/internal/phrase"
)

// UnreadableError is the error for a text that cannot be read as asked. Its message shows the text.
type UnreadableError struct {
	Text string
	Err  error
}

// Unreadable returns a parser's error with a copy of the text, and with what to do about it.
func Unreadable(text string, err error) error { return &UnreadableError{strings.Clone(text), err} }

func (e *UnreadableError) Unwrap() error { return e.Err }

func (e *UnreadableError) Error() string {
	text := phrase.Quote(e.Text)
	switch {
	case isError(e.Err, ErrNotNumber) && IsDate(e.Text):
		return text + ` is a date, not a number; use date_add or date_diff, or compare it with a date such as "2026-01-31"`
	case isError(e.Err, ErrNotNumber):
		return text + " is not a number; correct the cell, or give a fallback with try(num(...), nil)"
	case isError(e.Err, ErrNotDate):
		if _, _, reason := ParseDateOrExplain(e.Text, UnknownOrder); IsUnreadDate(reason) {
			return text + " " + reason.Error() + "; " + AdviceFor(reason)
		}
		return text + " is not a date; give its format with date(..., format), or a fallback with try(date(...), nil)"
	case isError(e.Err, ErrNotBool):
		return text + " is not true, yes, 1, false, no or 0; compare the cell with a value instead"
	case isError(e.Err, ErrAmbiguous):
		return text + " could have the day or the month first; set date_order, or give the date's format"
	case isError(e.Err, ErrMixedOrder):
		return text + " does not have the column's order of day and month; correct the cell or date_order"
	}
	return "cannot read " + text + ": " + e.Err.Error()
}

// AdviceFor says how to read a date for which [IsUnreadDate] holds.
func AdviceFor(reason error) string {
	switch {
	case isError(reason, ErrShortYear):
		return `give its format with %y, as in convertdates(..., input = "%m/%d/%y")`
	case isError(reason, ErrNoYear):
		return `add one and give the format, as in date({Day} + " 2026", "%b %d %Y")`
	}
	return "write the name in the format of date(..., format), and say which zone it is with assume_zone"
}

// isError is errors.Is for the parsers' own errors, which they never wrap.
func isError(err, target error) bool { return err == target } //nolint:errorlint // errors.Is is slow for every cell.
