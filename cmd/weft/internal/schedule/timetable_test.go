package schedule

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parseTime(text string) time.Time { return must(time.Parse(time.RFC3339, text)) }

func newTimetable(schedule, zone string) Timetable {
	return must(Parse(schedule, must(time.LoadLocation(zone))))
}

func TestSlots(t *testing.T) {
	for name, c := range map[string]struct{ schedule, zone, after, want string }{
		"a time in the spring gap runs at the jump": {"30 2 * * *", "Europe/Vienna", "2026-03-28T12:00:00Z",
			"2026-03-29T03:00:00+02:00 2026-03-30T02:30:00+02:00"},
		"a time that comes twice runs once": {"30 2 * * *", "Europe/Vienna", "2026-10-24T12:00:00Z",
			"2026-10-25T02:30:00+02:00 2026-10-26T02:30:00+01:00"},
		"an hourly schedule keeps its pace in autumn": {"30 * * * *", "Europe/Vienna", "2026-10-25T00:00:00Z",
			"2026-10-25T02:30:00+02:00 2026-10-25T02:30:00+01:00 2026-10-25T03:30:00+01:00"},
		"and in spring": {"30 * * * *", "Europe/Vienna", "2026-03-29T00:00:00Z",
			"2026-03-29T01:30:00+01:00 2026-03-29T03:30:00+02:00"},
		"a day without a midnight": {"@daily", "America/Santiago", "2026-09-05T12:00:00Z",
			"2026-09-06T01:00:00-03:00 2026-09-07T00:00:00-03:00"},
		"the last day of a leap year": {"0 6 * * *", "America/New_York", "2040-12-30T12:00:00Z",
			"2040-12-31T06:00:00-05:00 2041-01-01T06:00:00-05:00"},
		"a leap day":                     {"0 0 29 2 *", "Europe/Vienna", "2024-03-01T00:00:00Z", "2028-02-29T00:00:00+01:00"},
		"a day that does not come":       {"0 0 30 2 *", "Europe/Vienna", "2026-01-01T00:00:00Z", "0001-01-01T00:00:00Z"},
		"an interval has fixed instants": {"@every 15m", "UTC", "2026-01-05T06:07:08Z", "2026-01-05T06:15:00Z 2026-01-05T06:30:00Z"},
	} {
		t.Run(name, func(t *testing.T) {
			tt, at := newTimetable(c.schedule, c.zone), parseTime(c.after)
			for want := range strings.FieldsSeq(c.want) {
				if at = tt.Next(at); at.Format(time.RFC3339) != want {
					t.Fatalf("got %s, want %s", at.Format(time.RFC3339), want)
				}
			}
		})
	}
}

// watchClock finds slots as a person would who looks at the clock each minute, and ticks off each time shown or passed.
func watchClock(from, to time.Time, everyHour bool, wanted func(wall time.Time) bool) []time.Time {
	wallOf := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
	}
	var slots []time.Time
	ticked := wallOf(from)
	for now := from.Add(time.Minute); !now.After(to); now = now.Add(time.Minute) {
		due := everyHour && wanted(wallOf(now))
		for !everyHour && ticked.Before(wallOf(now)) {
			ticked = ticked.Add(time.Minute)
			due = due || wanted(ticked)
		}
		if due {
			slots = append(slots, now)
		}
	}
	return slots
}

func TestClockChangesNeitherSkipNorDoubleASlot(t *testing.T) {
	zones := []string{
		"Europe/Vienna", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Antarctica/Troll",
		"Pacific/Apia", "Africa/Casablanca", "Asia/Kathmandu", "UTC",
	}
	field := func(t *rapid.T, values *rapid.Generator[int]) (text string, has func(int) bool) {
		chosen := rapid.SliceOfNDistinct(values, 0, 3, rapid.ID).Draw(t, "field")
		if len(chosen) == 0 {
			return "*", func(int) bool { return true }
		}
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(chosen), "[]"), " ", ","), func(n int) bool { return slices.Contains(chosen, n) }
	}
	rapid.Check(t, func(t *rapid.T) {
		minutes, hasMinute := field(t, rapid.IntRange(0, 59))
		hours, hasHour := field(t, rapid.SampledFrom([]int{0, 1, 2, 3, 4, 12, 23}))
		weekdays, hasWeekday := field(t, rapid.IntRange(0, 6))
		tt := newTimetable(minutes+" "+hours+" * * "+weekdays, rapid.SampledFrom(zones).Draw(t, "zone"))
		year := rapid.SampledFrom([]int{2011, 2026, 2027, 2040}).Draw(t, "year")
		middle := time.Date(year, time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 15, 12, 0, 0, 0, tt.zone)
		if _, change := middle.ZoneBounds(); !change.IsZero() {
			middle = change.Truncate(time.Minute)
		}
		from, to := middle.Add(-2*day), middle.Add(2*day)
		want := watchClock(from, to, hours == "*", func(wall time.Time) bool {
			return hasMinute(wall.Minute()) && hasHour(wall.Hour()) && hasWeekday(int(wall.Weekday()))
		})
		var got []time.Time
		for at := tt.Next(from); !at.After(to); at = tt.Next(at) {
			got = append(got, at)
		}
		if !slices.EqualFunc(got, want, time.Time.Equal) {
			t.Fatalf("got %v\nwant %v", got, want)
		}

		// A worker may start at any moment, also in the hour that comes twice.
		start := middle.Add(time.Duration(rapid.IntRange(-7200, 7200).Draw(t, "start")) * time.Second)
		past := len(slices.DeleteFunc(slices.Clone(want), start.Before))
		if past < len(want) && !tt.Next(start).Equal(want[past]) {
			t.Fatalf("after %v comes %v, want %v", start, tt.Next(start), want[past])
		}
		if n := min(past, 5); !slices.EqualFunc(tt.Last(n, start), want[past-n:past], time.Time.Equal) {
			t.Fatalf("before %v come %v, want %v", start, tt.Last(n, start), want[past-n:past])
		}
	})
}
