package web

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/extracts"
)

// The plot's place in the view box of templates/pictures.html.
const (
	halfWidth, fullWidth    = 576, 1200
	leftMargin, rightMargin = 64, 44
	plotTop, plotBottom     = 12, 168
	dateLabelWidth          = 92
	lineColours             = 6
)

// chart is a line chart over the dates of some extracts.
type chart struct {
	Title         string
	Width         float64
	Levels, Dates []tick
	Lines         []*line
	Failures      []point

	xs  []float64 // one for each extract
	top float64
}

type tick struct {
	At    float64
	Label string
}

type line struct {
	Name   string
	Colour int
	Points []point
}

type point struct {
	X, Y          float64
	Link, Caption string
}

// axis goes from 0 up in equal steps.
type axis struct {
	step  float64
	steps int
	label func(float64) string
}

func percentAxis() axis { return axis{25, 4, func(v float64) string { return rate(v).String() }} }

// countAxis reaches most in up to five steps of 1, 2 or 5 times a power of ten.
func countAxis(most int64) axis {
	for power := int64(1); ; power *= 10 {
		for _, step := range []int64{power, 2 * power, 5 * power} {
			if steps := (max(most, 1)-1)/step + 1; steps <= 5 {
				return axis{float64(step), int(steps), shortCount}
			}
		}
	}
}

func shortCount(v float64) string {
	if v < 1e6 {
		return humanize.Commaf(v)
	}
	return strings.Replace(humanize.SIWithDigits(v, 1, ""), " ", "", 1)
}

// newChart takes at least one extract, newest first.
func newChart(title string, rows []extractRow, zone *time.Location, y axis) *chart {
	c := &chart{Title: title, Width: fullWidth, top: y.step * float64(y.steps)}
	if anyJoin(rows) {
		c.Width = halfWidth // rows and rates stand side by side
	}
	c.xs = placeDates(rows, leftMargin, c.Right())
	for i := range y.steps + 1 {
		value := y.step * float64(i)
		c.Levels = append(c.Levels, tick{c.height(value), y.label(value)})
	}
	layout := dateLayout(rows[0].Date.Sub(rows[len(rows)-1].Date))
	for i, row := range rows {
		if n := len(c.Dates); n == 0 || c.Dates[n-1].At-c.xs[i] >= dateLabelWidth {
			c.Dates = append(c.Dates, tick{c.xs[i], row.Date.In(zone).Format(layout)})
		}
	}
	return c
}

// Right is where the plot ends.
func (c *chart) Right() float64 { return c.Width - rightMargin }

// placeDates places extracts by their dates, so that a gap shows. If all have one date, it spaces them evenly.
func placeDates(rows []extractRow, left, right float64) []float64 {
	newest := rows[0].Date.Unix()
	span := newest - rows[len(rows)-1].Date.Unix()
	xs := make([]float64, len(rows))
	for i, row := range rows {
		back := (float64(i) + 0.5) / float64(len(rows))
		if span > 0 {
			back = float64(newest-row.Date.Unix()) / float64(span)
		}
		xs[i] = tenths(right - back*(right-left))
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

func (c *chart) height(value float64) float64 {
	return tenths(plotBottom - value/c.top*(plotBottom-plotTop))
}

// point is a value of the extract at position i.
func (c *chart) point(i int, value float64, row extractRow, caption string) point {
	return point{c.xs[i], c.height(value), link("extracts", row.Name), caption}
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
