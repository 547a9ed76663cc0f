package web

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/cmd/weft/internal/totals"
	"github.com/weft/weft/internal/scalar"
)

type dayValue struct {
	day, link string
	total     totals.Total
}

// dayChart has a bar for each day. It takes days newest first, and places them by their dates, so that a missing
// one shows. It is nil for none.
func dayChart(title string, values []dayValue) *chart {
	if len(values) == 0 {
		return nil
	}
	days, heights := make([]int64, len(values)), make([]float64, len(values))
	var least, most float64
	for i, v := range values {
		date, _ := scalar.ParsePlainDay(v.day)
		days[i] = date.Days()
		heights[i], _ = strconv.ParseFloat(v.total.Sum.String(), 64) // 0 if there is no sum
		least, most = min(least, heights[i]), max(most, heights[i])
	}
	if most == least {
		most = 1
	}
	c := newChart(title+" by day", least, most, roundStep((most-least)/5), levelLabel)
	first, span := days[len(days)-1], days[0]-days[len(days)-1]+1
	slot := 100 / percent(span)
	layout := "Jan 2"
	if span > 300 {
		layout = time.DateOnly
	}
	// Labels count back from the last day, which so always has one.
	const mostDates = 8
	for i, at := 0, span-1; at >= 0; i, at = i+1, at-(span+mostDates-1)/mostDates {
		label := scalar.DayAt(first + at).Time(time.UTC).Format(layout)
		c.Dates = append(c.Dates, tick{(percent(at) + 0.5) * slot, label, span > 4 && i%3 != 0})
	}
	for i, v := range values {
		left, width := percent(days[i]-first)*slot, min(0.8*slot, 8)
		upper, lower := c.height(max(heights[i], 0)), c.height(min(heights[i], 0))
		c.Strips = append(c.Strips, strip{
			Left: left, Width: slot, Link: v.link, Name: v.day, Values: []string{showTotal(v.total)},
			Bar: &rectangle{left + (slot-width)/2, upper, width, lower - upper},
		})
	}
	return c
}

// roundStep returns the first of 1, 2 and 5 times a power of ten that is at least least.
func roundStep(least float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= least {
			return factor * power
		}
	}
	return 10 * power
}

func levelLabel(value float64) string {
	if math.Abs(value) >= 1e6 {
		scaled, prefix := humanize.ComputeSI(value)
		return strconv.FormatFloat(scaled, 'g', 4, 64) + strings.Replace(prefix, "G", "B", 1)
	}
	return grouped(strconv.FormatFloat(value, 'g', 7, 64))
}
