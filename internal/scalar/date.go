package scalar

import (
	"cmp"
	"time"
)

// Date is a day, a time of day on a day, or such a time with an offset from UTC. The first two are read in whichever
// zone the caller gives; nil stands for UTC. The zero value is the empty date.
type Date struct {
	wall   int64 // seconds since 1970-01-01T00:00 on the date's own clock
	nanos  int32
	offset int16 // minutes east of UTC
	kind   dateKind
}

type dateKind uint8

const (
	noDate dateKind = iota
	wholeDay
	localTime
	zonedTime
)

const secondsPerDay = 24 * 60 * 60

// DayOf returns the day that t's clock shows.
func DayOf(t time.Time) Date { return LocalOf(t).Day() }

// DayAt is the reverse of [Date.Days].
func DayAt(days int64) Date { return Date{wall: days * secondsPerDay, kind: wholeDay} }

// LocalOf returns what t's clock shows, without its offset.
func LocalOf(t time.Time) Date {
	_, offset := t.Zone()
	return Date{wall: t.Unix() + int64(offset), nanos: int32(t.Nanosecond()), kind: localTime}
}

// ZonedOf returns t with its offset.
func ZonedOf(t time.Time) Date {
	_, offset := t.Zone()
	minutes := int64(offset / 60)
	return Date{wall: t.Unix() + 60*minutes, nanos: int32(t.Nanosecond()), offset: int16(minutes), kind: zonedTime}
}

// InCalendar reports whether a time lies in the years 1 to 9999, and so can be a [Date].
func InCalendar(t time.Time) bool {
	year := t.Year()
	return 1 <= year && year <= 9999
}

// IsEmpty reports whether d stands for an empty cell.
func (d Date) IsEmpty() bool { return d.kind == noDate }

// IsDay reports whether d has no time of day.
func (d Date) IsDay() bool { return d.kind == wholeDay }

// IsMidnight reports whether d's own clock shows the first moment of a day.
func (d Date) IsMidnight() bool { return d.wall%secondsPerDay == 0 && d.nanos == 0 }

// HasOffset reports whether d names one instant in any zone.
func (d Date) HasOffset() bool { return d.kind == zonedTime }

// Day returns the day that d's own clock shows.
func (d Date) Day() Date {
	if d.IsEmpty() {
		return d
	}
	return DayAt(d.Days())
}

// Days returns how many days [Date.Day] is after 1970-01-01.
func (d Date) Days() int64 {
	days, _ := splitDays(d.wall)
	return days
}

func splitDays(seconds int64) (days, rest int64) {
	days, rest = seconds/secondsPerDay, seconds%secondsPerDay
	if rest < 0 {
		return days - 1, rest + secondsPerDay
	}
	return days, rest
}

// Time returns d at its own offset if it has one, and else in zone. A day is its first moment.
func (d Date) Time(zone *time.Location) time.Time {
	seconds, nanos := d.Instant(zone)
	if d.HasOffset() && d.offset != 0 {
		zone = time.FixedZone("", 60*int(d.offset))
	} else if d.HasOffset() || zone == nil {
		zone = time.UTC
	}
	return time.Unix(seconds, int64(nanos)).In(zone)
}

// Instant returns [Date.Time] as Unix time.
func (d Date) Instant(zone *time.Location) (seconds int64, nanos int32) {
	if d.HasOffset() || zone == nil || zone == time.UTC {
		return d.wall - 60*int64(d.offset), d.nanos
	}
	return instantIn(d.wall, zone), d.nanos
}

// instantIn returns when a zone's clocks show wall. A time that they show twice is the first of the two, and one
// that they skip is read by the clock from before the skip, so that a day never starts on the day before.
func instantIn(wall int64, zone *time.Location) int64 {
	offsetAt := func(seconds int64) int64 {
		_, offset := time.Unix(seconds, 0).In(zone).Zone()
		return int64(offset)
	}
	before := offsetAt(wall - secondsPerDay)
	if after := offsetAt(wall - before); after != before && offsetAt(wall-after) == after {
		return wall - after
	}
	return wall - before
}

// Cmp returns -1, 0 or 1 as d is before, at or after e.
func (d Date) Cmp(e Date, zone *time.Location) int {
	if d.IsDay() && e.IsDay() {
		return cmp.Compare(d.wall, e.wall)
	}
	a, aNanos := d.Instant(zone)
	b, bNanos := e.Instant(zone)
	return cmp.Or(cmp.Compare(a, b), cmp.Compare(aNanos, bNanos))
}

// String returns d in ISO 8601: 2026-01-05, 2026-01-05T10:30:00 or 2026-01-05T10:30:00+01:00.
func (d Date) String() string { return string(d.Append(nil)) }

// Append appends [Date.String].
func (d Date) Append(dst []byte) []byte {
	switch d.kind {
	case wholeDay:
		clock := time.Unix(d.wall, 0).UTC()
		year, month, day := clock.Date()
		if year < 0 || year > 9999 {
			return clock.AppendFormat(dst, time.DateOnly)
		}
		dst = append(appendPair(appendPair(dst, year/100), year%100), '-')
		return appendPair(append(appendPair(dst, int(month)), '-'), day)
	case localTime:
		dst = time.Unix(d.wall, int64(d.nanos)).UTC().AppendFormat(dst, time.RFC3339Nano)
		return dst[:len(dst)-len("Z")]
	case zonedTime:
		return d.Time(nil).AppendFormat(dst, time.RFC3339Nano)
	}
	return dst
}

func appendPair(dst []byte, n int) []byte { return append(dst, '0'+byte(n/10), '0'+byte(n%10)) }

var daysInMonth = [16]uint8{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// isDay reports whether the calendar has a day, of the years 1 to 9999.
func isDay(year, month, day int) bool {
	if year >= 1 && uint(month) <= 12 && uint(day-1) < uint(daysInMonth[month]) {
		return true
	}
	return year >= 1 && month == 2 && day == 29 && year%4 == 0 && (year%100 != 0 || year%400 == 0)
}

// daysFromMarch counts from the first of March, so that a leap day is the last of its year.
var daysFromMarch = [16]uint32{0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275}

// newDay returns a day, and whether the calendar has it.
func newDay(year, month, day int) (Date, bool) {
	const daysBefore1970 = 719468
	years := uint32(year + (month-3)>>63)
	days := int(365*years+years/4-years/100+years/400+daysFromMarch[month&15]) + day - 1 - daysBefore1970
	return Date{wall: int64(days) * secondsPerDay, kind: wholeDay}, isDay(year, month, day)
}
