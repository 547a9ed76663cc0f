package web

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/cmd/weft/internal/totals"
	"github.com/weft/weft/internal/scalar"
)

// dayChart has a bar for each day. Its places are percentages, so that it fills any width while its text keeps its size.
type dayChart struct {
	Title         string
	Levels, Dates []dayTick
	Bars          []dayBar
	// Slot is the width of a day, and Width that of its bar.
	Slot, Width percentage
}

type dayTick struct {
	At    percentage
	Label string
	// Minor ticks are left out on a narrow screen.
	Minor bool
}

type dayBar struct {
	Slot, X, Y, Height percentage
	Link, Caption      string
}

// percentage is a share of the chart, from 0 to 1.
type percentage float64

func (p percentage) String() string { return fmt.Sprintf("%.3f%%", 100*float64(p)) }

type dayValue struct {
	day, link string
	total     totals.Total
}

// newDayChart takes days newest first, and places them by their dates, so that a missing one shows. It is nil for none.
func newDayChart(title string, values []dayValue) *dayChart {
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
	step := roundStep((most - least) / 5)
	bottom, top := math.Floor(least/step), math.Ceil(most/step)
	y := func(value float64) percentage { return percentage((top - value/step) / (top - bottom)) }

	first, span := days[len(days)-1], days[0]-days[len(days)-1]+1
	c := &dayChart{Title: title, Slot: 1 / percentage(span)}
	c.Width = min(0.8*c.Slot, 0.08)
	for level := bottom; level <= top; level++ {
		c.Levels = append(c.Levels, dayTick{At: y(level * step), Label: levelLabel(level * step)})
	}
	layout := "Jan 2"
	if span > 300 {
		layout = time.DateOnly
	}
	// Labels count back from the last day, which so always has one.
	const mostDates = 8
	for i, at := 0, span-1; at >= 0; i, at = i+1, at-(span+mostDates-1)/mostDates {
		label := scalar.DayAt(first + at).Time(time.UTC).Format(layout)
		c.Dates = append(c.Dates, dayTick{(percentage(at) + 0.5) * c.Slot, label, span > 4 && i%3 != 0})
	}
	for i, v := range values {
		slot, upper, lower := percentage(days[i]-first)*c.Slot, y(max(heights[i], 0)), y(min(heights[i], 0))
		c.Bars = append(c.Bars, dayBar{slot, slot + (c.Slot-c.Width)/2, upper, lower - upper, v.link, v.day + ": " + showTotal(v.total)})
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
