package scalar

import (
	"cmp"
	"errors"
	"strings"
)

var (
	// ErrNotDate is the error for a cell in none of the spellings of [ParseDate].
	ErrNotDate = errors.New("not a date")
	// ErrMixedOrder is the error for a date that only reads in the order that its column does not have. A [Notation]
	// wraps it if the column shows both orders.
	ErrMixedOrder = errors.New("the column has both day-first and month-first dates")
)

// The reasons why a text that is plainly a date is not read.
var (
	ErrShortYear = errors.New("has a two-digit year")
	ErrNoYear    = errors.New("has no year")
	ErrZoneName  = errors.New("has a zone name that does not stand for one offset")
)

// ParseDate reads 2026-01-05, 20260105, 2026/01/05, 05.01.2026, 01/05/2026, Jan 5, 2026 or 5. März 2026, each with or
// without a time and an offset or zone name. What [ParseNumber] takes for empty is empty here too.
//
// Only 01/05/2026 and 01-05-2026 depend on order. If such a date reads in one order alone, that is returned as shown.
func ParseDate(text string, order DateOrder) (d Date, shown DateOrder, err error) {
	if d, ok := ParsePlainDay(text); ok {
		return d, UnknownOrder, nil
	}
	if d, shown, err = ParseDateOrExplain(text, order); IsUnreadDate(err) {
		return Date{}, UnknownOrder, ErrNotDate
	}
	return d, shown, err
}

// IsUnreadDate reports whether an error of [ParseDateOrExplain] is for a date that could only be guessed at.
func IsUnreadDate(err error) bool {
	return err != nil && (isError(err, ErrShortYear) || isError(err, ErrNoYear) || isError(err, ErrZoneName))
}

// ParseDateOrExplain is [ParseDate] that gives [ErrShortYear], [ErrNoYear] or [ErrZoneName] where one applies.
func ParseDateOrExplain(text string, order DateOrder) (d Date, shown DateOrder, err error) {
	if text = TrimSpace(text); !mayBeDate(text) {
		if text == "" || !IsLetter(text[0]) && IsBlank(text) || isNullWord(text) {
			return Date{}, UnknownOrder, nil
		}
		return Date{}, UnknownOrder, ErrNotDate
	}
	s := dateScanner{rest: text}
	year, month, day, swappable := s.numericDay()
	if s.failed {
		s = dateScanner{rest: text}
		year, month, day = s.wordedDay()
		swappable = false
	}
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
	case s.unread != nil:
		return Date{}, shown, s.unread
	case swappable && shown == UnknownOrder && order == UnknownOrder && month != day:
		return Date{}, UnknownOrder, ErrAmbiguous
	case shown != UnknownOrder && order != UnknownOrder && shown != order:
		return Date{}, shown, ErrMixedOrder
	}
	return d, shown, nil
}

// mayBeDate is a quick test that most words fail.
func mayBeDate(text string) bool {
	return len(text) >= len("01/05") && (IsDigit(text[0]) || MayNameMonth(text))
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
	unread error // why the date cannot be read, if the rest of it turns out to be one
}

// numericDay reads a day that is all digits. If swappable is set, month and day are in the order written.
func (s *dateScanner) numericDay() (year, month, day int, swappable bool) {
	first, digits := s.digits(len("20260105"))
	if digits == len("20260105") {
		return first / 10000, first / 100 % 100, first % 100, false
	}
	if s.rest == "" || s.rest[0] != '-' && s.rest[0] != '/' && s.rest[0] != '.' {
		s.failed = true
		return 0, 0, 0, false
	}
	separator := s.rest[0]
	s.rest = s.rest[1:]
	before := len(s.rest)
	second := s.number(1)
	if digits == 4 {
		s.expect(separator)
		return first, second, s.number(1), false
	}
	s.failed = s.failed || digits == 0 || digits > 2
	padded := digits == 2 && before-len(s.rest) == 2
	if !s.skip(separator) && separator != '/' { // 11/26 is a day, but 11.26 and 11-26 are seldom one
		s.failed = true
	}
	year = s.year(s.digits(4))
	s.failed = s.failed || isError(s.unread, ErrNoYear) && !padded
	if separator == '.' {
		if s.rest == "." || TrimSpace(s.rest) == "г." { // as in Serbian and Bulgarian
			s.rest = ""
		}
		return year, second, first, false
	}
	return year, first, second, true
}

// year returns a year of four digits. For one of two or none, it notes that and returns a leap year, so that the rest
// of the date can still be checked.
func (s *dateScanner) year(value, digits int) int {
	switch digits {
	case 4:
		return value
	case 2:
		s.unread = ErrShortYear
	case 0:
		s.unread = ErrNoYear
	default:
		s.failed = true
	}
	return 2000
}

// clock reads the time that follows a day: T10:30:00.5, 9:30 PM or T103000, and then any offset.
func (s *dateScanner) clock(day Date) Date {
	iso := s.skip('T') || s.skip('t')
	if !iso {
		s.skip(',')
		s.expect(' ')
	}
	hour, minute, second := s.number(1), 0, 0
	colons := s.skip(':')
	s.failed = s.failed || !colons && !iso
	minute = s.number(2)
	if colons && s.skip(':') || !colons && s.rest != "" && IsDigit(s.rest[0]) {
		if second = s.number(2); s.skip('.') || s.skip(',') {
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

// zoneOffsets has the minutes east of UTC of each zone name that has one meaning in practice. CST, IST and BST have
// several, and so has PT, which changes with the season.
var zoneOffsets = map[string]int16{
	"HST": -600, "AKST": -540, "AKDT": -480, "PST": -480, "PDT": -420, "MST": -420, "MDT": -360, "EST": -300, "EDT": -240,
	"BRT": -180, "WET": 0, "WEST": 60, "CET": 60, "MEZ": 60, "CEST": 120, "MESZ": 120, "EET": 120, "SAST": 120,
	"EEST": 180, "MSK": 180, "WIB": 420, "HKT": 480, "SGT": 480, "AWST": 480, "JST": 540, "KST": 540,
	"ACST": 570, "AEST": 600, "ACDT": 630, "AEDT": 660, "NZST": 720, "NZDT": 780,
}

// offset reads Z, UTC, +01, +0100, +01:00, GMT+1 or CET.
func (s *dateScanner) offset() (minutes int16) {
	if s.word("z") || (s.word("utc") || s.word("gmt")) && s.rest == "" {
		return 0
	}
	if s.skip(' ') && len(s.rest) <= len("ACWST") && len(s.rest) >= len("PT") && allCapitals(s.rest) {
		minutes, known := zoneOffsets[s.rest]
		if s.rest = ""; !known {
			s.unread = cmp.Or(s.unread, ErrZoneName)
		}
		return minutes
	}
	west := s.skip('-')
	if !west {
		s.expect('+')
	}
	hour, minute := s.number(1), 0
	if s.skip(':') || s.rest != "" {
		minute = s.number(2)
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

// number reads up to two digits.
func (s *dateScanner) number(fewest int) int {
	value, count := s.digits(2)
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
	return !d.IsEmpty() || isError(err, ErrAmbiguous)
}
