package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that zones work on a machine without a zone database

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

const (
	secondsPerDay = 24 * 60 * 60
	lastYear      = 9999
)

// unit is a length of time: some months, or else some seconds.
type unit struct{ months, seconds int64 }

func parseUnit(text string) (*unit, error) {
	units := map[string]unit{
		"year": {months: 12}, "quarter": {months: 3}, "month": {months: 1},
		"week": {seconds: 7 * secondsPerDay}, "day": {seconds: secondsPerDay},
		"hour": {seconds: 60 * 60}, "minute": {seconds: 60}, "second": {seconds: 1},
	}
	u, ok := units[strings.TrimSuffix(strings.ToLower(text), "s")]
	if !ok {
		return nil, fmt.Errorf("there is no unit %s; %s", phrase.Quote(text),
			phrase.Suggest(text, slices.Sorted(maps.Keys(units))))
	}
	return &u, nil
}

func (u *unit) isWholeDays() bool { return u.seconds%secondsPerDay == 0 }

func parseZone(name string) (*time.Location, error) {
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	// "Local" and "localtime" would make the result depend on the machine.
	if name != "" && !strings.HasPrefix(strings.ToLower(name), "local") {
		if location, err := time.LoadLocation(name); err == nil {
			return location, nil
		}
	}
	return nil, fmt.Errorf(`there is no time zone %s; write a name such as "Europe/Vienna" or "UTC", `+
		`or an offset such as "+01:00"`, phrase.Quote(name))
}

// clockOf returns a date as its own clock shows it.
func clockOf(d scalar.Date) time.Time { return d.Time(time.UTC) }

// dateOf returns a time as a day, a local time or a time with an offset, if it can be written in ISO 8601.
func (w *work) dateOf(t time.Time, as func(time.Time) scalar.Date) scalar.Date {
	if !scalar.InCalendar(t) {
		w.failf("the date would lie outside the years 1 to %d; check the amount and its unit", lastYear)
		return scalar.Date{}
	}
	return as(t)
}

// timeLike returns what makes a time with an offset if d has one, and else a time without.
func timeLike(d scalar.Date) func(time.Time) scalar.Date {
	if d.HasOffset() {
		return scalar.ZonedOf
	}
	return scalar.LocalOf
}

func dateTrunc(w *work, d scalar.Date, u *unit) scalar.Date {
	switch t := clockOf(d); {
	case u.months > 0:
		year, month, _ := t.Date()
		return scalar.DayOf(time.Date(year, month-(month-1)%time.Month(u.months), 1, 0, 0, 0, 0, time.UTC))
	case u.seconds > secondsPerDay:
		return scalar.DayOf(t.Add(time.Duration(1-isoWeekday(t)) * secondsPerDay * time.Second))
	case u.seconds == secondsPerDay || d.IsDay():
		return d.Day()
	default:
		_, minute, second := t.Clock()
		past := time.Duration(int64(60*minute+second)%u.seconds)*time.Second + time.Duration(t.Nanosecond())
		return w.dateOf(t.Add(-past), timeLike(d))
	}
}

func isoWeekday(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }

func dateAdd(w *work, d scalar.Date, amount int, u *unit) scalar.Date {
	t := clockOf(d)
	if u.months > 0 {
		t = addMonths(t, int64(amount)*u.months)
	} else {
		t = time.Unix(t.Unix()+int64(amount)*u.seconds, int64(t.Nanosecond())).In(t.Location())
	}
	if d.IsDay() && u.isWholeDays() {
		return w.dateOf(t, scalar.DayOf)
	}
	return w.dateOf(t, timeLike(d))
}

// addMonths stops at the end of a month that is too short.
func addMonths(t time.Time, months int64) time.Time {
	const beyondCalendar = 12 * lastYear
	moved := t.AddDate(0, int(max(min(months, beyondCalendar), -beyondCalendar)), 0)
	if day := moved.Day(); day != t.Day() {
		return moved.AddDate(0, 0, -day)
	}
	return moved
}

func dateDiff(w *work, start, end scalar.Date, u *unit) scalar.Number {
	// Dates without an offset are compared by their clocks, so that a day is a day when summer time starts.
	zone := time.UTC
	if start.HasOffset() || end.HasOffset() {
		zone = w.zone
	}
	from := start.Time(zone)
	to := end.Time(zone).In(from.Location())
	if to.Before(from) {
		return scalar.NewNumber(-u.between(to, from), 0)
	}
	return scalar.NewNumber(u.between(from, to), 0)
}

// between returns how many whole units pass from a time to a later one.
func (u *unit) between(from, to time.Time) int64 {
	if u.months == 0 {
		seconds := to.Unix() - from.Unix()
		if to.Nanosecond() < from.Nanosecond() {
			seconds--
		}
		return seconds / u.seconds
	}
	months := int64(12*(to.Year()-from.Year()) + int(to.Month()-from.Month()))
	if addMonths(from, months).After(to) {
		months--
	}
	return months / u.months
}
