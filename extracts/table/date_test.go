package table

import (
	"errors"
	"testing"
)

func TestDateSpellings(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-01-05": {
			"2026-01-05", " 2026-01-05 ", "20260105", "2026/01/05", "2026/1/5", "05.01.2026", "5.1.2026", "5 Jan 2026",
			"05-JAN-2026", "5 January 2026", "Jan 5, 2026", "jan. 5 2026", "January 05, 2026", "Mon, Jan 5, 2026",
		},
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
	} {
		if d, _, err := ParseDate(text, DayFirst); !errors.Is(err, ErrNotDate) {
			t.Errorf("ParseDate(%q) = %s, %v", text, d, err)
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
		{"01/05/2026", UnknownOrder, UnknownOrder, "", ErrDoubtful},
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
