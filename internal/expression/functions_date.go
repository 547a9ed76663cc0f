package expression

import (
	"time"

	"github.com/weft/weft/internal/expression/strftime"
	"github.com/weft/weft/internal/scalar"
)

func dateFunctions() []function {
	return []function{{
		usage:   "date(x, format?)",
		summary: "Reads a cell or text as a date: in any spelling that files may use, or in a strftime format.",
		example: `date("01/05/2026 14:30", "%m/%d/%Y %H:%M")`, result: "2026-01-05T14:30:00",
		form: form{1, 2, toDate},
	}, {
		usage:   "make_date(year, month, day)",
		summary: "The day with these parts.",
		example: "make_date(2026, 2, 28)", result: "2026-02-28",
		form: fn3(makeDate),
	}, {
		usage:   "format_date(date, format)",
		summary: "The date as text, in a strftime format.",
		example: `format_date("2026-01-05", "%a %-d %b %Y")`, result: "Mon 5 Jan 2026",
		form: fn2(func(w *work, d scalar.Date, f *strftime.Output) string {
			w.Bytes = f.Append(w.Bytes, d, w.zone)
			return w.Done()
		}),
	}, {
		usage:   "year(date)",
		summary: "The year.",
		example: `year("2026-01-05")`, result: "2026",
		form: datePart(time.Time.Year),
	}, {
		usage:   "quarter(date)",
		summary: "The quarter, from 1 to 4.",
		example: `quarter("2026-06-30")`, result: "2",
		form: datePart(func(t time.Time) int { return (int(t.Month()) + 2) / 3 }),
	}, {
		usage:   "month(date)",
		summary: "The month, from 1 to 12.",
		example: `month("5 Jan 2026")`, result: "1",
		form: datePart(time.Time.Month),
	}, {
		usage:   "week(date)",
		summary: "The ISO week, from 1 to 53. It starts on Monday, and belongs to the year of its Thursday.",
		example: `week("2027-01-01")`, result: "53",
		form: datePart(strftime.ISOWeek),
	}, {
		usage:   "iso_year(date)",
		summary: "The year that the ISO week belongs to.",
		example: `iso_year("2027-01-01")`, result: "2026",
		form: datePart(func(t time.Time) int {
			year, _ := t.ISOWeek()
			return year
		}),
	}, {
		usage:   "day(date)",
		summary: "The day of the month.",
		example: `day("20260105")`, result: "5",
		form: datePart(time.Time.Day),
	}, {
		usage:   "day_of_week(date)",
		summary: "From 1 for Monday to 7 for Sunday.",
		example: `day_of_week("2026-01-04")`, result: "7",
		form: datePart(isoWeekday),
	}, {
		usage:   "day_of_year(date)",
		summary: "From 1 to 366.",
		example: `day_of_year("2026-02-01")`, result: "32",
		form: datePart(time.Time.YearDay),
	}, {
		usage:   "hour(date)",
		summary: "The hour, from 0 to 23, as the date's own clock shows it.",
		example: `hour("2026-01-05T14:30:15+01:00")`, result: "14",
		form: datePart(time.Time.Hour),
	}, {
		usage:   "minute(date)",
		summary: "The minute.",
		example: `minute("2026-01-05T14:30:15")`, result: "30",
		form: datePart(time.Time.Minute),
	}, {
		usage:   "second(date)",
		summary: "The whole second.",
		example: `second("2026-01-05T14:30:15")`, result: "15",
		form: datePart(time.Time.Second),
	}, {
		usage:   "date_trunc(date, unit)",
		summary: "The start of the year, quarter, month, week (a Monday), day, hour, minute or second.",
		example: `date_trunc("2026-05-17T14:30:00", "quarter")`, result: "2026-04-01",
		form: fn2(dateTrunc),
	}, {
		usage:   "date_add(date, amount, unit?)",
		summary: "Moves the date by whole units, days by default. A day that the new month lacks becomes its last.",
		example: `date_add("2026-01-31", 1, "month")`, result: "2026-02-28",
		form: fn3(dateAdd).or("day"),
	}, {
		usage:   "date_diff(start, end, unit?)",
		summary: "How many whole units pass from start to end, days by default. It is negative if end is earlier.",
		example: `date_diff("2026-01-01", "2026-01-20", "week")`, result: "2",
		form: fn3(dateDiff).or("day"),
	}, {
		usage:   "to_zone(date, zone)",
		summary: "The same moment on another zone's clock. A date without an offset is taken to be in the project's zone.",
		example: `to_zone("2026-07-01T23:00:00Z", "Europe/Vienna")`, result: "2026-07-02T01:00:00+02:00",
		form: fn2(func(w *work, d scalar.Date, zone *time.Location) scalar.Date {
			return w.dateOf(d.Time(w.zone).In(zone), scalar.ZonedOf)
		}),
	}, {
		usage:   "assume_zone(date, zone)",
		summary: "Says which zone's clock a date without an offset was read from. A date with an offset stays as it is.",
		example: `assume_zone("2026-01-05 09:00", "America/New_York")`, result: "2026-01-05T09:00:00-05:00",
		form: plain2(func(d scalar.Date, zone *time.Location) scalar.Date { return scalar.ZonedOf(d.Time(zone)) }),
	}, {
		usage:   "from_unix(seconds)",
		summary: "The time in UTC that many seconds after 1970 began. Divide milliseconds by 1000 first.",
		example: "from_unix(1767225600500 / 1000)", result: "2026-01-01T00:00:00.5Z",
		form: fn1(fromUnix),
	}, {
		usage:   "to_unix(date)",
		summary: "The whole seconds since 1970 began in UTC.",
		example: `to_unix("2026-01-01T00:00:00Z")`, result: "1767225600",
		form: fn1(func(w *work, d scalar.Date) scalar.Number {
			seconds, _ := d.Instant(w.zone)
			return scalar.NewNumber(seconds, 0)
		}),
	}}
}

func toDate(b *binder, args []value) value {
	switch {
	case len(args) == 2 && args[0].kind != kindDate:
		return fn2(parseDate).bind(b, args)
	case len(args) == 2:
		return b.errorf(args[0].at, "this is a date already; to print it, write format_date(date, format)")
	case args[0].kind == kindNumber: // such as 20260105
		return b.asDate(toText(b, args))
	}
	return b.asDate(args[0])
}

func parseDate(w *work, text string, f *strftime.Input) scalar.Date {
	d, err := f.Parse(text)
	if err != nil {
		w.failWith(err)
	}
	return d
}

func makeDate(w *work, year, month, day int) scalar.Date {
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if y, m, d := t.Date(); y != year || int(m) != month || d != day {
		w.failf("the calendar has no day %d in month %d of %d; check the order year, month, day", day, month, year)
		return scalar.Date{}
	}
	return w.dateOf(t, scalar.DayOf)
}

func datePart[Part ~int](part func(time.Time) Part) form {
	return plain(func(d scalar.Date) scalar.Number { return whole(int(part(clockOf(d)))) })
}

func fromUnix(w *work, n scalar.Number) scalar.Date {
	const beyondCalendar = 1 << 40
	seconds, ok := n.Floor().Int()
	if !ok || seconds > beyondCalendar || seconds < -beyondCalendar {
		return w.dateOf(time.Unix(beyondCalendar, 0), scalar.ZonedOf)
	}
	// Neither can fail: the results have no more digits than n.
	fraction, _ := n.Sub(n.Floor())
	fraction, _ = fraction.Round(9).Mul(whole(1e9))
	nanos, _ := fraction.Int()
	return w.dateOf(time.Unix(seconds, nanos).UTC(), scalar.ZonedOf)
}
