package table

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

// DateFormat is a strftime format for reading dates, such as %d/%m/%y.
type DateFormat struct {
	format   string
	kind     dateKind
	letters  string // of its directives
	mismatch error
}

const (
	yearDirectives  = "YyGgcvFDxs"
	dayDirectives   = "decvFDx"
	clockDirectives = "HkIlMSfpPcrTXR"
	otherDirectives = "CmBbhAawuVUWjztn%"
)

// NewDateFormat checks a format for reading.
func NewDateFormat(format string) (*DateFormat, error) {
	f := &DateFormat{kind: wholeDay}
	f.mismatch = fmt.Errorf("it is not a date of the form %s; correct the format or the cell", Quote(format))
	for rest := format; rest != ""; {
		literal, after, found := strings.Cut(rest, "%")
		if f.format += literal; !found {
			break
		}
		// Padding is optional in reading, so %-d is %d.
		after = strings.TrimPrefix(after, "-")
		directive := strings.TrimLeft(after, ":")
		if directive == "" || !strings.Contains(yearDirectives+dayDirectives+clockDirectives+otherDirectives, directive[:1]) {
			return nil, fmt.Errorf("%%%.1s is not a directive for reading dates; use ones such as %%Y %%m %%d %%H %%M %%S %%z",
				directive)
		}
		rest = directive[1:]
		f.format, f.letters = f.format+"%"+after[:len(after)-len(rest)], f.letters+directive[:1]
	}
	switch {
	case !f.has(yearDirectives):
		return nil, errors.New(`the format has no year; write it with strftime directives, as in "%d/%m/%Y"`)
	case f.has("zs"):
		f.kind = zonedTime
	case f.has(clockDirectives):
		f.kind = localTime
	}
	return f, nil
}

func (f *DateFormat) has(directives string) bool { return strings.ContainsAny(f.letters, directives) }

// Parse reads a date. It has a time or an offset if the format does. Blanks give the empty date, as in [ParseDate].
func (f *DateFormat) Parse(text string) (Date, error) {
	if text = trimSpace(text); IsBlank(text) || isNullWord(text) {
		return Date{}, nil
	}
	t, err := timefmt.Parse(text, f.format)
	if err != nil || t.Year() < 1 || t.Year() > 9999 || f.rolledOver(text, t) {
		return Date{}, Unreadable(text, f.mismatch)
	}
	switch f.kind {
	case zonedTime:
		return ZonedOf(t), nil
	case localTime:
		return LocalOf(t), nil
	}
	return DayOf(t), nil
}

// rolledOver reports whether text names a day such as 30 February, which the library moves into the next month.
// Read again as of January of a leap year, where every day exists, it then gives another day.
func (f *DateFormat) rolledOver(text string, t time.Time) bool {
	if t.Day() > 3 || !f.has(dayDirectives) && (!f.has("j") || t.YearDay() > 1) {
		return false
	}
	again, err := timefmt.Parse(text+"|2000-01", f.format+"|%Y-%m")
	return err == nil && again.Day() != t.Day()
}

// AppendFormat appends d in a strftime format. A date without an offset is taken to be in zone.
func (d Date) AppendFormat(dst []byte, format string, zone *time.Location) []byte {
	if d.IsEmpty() {
		return dst
	}
	return timefmt.AppendFormat(dst, d.Time(zone), format)
}
