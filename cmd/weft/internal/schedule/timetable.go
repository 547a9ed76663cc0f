package schedule

import (
	"time"

	"github.com/robfig/cron/v3"
)

const (
	day = 24 * time.Hour
	// longestPause is more than the time between any two slots: 29 February can be eight years apart.
	longestPause = 9 * 365 * day
	allHours     = 1<<24 - 1
)

// Timetable turns a schedule into slots, which are instants in whole seconds.
//
// A schedule that names hours follows the clock on the wall. A time that the clock shows twice counts the first time.
// One that it jumps over counts at the jump, and not an hour late, so that it stays ahead of streams that run after
// it. A schedule for every hour just keeps its pace.
type Timetable struct {
	schedule cron.Schedule
	zone     *time.Location
}

// Next returns the first slot after t, or the zero time if there is none.
func (tt Timetable) Next(t time.Time) time.Time {
	if every, ok := tt.schedule.(cron.ConstantDelaySchedule); ok {
		// Counting from a fixed origin, and not from the start of the process, makes all workers agree.
		return t.Truncate(every.Delay).Add(every.Delay).In(tt.zone)
	}
	// The cron library is right only where the offset stays the same, so it gets one such period at a time.
	for from := t.Truncate(time.Second).Add(time.Second); ; {
		s := offsetPeriodAt(from.In(tt.zone))
		if tt.namesHours() {
			unchanged := tt.first(from, s.previousOffset)
			if from.Equal(s.start) && !unchanged.IsZero() && unchanged.Before(from.Add(s.jump())) {
				return s.start
			}
			if repeatsUntil := s.start.Add(-s.jump()); from.Before(repeatsUntil) {
				from = repeatsUntil
			}
		}
		if slot := tt.first(from, s.offset); slot.IsZero() || s.end.IsZero() || slot.Before(s.end) {
			return slot
		}
		from = s.end
	}
}

func (tt Timetable) namesHours() bool {
	spec, ok := tt.schedule.(*cron.SpecSchedule)
	return ok && spec.Hour&allHours != allHours
}

// first returns the first slot at or after from, on a clock that never changes.
func (tt Timetable) first(from time.Time, offset int) time.Time {
	slot := tt.schedule.Next(from.Add(-time.Second).In(time.FixedZone("", offset)))
	if slot.IsZero() {
		return slot
	}
	return slot.In(tt.zone)
}

// offsetPeriod is a time in which a zone's offset stays the same. A zero start or end is open.
type offsetPeriod struct {
	start, end             time.Time
	offset, previousOffset int
}

func offsetPeriodAt(t time.Time) offsetPeriod {
	var s offsetPeriod
	s.start, s.end = t.ZoneBounds()
	if !s.end.IsZero() && !s.end.After(t) {
		s.end = s.end.Add(day) // where it works from a zone's rule, ZoneBounds takes a leap year for 365 days
	}
	_, s.offset = t.Zone()
	s.previousOffset = s.offset
	if !s.start.IsZero() {
		_, s.previousOffset = s.start.Add(-time.Second).Zone()
	}
	return s
}

// jump is how far the clock was put forward at the start. It is negative if the clock was put back.
func (s offsetPeriod) jump() time.Duration {
	return time.Duration(s.offset-s.previousOffset) * time.Second
}

// Last returns the last n slots up to and including until, oldest first. It looks no further back than it must.
func (tt Timetable) Last(n int, until time.Time) []time.Time {
	var slots []time.Time
	for span := time.Second; len(slots) < n && span < 2*longestPause; span *= 2 {
		slots = slots[:0]
		for slot := tt.Next(until.Add(-span)); !slot.IsZero() && !slot.After(until); slot = tt.Next(slot) {
			slots = append(slots, slot)
		}
	}
	return slots[max(len(slots)-n, 0):]
}

// Latest returns the last slot up to and including t, or the zero time.
func (tt Timetable) Latest(t time.Time) time.Time {
	if slots := tt.Last(1, t); len(slots) > 0 {
		return slots[0]
	}
	return time.Time{}
}
