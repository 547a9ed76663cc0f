// Package strftime reads and writes dates in formats such as %d.%m.%Y, and refuses those that would mislead.
package strftime

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// The letters of strftime's directives, by what they show.
const (
	yearLetters  = "YyGgFDxcvs"
	monthLetters = "mBbhFDxcv"
	dayLetters   = "deFDxcv"
	clockLetters = "HkIlMSfTXRrcs"
	zoneLetters  = "zZs"
	allLetters   = yearLetters + dayLetters + clockLetters + zoneLetters + "CmBbhAawuVUWjpPtn%"
)

// Output is a format to write dates in.
type Output struct{ format }

// Input is a format to read dates in.
type Input struct{ format }

type format struct {
	text    string
	letters string // of its directives
	// Whether it shows a time of day, and an offset.
	clock, zoned bool
}

// NewOutput checks a format.
func NewOutput(text string) (*Output, error) {
	f := &Output{format{text: text}}
	for _, rest, found := strings.Cut(text, "%"); found; _, rest, found = strings.Cut(rest[1:], "%") {
		if strings.HasPrefix(rest, "-") || strings.HasPrefix(rest, ":z") {
			rest = rest[1:]
		}
		if rest == "" || strings.IndexByte(allLetters, rest[0]) < 0 {
			return nil, fmt.Errorf("%%%.1s means nothing in a date format; use %%Y, %%m, %%d, %%H, %%M, %%S and so on, "+
				"or %%%% for a percent sign", rest)
		}
		f.letters += rest[:1]
	}
	if f.letters == "" {
		return nil, fmt.Errorf(`the format %s shows no part of a date; write it as for strftime, as in "%%d.%%m.%%Y"`,
			phrase.Quote(text))
	}
	f.clock, f.zoned = f.has(clockLetters), f.has(zoneLetters)
	return f, nil
}

// NewInput checks a format, which must say enough to settle a date.
func NewInput(text string) (*Input, error) {
	// Reading never insists on leading zeros, so %-d is %d.
	f, err := NewOutput(strings.NewReplacer("%%", "%%", "%-", "%").Replace(text))
	switch {
	case err != nil:
		return nil, err
	case !f.has(yearLetters):
		return nil, fmt.Errorf("the format %s has no year; add %%Y, and put the year in the text", phrase.Quote(text))
	case f.has("Z"):
		return nil, errors.New("%Z cannot be read, as names such as CST stand for several zones; " +
			"write the name itself in the format, and use assume_zone")
	case f.has("Il") && !f.has("pP"):
		return nil, errors.New("%I is an hour from 1 to 12; add %p for AM and PM, or use %H")
	case f.has("M") && f.has(dayLetters) && !f.has(monthLetters):
		return nil, errors.New("the format has a day but no month, as %M is the minute; write %m for the month")
	case f.has("M") && !f.has("HkIlj"+monthLetters):
		return nil, errors.New("the format has neither a month nor an hour, as %M is the minute; write %m for the month")
	case f.has("Gg") && !f.has("VYyFDxcvs"):
		return nil, errors.New("%G is the year of an ISO week; add %V for the week, or write %Y")
	}
	return &Input{f.format}, nil
}

func (f *format) has(letters string) bool { return strings.ContainsAny(f.letters, letters) }

// Append appends a date in the format. The zone is that of a date without an offset, if the format shows one.
func (f *Output) Append(dst []byte, d scalar.Date, zone *time.Location) []byte {
	if d.IsEmpty() {
		return dst
	}
	if !f.zoned {
		zone = time.UTC
	}
	return timefmt.AppendFormat(dst, d.Time(zone), f.text)
}

// Parse reads a date in the format. A blank text gives the empty date.
func (f *Input) Parse(text string) (scalar.Date, error) {
	t, err := timefmt.Parse(strings.TrimSpace(text), f.text)
	switch {
	case err != nil && scalar.IsMissing(text):
		return scalar.Date{}, nil
	case err != nil:
		return scalar.Date{}, fmt.Errorf("%s is not a date in the format %q; correct the cell or the format",
			phrase.Quote(text), f.text)
	case t.Year() < 1000 && f.has("YGFcv") && !strings.Contains(text, fmt.Sprintf("%04d", t.Year())):
		return scalar.Date{}, fmt.Errorf("%s has no year of four digits, as the format %q asks; write %%y for one of two",
			phrase.Quote(text), f.text)
	case !scalar.InCalendar(t) || f.rolledOver(strings.TrimSpace(text), t):
		return scalar.Date{}, fmt.Errorf("%s is a day that the calendar does not have; correct the cell or the format",
			phrase.Quote(text))
	case f.zoned:
		return scalar.ZonedOf(t), nil
	case f.clock:
		return scalar.LocalOf(t), nil
	}
	return scalar.DayOf(t), nil
}

// rolledOver reports whether the library has made 3 March of 31 February, or the like. To find out, it reads the text
// again in a month or year that is long enough: of two directives for one part, the later counts.
func (f *Input) rolledOver(text string, t time.Time) bool {
	differsWith := func(directive, long string, part func(time.Time) int) bool {
		again, err := timefmt.Parse(text+" "+long, f.text+" "+directive)
		return err == nil && part(again) != part(t)
	}
	switch day := t.Day(); {
	case day <= 3 && f.has(dayLetters):
		return differsWith("%m", "01", time.Time.Day)
	case day == 1 && f.has("j"):
		return differsWith("%Y", "2020", time.Time.YearDay)
	case (day <= 10 || day >= 29) && f.has("V"):
		return differsWith("%G", "2020", ISOWeek)
	}
	return false
}

// ISOWeek returns the week that %V shows.
func ISOWeek(t time.Time) int {
	_, week := t.ISOWeek()
	return week
}
