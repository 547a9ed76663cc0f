package xlsx

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// appendNumber appends a stored number as a number, a date or a time in plain form.
func (f numberFormat) appendNumber(dst []byte, stored string, is1904 bool) []byte {
	digits, plain := numeral.Measure(stored)
	asStored := plain && (digits.Places == 0 || digits.Total() <= exactDigits)
	if f.isTime() || !asStored {
		number, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
		if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
			return append(dst, stored...)
		}
		if withTime, ok := f.appendSerial(dst, number, is1904); ok {
			return withTime
		}
		if !asStored {
			var room [32]byte
			if number != math.Trunc(number) {
				// Digits past those that a spreadsheet shows come from binary arithmetic: 0.30000000000000004.
				number, _ = strconv.ParseFloat(mem.View(strconv.AppendFloat(room[:0], number, 'e', exactDigits-1, 64)), 64)
			}
			stored = mem.View(strconv.AppendFloat(room[:0], number, 'f', -1, 64))
			digits, _ = numeral.Measure(stored)
		}
	}
	if stored[0] != '-' {
		dst = appendRepeated(dst, '0', f.zeros.Whole-digits.Whole)
	}
	dst = append(dst, stored...)
	if digits.Places == 0 && f.zeros.Places > 0 {
		dst = append(dst, '.')
	}
	return appendRepeated(dst, '0', f.zeros.Places-digits.Places)
}

func appendRepeated(dst []byte, c byte, n int) []byte {
	for range n {
		dst = append(dst, c)
	}
	return dst
}

const (
	millisPerDay = 24 * 60 * 60 * 1000
	// The days from each system's day 0 to 1970.
	epoch1900, epoch1904 = 25569, 24107
	// falseLeapDay is 29 February 1900, which never was, but which Excel counts and shows.
	falseLeapDay = 60
	// The first days of the years 1 and 10000, from 1970.
	firstDay, endDay = -719162, 2932897
)

// appendSerial appends a count of days, if the format is that of a date or a time and the count is in range.
func (f numberFormat) appendSerial(dst []byte, days float64, is1904 bool) (_ []byte, ok bool) {
	epoch := int64(epoch1900)
	if is1904 {
		epoch = epoch1904
	}
	if day := days - float64(epoch); !f.isTime() || day < firstDay || day >= endDay {
		return dst, false
	}
	millis := int64(math.Round(days * millisPerDay))
	switch day := millis / millisPerDay; {
	case f.elapsed, !f.day && day <= falseLeapDay, !is1904 && millis >= 0 && day == 0:
		return appendDuration(dst, millis), true
	case is1904 || millis < 0 || day > falseLeapDay:
	case day == falseLeapDay:
		start := len(dst)
		dst = f.appendDate(dst, millis-epoch*millisPerDay)
		copy(dst[start:], "1900-02-29")
		return dst, true
	default:
		epoch--
	}
	return f.appendDate(dst, millis-epoch*millisPerDay), true
}

// appendDuration appends a time of day, or any other number of hours.
func appendDuration(dst []byte, millis int64) []byte {
	if millis < 0 {
		dst, millis = append(dst, '-'), -millis
	}
	dst = fmt.Appendf(dst, "%02d:", millis/time.Hour.Milliseconds())
	return time.UnixMilli(millis).UTC().AppendFormat(dst, "04:05.999")
}

// appendDate appends a time in milliseconds from 1970, or only its day if neither it nor the format has more.
func (f numberFormat) appendDate(dst []byte, millis int64) []byte {
	t := time.UnixMilli(min(millis, endDay*millisPerDay-1)).UTC()
	if !f.clock && millis%millisPerDay == 0 {
		return scalar.DayOf(t).Append(dst)
	}
	return scalar.LocalOf(t).Append(dst)
}

// appendISODate appends a cell as Strict workbooks store it, in the form that it has in all others. A sheet's times
// have no zone, so a last Z means nothing. Their digits past the millisecond come from binary arithmetic.
func (f numberFormat) appendISODate(dst []byte, stored string) []byte {
	text := strings.TrimSuffix(strings.TrimSpace(stored), "Z")
	if d, err := time.ParseDuration(strings.ToLower(strings.Replace(text, "PT", "", 1))); err == nil {
		return appendDuration(dst, d.Round(time.Millisecond).Milliseconds())
	}
	for _, layout := range []string{"2006-01-02T15:04:05", time.DateOnly, "2006-01-02T15:04", time.TimeOnly, "T15:04:05"} {
		t, err := time.Parse(layout, text)
		if err != nil {
			continue
		}
		t = t.Round(time.Millisecond)
		if t.Year() == 0 || t.Year() == 1899 && f.clock && !f.day {
			return t.AppendFormat(dst, "15:04:05.999")
		}
		return f.appendDate(dst, t.UnixMilli())
	}
	return append(dst, stored...)
}
