package scalar

import (
	"errors"
	"strings"
	"time"
)

var (
	// ErrNotDate is the error for a cell in none of the spellings of [ParseDate].
	ErrNotDate = errors.New("not a date")
	// ErrMixedOrder is the error for a date that only reads in the order that its column does not have. A [Notation]
	// wraps it if the column shows both orders.
	ErrMixedOrder = errors.New("the column has both day-first and month-first dates")
)

// ParseDate reads 2026-01-05, 20260105, 2026/01/05, 05.01.2026, 01/05/2026, 5 Jan 2026 or Jan 5, 2026, each with or
// without a time and an offset. What [ParseNumber] takes for empty is empty here too.
//
// Only 01/05/2026 and 01-05-2026 depend on order. If such a date reads in one order alone, that is returned as shown.
func ParseDate(text string, order DateOrder) (d Date, shown DateOrder, err error) {
	if d, ok := ParsePlainDay(text); ok {
		return d, UnknownOrder, nil
	}
	if text = TrimSpace(text); !mayBeDate(text) {
		if text == "" || !IsLetter(text[0]) && IsBlank(text) || isNullWord(text) {
			return Date{}, UnknownOrder, nil
		}
		return Date{}, UnknownOrder, ErrNotDate
	}
	s := dateScanner{rest: text}
	year, month, day, swappable := s.calendar()
	if s.failed {
		return Date{}, UnknownOrder, ErrNotDate
	}
	if swappable && month > 12 {
		shown = DayFirst
	} else if swappable && day > 12 {
		shown = MonthFirst
	}
	if swappable && (shown == DayFirst || shown == UnknownOrder && order == DayFirst) {
		month, day = day, month
	}
	d, ok := newDay(year, month, day)
	if s.rest != "" {
		d = s.clock(d)
	}
	switch {
	case !ok || s.failed || s.rest != "":
		return Date{}, UnknownOrder, ErrNotDate
	case swappable && shown == UnknownOrder && order == UnknownOrder && month != day:
		return Date{}, UnknownOrder, ErrDoubtful
	case shown != UnknownOrder && order != UnknownOrder && shown != order:
		return Date{}, shown, ErrMixedOrder
	}
	return d, shown, nil
}

// mayBeDate turns away most words at a glance.
func mayBeDate(text string) bool {
	return len(text) >= len("1/5/2026") && (IsDigit(text[0]) || IsLetter(text[0]) && MayNameMonth(text))
}

// ParsePlainDay reads 2026-01-05.
func ParsePlainDay(text string) (Date, bool) {
	digits, ok := dayDigits(text)
	if !ok {
		return Date{}, false
	}
	return newDay(splitDay(digits))
}

// PlainDayNumber reads 2026-01-05 as the number 20260105.
func PlainDayNumber(text string) (number int64, ok bool) {
	digits, ok := dayDigits(text)
	return valueOf(digits), ok && isDay(splitDay(digits))
}

func splitDay(digits uint64) (year, month, day int) {
	pairs := digits*10 + digits>>8
	return 100*int(byte(pairs)) + int(byte(pairs>>16)), int(byte(pairs >> 32)), int(byte(pairs >> 48))
}

// dateScanner takes the parts of a date off the front of a text. A part that is missing sets failed.
type dateScanner struct {
	rest   string
	failed bool
}

// calendar reads the day. If swappable is set, month and day are in the order written and may be either.
func (s *dateScanner) calendar() (year, month, day int, swappable bool) {
	if IsLetter(s.rest[0]) {
		if s.rest[3] == ',' && isWeekday(s.rest[:3]) {
			s.rest = strings.TrimPrefix(s.rest[4:], " ")
		}
		if month = s.monthName(); !s.failed {
			s.expect(' ')
			day = s.number(1, 2)
			s.skip(',')
			s.expect(' ')
			year = s.number(4, 4)
		}
		return year, month, day, false
	}
	first, digits := s.digits(len("20260105"))
	if digits == len("20260105") {
		return first / 10000, first / 100 % 100, first % 100, false
	}
	separator := s.rest[0]
	s.rest = s.rest[1:]
	numeric := separator == '-' || separator == '/' || separator == '.'
	switch {
	case digits == 4 && numeric:
		month = s.number(1, 2)
		s.expect(separator)
		return first, month, s.number(1, 2), false
	case digits > 2 || !numeric && separator != ' ':
		s.failed = true
		return 0, 0, 0, false
	case IsLetter(s.rest[0]):
		month = s.monthName()
		s.skip(',')
		s.expect(separator)
		return s.number(4, 4), month, first, false
	}
	second := s.number(1, 2)
	s.expect(separator)
	year = s.number(4, 4)
	s.failed = s.failed || !numeric
	if separator == '.' {
		return year, second, first, false
	}
	return year, first, second, true
}

func isWeekday(name string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if strings.EqualFold(name, day.String()[:3]) {
			return true
		}
	}
	return false
}

// monthName reads an English month, cut to no fewer than three letters.
func (s *dateScanner) monthName() int {
	size := 0
	for size < len(s.rest) && size <= len("September") && IsLetter(s.rest[size]) {
		size++
	}
	word := s.rest[:size]
	if size >= 3 {
		const initials = "jfmamjjasond"
		for i := range len(initials) {
			if initials[i] != word[0]|0x20 {
				continue
			}
			if name := time.Month(i + 1).String(); size <= len(name) && strings.EqualFold(word, name[:size]) {
				if s.rest = s.rest[size:]; strings.HasPrefix(s.rest, ". ") {
					s.rest = s.rest[1:]
				}
				return i + 1
			}
		}
	}
	s.failed = true
	return 0
}

// clock reads the time that follows a day: T10:30:00.5, 9:30 PM or T103000, and then any offset.
func (s *dateScanner) clock(day Date) Date {
	iso := s.skip('T') || s.skip('t')
	if !iso {
		s.skip(',')
		s.expect(' ')
	}
	hour, minute, second := s.number(1, 2), 0, 0
	colons := s.skip(':')
	s.failed = s.failed || !colons && !iso
	minute = s.number(2, 2)
	if colons && s.skip(':') || !colons && s.rest != "" && IsDigit(s.rest[0]) {
		if second = s.number(2, 2); s.skip('.') || s.skip(',') {
			fraction, digits := s.digits(9)
			day.nanos, s.failed = int32(int64(fraction)*powersOfTen[9-digits]), s.failed || digits == 0
		}
	}
	if s.rest != "" {
		if afternoon := s.word("pm"); afternoon || s.word("am") {
			s.failed = s.failed || hour < 1 || hour > 12
			if hour %= 12; afternoon {
				hour += 12
			}
		}
	}
	s.failed = s.failed || hour > 23 || minute > 59 || second > 59
	day.wall, day.kind = day.wall+int64(hour*3600+minute*60+second), localTime
	if s.rest != "" {
		day.offset, day.kind = s.offset(), zonedTime
	}
	return day
}

// offset reads Z, UTC, +01, +0100, +01:00 or GMT+1.
func (s *dateScanner) offset() (minutes int16) {
	if s.word("z") || (s.word("utc") || s.word("gmt")) && s.rest == "" {
		return 0
	}
	s.skip(' ')
	west := s.skip('-')
	if !west {
		s.expect('+')
	}
	hour, minute := s.number(1, 2), 0
	if s.skip(':') || s.rest != "" {
		minute = s.number(2, 2)
	}
	s.failed = s.failed || hour > 23 || minute > 59
	if west {
		return -int16(60*hour + minute)
	}
	return int16(60*hour + minute)
}

// word takes a word in any letter case, and any space before it.
func (s *dateScanner) word(word string) bool {
	rest := TrimSpace(s.rest)
	if len(rest) < len(word) || rest[0]|0x20 != word[0] || !strings.EqualFold(rest[:len(word)], word) {
		return false
	}
	s.rest = rest[len(word):]
	return true
}

func (s *dateScanner) digits(most int) (value, count int) {
	for ; count < most && count < len(s.rest) && IsDigit(s.rest[count]); count++ {
		value = value*10 + int(s.rest[count]-'0')
	}
	s.rest = s.rest[count:]
	return value, count
}

func (s *dateScanner) number(fewest, most int) int {
	value, count := s.digits(most)
	s.failed = s.failed || count < fewest
	return value
}

func (s *dateScanner) skip(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *dateScanner) expect(c byte) { s.failed = !s.skip(c) || s.failed }

// IsDate reports whether text spells a date, in one order of day and month or the other.
func IsDate(text string) bool {
	d, _, err := ParseDate(text, UnknownOrder)
	return !d.IsEmpty() || isError(err, ErrDoubtful)
}
