// Package schedule reads a stream's schedule as cron does, and finds its slots in a time zone.
package schedule

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Parse reads five cron fields, or a descriptor such as @daily or @every 15m.
func Parse(text string, zone *time.Location) (Timetable, error) {
	schedule, err := parse(strings.Fields(text))
	return Timetable{schedule, zone}, err
}

// parse corrects the cron library where it differs from cron, or would quietly run at other times than were written.
func parse(fields []string) (cron.Schedule, error) {
	text := strings.Join(fields, " ")
	if strings.Contains(text, "TZ=") {
		return nil, errors.New("it follows the project's timezone")
	}
	if interval, ok := strings.CutPrefix(text, "@every "); ok {
		if pause, err := time.ParseDuration(interval); err != nil || pause <= 0 || pause%time.Second != 0 {
			return nil, errors.New("@every needs a whole number of seconds above 0, such as 90s or 15m")
		}
	}
	if len(fields) != 5 || strings.HasPrefix(text, "@") {
		return cron.ParseStandard(text)
	}
	weekdays := strings.Split(fields[4], ",")
	for i := range weekdays {
		weekdays[i] = withSundayAsZero(weekdays[i])
	}
	schedule, err := cron.ParseStandard(strings.Join(fields[:4], " ") + " " + strings.Join(weekdays, ","))
	if err != nil {
		return nil, err
	}
	spec := schedule.(*cron.SpecSchedule)
	if slices.Contains([]uint64{spec.Minute, spec.Hour, spec.Dom, spec.Month, spec.Dow}, 0) {
		return nil, errors.New("a field is empty")
	}
	// A date must match both day and weekday if one of them starts with *, and otherwise either. The library marks a
	// star with this bit, but not one with a step.
	const star = 1 << 63
	if strings.HasPrefix(fields[2], "*") || strings.HasPrefix(fields[4], "*") {
		spec.Dom |= star
	}
	return spec, nil
}

// withSundayAsZero rewrites a weekday or a range that ends at 7, which the library does not know.
func withSundayAsZero(item string) string {
	days, stepText, _ := strings.Cut(item, "/")
	if days == "7" || days == "7-7" {
		return "0"
	}
	start, endsOnSunday := strings.CutSuffix(days, "-7")
	rest := start + "-6/" + cmp.Or(stepText, "1")
	parsed, err := cron.ParseStandard("* * * * " + rest)
	if !endsOnSunday || err != nil {
		return item
	}
	step, _ := strconv.Atoi(cmp.Or(stepText, "1"))
	if first := bits.TrailingZeros64(parsed.(*cron.SpecSchedule).Dow); (7-first)%step == 0 {
		return rest + ",0"
	}
	return rest
}
