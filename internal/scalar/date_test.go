package scalar

import (
	"errors"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestDateSpellings(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-01-05": {
			"2026-01-05", " 2026-01-05 ", "20260105", "2026/01/05", "2026/1/5", "05.01.2026", "5.1.2026", "5 Jan 2026",
			"05-JAN-2026", "5 January 2026", "Jan 5, 2026", "jan. 5 2026", "January 05, 2026", "Mon, Jan 5, 2026",
		},
		"2026-03-03": {
			"3. März 2026", "Di., 3. März 2026", "mar. 3 mars 2026", "mar, 3 mar 2026", "terça-feira, 3 de março de 2026",
			"3 марта 2026 г.", "вт, 3 мар. 2026\u202fг.", "2026. márc. 3., kedd", "3 Mar 2026 Sal", "3. 3. 2026", "2026年3月3日",
			"2026년 3월 3일", "Tuesday, March 3, 2026",
		},
		"2026-07-03":                {"3 lip 2026", "3. srp 2026."},
		"2026-06-03":                {"3. lip 2026."},
		"2026-07-15T22:00:00-07:00": {"Jul 15, 2026 10:00:00 PM PDT"},
		"2026-07-15T22:00:00+02:00": {"15.07.2026 22:00 CEST", "15. Juli 2026, 22:00 MESZ"},
		"2026-01-01":                {"01/01/2026", "1-1-2026"},
		"2026-01-25":                {"25/01/2026", "1/25/2026"},
		"2024-02-29":                {"2024-02-29"},
		"2026-01-05T21:30:00":       {"2026-01-05T21:30", "2026-01-05 21:30:00", "Jan 5, 2026, 9:30 PM", "20260105T2130"},
		"2026-01-05T00:30:00.25":    {"2026-01-05 00:30:00.250", "05.01.2026 12:30:00,25 am"},
		"2026-01-05T10:30:00Z":      {"2026-01-05T10:30:00Z", "2026-01-05 10:30:00 UTC", "20260105T103000+00"},
		"2026-01-05T10:30:00-05:30": {"2026-01-05T10:30:00-05:30", "2026-01-05 10:30 -0530", "2026-01-05 10:30 GMT-5:30"},
		"":                          {"", " --", "n/a", "----------"},
	} {
		for _, text := range texts {
			if d, _, err := ParseDate(text, UnknownOrder); d.String() != want || err != nil {
				t.Errorf("ParseDate(%q) = %s, %v; want %s", text, d, err, want)
			}
		}
	}
}

func TestWhatIsNoDate(t *testing.T) {
	for _, text := range []string{
		"2026-02-29", "2026-13-01", "2026-01-00", "0000-01-01", "13/13/2026", "01.25.2026", "1/5/26", "2026-01/05",
		"202601051", "123456789012345678", "CMP-0001", "Brand_US_1", "Marketing 5, 2026", "5 1 2026", "1234567.",
		"2026-01-05T24:00", "2026-01-05 10", "2026-01-05 1030", "2026-01-05T10:30+25", "2026-01-05 13:00 PM", "2026-01-05x",
		"Pro 13 2020", "3. lip 2026", "3 มี.ค. 2569",
	} {
		if d, _, err := ParseDate(text, DayFirst); !errors.Is(err, ErrNotDate) {
			t.Errorf("ParseDate(%q) = %s, %v", text, d, err)
		}
	}
}

func TestWhyADateIsNotRead(t *testing.T) {
	for want, texts := range map[error][]string{
		ErrShortYear: {"11/26/26", "05.01.26", "5-Jan-26", "Jan 5, 26", "1/5/26 10:30"},
		ErrNoYear:    {"Jan 5", "Mon, Jan 5", "5. März", "11/26", "05.01.", "Jan 5 10:30"},
		ErrZoneName:  {"2026-01-05 10:30 CST", "Jan 5, 2026 9:00 AM IST", "2026-01-05 10:30 PT"},
		ErrNotDate:   {"12.50", "1.2.3", "10-12", "32/34", "Gen 2", "Jan 2026", "1.2.2026 x", "10.10.10.10"},
	} {
		for _, text := range texts {
			if _, _, err := ParseDateOrExplain(text, UnknownOrder); !errors.Is(err, want) {
				t.Errorf("ParseDateOrExplain(%q): %v; want %v", text, err, want)
			}
		}
	}
}

func TestOrderOfDayAndMonth(t *testing.T) {
	for _, c := range []struct {
		text         string
		order, shown DateOrder
		want         string
		err          error
	}{
		{"01/05/2026", UnknownOrder, UnknownOrder, "", ErrAmbiguous},
		{"01/05/2026", DayFirst, UnknownOrder, "2026-05-01", nil},
		{"01/05/2026", MonthFirst, UnknownOrder, "2026-01-05", nil},
		{"01.05.2026", MonthFirst, UnknownOrder, "2026-05-01", nil},
		{"25/01/2026", UnknownOrder, DayFirst, "2026-01-25", nil},
		{"25/01/2026", MonthFirst, DayFirst, "", ErrMixedOrder},
		{"01/25/2026", DayFirst, MonthFirst, "", ErrMixedOrder},
	} {
		if d, shown, err := ParseDate(c.text, c.order); d.String() != c.want || shown != c.shown || !errors.Is(err, c.err) {
			t.Errorf("ParseDate(%q, %d) = %s, %d, %v", c.text, c.order, d, shown, err)
		}
	}
}

var anyTime = rapid.Custom(func(t *rapid.T) time.Time {
	const year1, year9999 = -62135510400, 253402214400
	seconds := rapid.OneOf(rapid.Int64Range(year1, year9999), rapid.Int64Range(-3, 3)).Draw(t, "seconds")
	nanos := rapid.SampledFrom([]int64{0, 0, 1, 5e8}).Draw(t, "nanos")
	offset := rapid.SampledFrom([]int{0, 0, 3600, -19800}).Draw(t, "offset")
	return time.Unix(seconds, nanos).In(time.FixedZone("", offset))
})

func TestDatesAgreeWithPackageTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := anyTime.Draw(t, "time")
		for layout, want := range map[string]Date{
			time.DateOnly: DayOf(at), "20060102": DayOf(at), "2.1.2006": DayOf(at), "02/01/2006": DayOf(at),
			"January 2, 2006": DayOf(at), "2 Jan 2006 3:04:05.999999999 PM": LocalOf(at), time.RFC3339Nano: ZonedOf(at),
		} {
			text := at.Format(layout)
			wantTime, _ := time.Parse(layout, text)
			if d, _, err := ParseDate(text, DayFirst); err != nil || d != want || !d.Time(time.UTC).Equal(wantTime) {
				t.Fatalf("ParseDate(%q) = %s, %v; want %s", text, d, err, want)
			}
		}
		if got, want := DayOf(at).String(), at.Format(time.DateOnly); got != want {
			t.Fatalf("String = %s, want %s", got, want)
		}
	})
}

func TestTimesWhereClocksChange(t *testing.T) {
	for _, c := range [][3]string{
		{"Europe/Vienna", "2026-07-01", "2026-06-30T22:00:00Z"},
		{"Europe/Vienna", "2026-03-29T02:30", "2026-03-29T01:30:00Z"}, // skipped
		{"Europe/Vienna", "2026-03-29T03:00", "2026-03-29T01:00:00Z"},
		{"Europe/Vienna", "2026-10-25T02:30", "2026-10-25T00:30:00Z"}, // shown twice
		{"Europe/Vienna", "2026-10-25T03:00", "2026-10-25T02:00:00Z"},
		{"America/Havana", "2026-03-08", "2026-03-08T05:00:00Z"}, // has no midnight
	} {
		zone, err := time.LoadLocation(c[0])
		if err != nil {
			t.Fatal(err)
		}
		d, _, _ := ParseDate(c[1], UnknownOrder)
		if got := d.Time(zone).UTC().Format(time.RFC3339); got != c[2] {
			t.Errorf("%s in %s is %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func FuzzParseDate(f *testing.F) {
	for _, seed := range []string{"2026-01-05", "20260105T103000Z", "Mon, Jan 5, 2026 9:30 PM", "5/1/2026 10:30:00,5 GMT+1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, _, err := ParseDate(text, MonthFirst)
		if err != nil {
			return
		}
		if again, _, err := ParseDate(d.String(), UnknownOrder); err != nil || again != d {
			t.Errorf("%q prints as %s, which reads as %s, %v", text, d, again, err)
		}
	})
}
