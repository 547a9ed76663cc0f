package schedule

import (
	"fmt"
	"testing"
	"time"
)

func TestDaysAreReadAsInCron(t *testing.T) {
	// 1 June 2026 is a Monday.
	for text, want := range map[string]string{
		"0 6 * * 7":       "[7 14]",
		"0 6 * * 5-7":     "[5 6 7 12 13 14]",
		"0 6 * * sat-7,2": "[2 6 7 9 13 14]",
		"0 6 * * 1-7/3":   "[1 4 7 8 11 14]",
		"0 6 * * 2-7/3":   "[2 5 9 12]",
		"0 6 */2 * 1":     "[1]",
		"0 6 1-5 * */2":   "[2 4]",
		"0 6 */5 * *":     "[1 6 11]",
		"0 6 3 * 1":       "[1 3 8]",
	} {
		var days []int
		tt := newTimetable(text, "UTC")
		for at := tt.Next(parseTime("2026-06-01T00:00:00Z")); at.Before(parseTime("2026-06-15T00:00:00Z")); at = tt.Next(at) {
			days = append(days, at.Day())
		}
		if fmt.Sprint(days) != want {
			t.Errorf("%s runs on %v, want %s", text, days, want)
		}
	}
}

func TestWrongSchedulesAreRefused(t *testing.T) {
	for _, text := range []string{
		"@every -5m", "@every 0s", "@every 500ms", "@every 1.5s", "@every", "0 6 * * 8", "0 6 * * 8-7", "0 6 * * 1-7/0",
		", 6 * * *", "0 6 * *", "TZ=UTC 0 6 * * *", "@daily * * * *", " ",
	} {
		if _, err := Parse(text, time.UTC); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
