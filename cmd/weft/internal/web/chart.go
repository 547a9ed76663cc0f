package web

import (
	"math"
	"slices"
	"time"

	"github.com/weft/weft/extracts"
)

// Across a chart, places are in percent, so that it fits any width and its text keeps its size. Down, they are in pixels,
// as in templates/pictures.html.
const (
	plotTop, plotBottom = 12, 168
	// dateLabelGap suits half a wide screen. A narrower chart needs twice as much.
	dateLabelGap = 18
	lineColours  = 6
)

// chart is a line chart over the dates of some extracts.
type chart struct {
	Title    string
	Levels   []tick
	Dates    []dateTick
	Lines    []*line
	Failures []point
	// Strips has one for each extract.
	Strips []strip

	top float64
}

// strip is the part of a chart that is nearer to one extract than to any other. It takes the clicks, since points overlap.
type strip struct {
	X, Left, Width float64
	Link, Name     string
	Values         []string
}

type tick struct {
	At    float64
	Label string
}

type dateTick struct {
	tick
	// Crowded says that a narrow chart has no room for it.
	Crowded bool
}

type line struct {
	Name   string
	Colour int
	Points []point
}

type point struct{ X, Y float64 }

// axis goes from 0 up in equal steps.
type axis struct {
	step  float64
	steps int
	label func(float64) string
}

func percentAxis() axis { return axis{25, 4, func(v float64) string { return rate(v).String() }} }

// countAxis reaches most in up to five steps of 1, 2 or 5 times a power of ten.
func countAxis(most int64) axis {
	step := max(roundStep(float64(max(most, 1))/5), 1)
	return axis{step, int(math.Ceil(float64(max(most, 1)) / step)), levelLabel}
}

// newChart takes at least one extract, newest first. It ends at the newest one's date, or else today.
func (s *site) newChart(title string, rows []extractRow, end time.Time, y axis) *chart {
	c := &chart{Title: title, top: y.step * float64(y.steps)}
	for i := range y.steps + 1 {
		value := y.step * float64(i)
		c.Levels = append(c.Levels, tick{c.height(value), y.label(value)})
	}
	if end.After(rows[0].Date) {
		c.label(100, "today")
	}
	xs, layout := placeDates(rows, end), dateLayout(end.Sub(rows[len(rows)-1].Date))
	for i, row := range rows {
		c.label(xs[i], row.Date.In(s.Zone).Format(layout))
		const reach = 3 // beyond the first and the last point
		left, right := xs[i]-reach, xs[i]+reach
		if i+1 < len(xs) {
			left = hundredths((xs[i+1] + xs[i]) / 2)
		}
		if i > 0 {
			right = c.Strips[i-1].Left
		}
		c.Strips = append(c.Strips, strip{
			X: xs[i], Left: left, Width: hundredths(right - left), Link: link("extracts", row.Name), Name: row.Name + ", " + s.date(row.Date),
		})
	}
	return c
}

// label adds a date to the left of the others, if there is room.
func (c *chart) label(x float64, text string) {
	next := dateTick{tick: tick{x, text}}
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
func placeDates(rows []extractRow, end time.Time) []float64 {
	last := len(rows) - 1
	span, gap := end.Unix()-rows[last].Date.Unix(), min(2, 50/float64(len(rows)))
	xs := make([]float64, len(rows))
	for i, row := range rows {
		if xs[i] = 100 - 100*(float64(i)+0.5)/float64(len(rows)); span > 0 {
			xs[i] = 100 - 100*float64(end.Unix()-row.Date.Unix())/float64(span)
		}
		if i > 0 {
			xs[i] = min(xs[i], xs[i-1]-gap)
		}
	}
	for i := range xs {
		xs[i] = hundredths(max(xs[i], float64(last-i)*gap))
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

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

func hundredths(v float64) float64 { return math.Round(v*100) / 100 }

func (c *chart) height(value float64) float64 {
	return tenths(plotBottom - value/c.top*(plotBottom-plotTop))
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
