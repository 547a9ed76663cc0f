package web

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft/extracts"
)

const (
	// dateLabelGap suits half a wide screen. A narrower chart needs twice as much.
	dateLabelGap = 18
	lineColours  = 6
)

// chart shows values over dates, as lines or as bars.
type chart struct {
	Title         string
	Levels, Dates []tick
	Lines         []*line
	Failures      []point
	// Strips has one for each extract or day.
	Strips []strip

	least, most float64 // the values at the bottom and the top
}

// percent is a place in a chart, from its left or its top. So a chart fits any width, and its text keeps its size.
type percent float64

func (p percent) String() string { return strconv.FormatFloat(float64(p), 'g', 5, 64) }

// strip is the part of a chart that is nearer to one date than to any other. It takes the clicks, since points overlap.
type strip struct {
	X, Left, Width percent
	Link, Name     string
	Values         []string
	Bar            *rectangle
}

type tick struct {
	At    percent
	Label string
	// Crowded says that a narrow chart has no room for it.
	Crowded bool
}

type line struct {
	Name   string
	Colour int
	Points []point
}

type point struct{ X, Y percent }

type rectangle struct{ X, Y, Width, Height percent }

// newChart has a level at each multiple of step, as far as it takes to reach least and most.
func newChart(title string, least, most, step float64, label func(float64) string) *chart {
	bottom, top := math.Floor(least/step), math.Ceil(most/step)
	c := &chart{Title: title, least: bottom * step, most: top * step}
	for level := bottom; level <= top; level++ {
		c.Levels = append(c.Levels, tick{At: c.height(level * step), Label: label(level * step)})
	}
	return c
}

// countChart reaches most in up to five whole steps.
func countChart(title string, most int64) *chart {
	top := float64(max(most, 1))
	return newChart(title, 0, top, max(roundStep(top/5), 1), levelLabel)
}

// addExtracts takes at least one extract, newest first. The chart ends at the newest one's date, or else today.
func (s *site) addExtracts(c *chart, rows []extractRow, end time.Time) {
	if end.After(rows[0].Date) {
		c.label(100, "today")
	}
	xs, layout := placeDates(rows, end), dateLayout(end.Sub(rows[len(rows)-1].Date))
	for i, row := range rows {
		c.label(xs[i], row.Date.In(s.Zone).Format(layout))
		const reach = 3 // beyond the first and the last point
		left, right := xs[i]-reach, xs[i]+reach
		if i+1 < len(xs) {
			left = (xs[i+1] + xs[i]) / 2
		}
		if i > 0 {
			right = c.Strips[i-1].Left
		}
		c.Strips = append(c.Strips, strip{
			X: xs[i], Left: left, Width: right - left, Link: link("extracts", row.Name), Name: row.Name + ", " + s.date(row.Date),
		})
	}
}

// label adds a date to the left of the others, if there is room.
func (c *chart) label(x percent, text string) {
	next := tick{At: x, Label: text}
	if n := len(c.Dates); n > 0 {
		last := c.Dates[n-1]
		if last.At-x < dateLabelGap {
			return
		}
		next.Crowded = !last.Crowded && last.At-x < 2*dateLabelGap
	}
	c.Dates = append(c.Dates, next)
}

// placeDates places extracts by their dates, so that a gap shows. It then moves apart those that are too close to tell.
func placeDates(rows []extractRow, end time.Time) []percent {
	last := len(rows) - 1
	span, gap := end.Unix()-rows[last].Date.Unix(), min(2, 50/percent(len(rows)))
	xs := make([]percent, len(rows))
	for i, row := range rows {
		if xs[i] = 100 - 100*(percent(i)+0.5)/percent(len(rows)); span > 0 {
			xs[i] = 100 - 100*percent(end.Unix()-row.Date.Unix())/percent(span)
		}
		if i > 0 {
			xs[i] = min(xs[i], xs[i-1]-gap)
		}
	}
	for i := range xs {
		xs[i] = max(xs[i], percent(last-i)*gap)
	}
	return xs
}

func dateLayout(span time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case span > 0 && span < 10*time.Minute:
		return time.TimeOnly
	case span < 6*day:
		return "Jan 2 15:04"
	case span < 300*day:
		return "Jan 2"
	}
	return time.DateOnly
}

func (c *chart) height(value float64) percent {
	return percent(100 * (c.most - value) / (c.most - c.least))
}

// point places a value of the extract at position i, and adds its caption to that extract's strip.
func (c *chart) point(i int, value float64, caption string) point {
	c.Strips[i].Values = append(c.Strips[i].Values, caption)
	return point{c.Strips[i].X, c.height(value)}
}

// add extends the line of this name, or starts it.
func (c *chart) add(name string, p point) {
	at := slices.IndexFunc(c.Lines, func(l *line) bool { return l.Name == name })
	if at < 0 {
		at = len(c.Lines)
		c.Lines = append(c.Lines, &line{Name: name, Colour: at % lineColours})
	}
	c.Lines[at].Points = append(c.Lines[at].Points, p)
}

// The size of a trend's bars.
const trendPitch, trendHeight, trendStub = 4, 20, 1

// bar is one extract in the small chart beside a stream's name.
type bar struct {
	X, Y, Height int
	Status       extracts.Status
}

// trend takes extracts newest first, and puts the newest on the right. A failed one gets a full bar.
func trend(entries []extracts.Entry) []bar {
	most := int64(1)
	for _, e := range entries {
		most = max(most, e.Rows)
	}
	bars := make([]bar, len(entries))
	for i, e := range entries {
		height := max(trendStub, int(trendHeight*e.Rows/most))
		if e.Status == extracts.Failed {
			height = trendHeight
		}
		bars[i] = bar{(trendLength - 1 - i) * trendPitch, trendHeight - height, height, e.Status}
	}
	return bars
}
