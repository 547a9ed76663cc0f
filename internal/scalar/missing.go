package scalar

import "time"

// IsMissing reports whether a cell stands for no value, as "", "--" and "n/a" do.
func IsMissing(text string) bool {
	n, _, err := ParseNumber(text, UnknownMark)
	return err == nil && n.IsEmpty()
}

// InCalendar reports whether a time lies in the years 1 to 9999, and so can be a [Date].
func InCalendar(t time.Time) bool {
	year := t.Year()
	return 1 <= year && year <= 9999
}
