package web

import (
	"fmt"
	"math"
	"net/http"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/web/layout"
)

// Sizes in pixels. Names are set in a fixed-width font, so that a box can be fitted without measuring.
const (
	boxHeight, rowPitch   = 32, 44
	columnGap, margin     = 72, 4
	runeWidth, boxPadding = 7.3, 40
)

func linksOf(g *project.Graph) []layout.Edge {
	var links []layout.Edge
	for _, to := range g.Order {
		for _, from := range g.Reads[to] {
			if from != to {
				links = append(links, layout.Edge{From: from, To: to})
			}
		}
	}
	return links
}

// drawing is streams that are connected, as boxes and curves.
type drawing struct {
	Width, Height float64
	Boxes         []*box
	Curves        []curve
}

type box struct {
	*summary
	X, Y, Width float64
	Current     bool
	// Curves are drawn again, on top, while the pointer is on the box.
	Curves []curve
}

type curve struct {
	Path string
	// Start says that the reader is computed from the other stream, and does not just look things up in it.
	Start bool
}

type graphView struct {
	Drawings []*drawing
	Alone    []*summary
}

func (s *site) wholeGraph(r *http.Request) (*graphView, error) {
	graph, err := s.Graph()
	if err != nil {
		return nil, err
	}
	all, err := s.summaries(r.Context(), s.Names())
	links := linksOf(graph)
	alone := slices.DeleteFunc(slices.Clone(all), func(m *summary) bool {
		return slices.ContainsFunc(links, func(l layout.Edge) bool { return l.From == m.Name || l.To == m.Name })
	})
	return &graphView{s.draw(links, graph.Order, all, ""), alone}, err
}

// draw lays links out from left to right. Order has the project's own streams, each after those that it reads, and
// known has the summaries of those that are linked.
func (s *site) draw(links []layout.Edge, order []string, known []*summary, current string) []*drawing {
	var drawings []*drawing
	for _, group := range layout.Arrange(links, order) {
		d, boxes := new(drawing), map[string]*box{}
		for _, node := range group.Nodes {
			b := &box{Current: node.Name == current}
			if i := slices.IndexFunc(known, func(m *summary) bool { return m.Name == node.Name }); i >= 0 {
				b.summary = known[i]
			} else {
				b.summary = s.summary(node.Name, nil)
			}
			d.Boxes, boxes[node.Name] = append(d.Boxes, b), b
		}
		columns := d.place(group)
		for _, route := range group.Routes {
			from, to := boxes[route.From], boxes[route.To]
			c := curve{columns.path(route.Places), to.Settings.From == route.From}
			d.Curves, from.Curves, to.Curves = append(d.Curves, c), append(from.Curves, c), append(to.Curves, c)
		}
		drawings = append(drawings, d)
	}
	return drawings
}

// grid is the columns of a drawing, each as wide as its longest name.
type grid []struct{ left, right float64 }

func (d *drawing) place(group layout.Group) grid {
	widths := make([]float64, group.Columns)
	for _, node := range group.Nodes {
		widths[node.Column] = max(widths[node.Column], float64(len([]rune(node.Name)))*runeWidth+boxPadding)
	}
	columns, left := make(grid, group.Columns), float64(margin)
	for i, width := range widths {
		columns[i].left, columns[i].right = tenths(left), tenths(left+width)
		left += width + columnGap
	}
	for i, node := range group.Nodes {
		b := d.Boxes[i]
		b.X, b.Y, b.Width = columns[node.Column].left, middle(node.Row)-boxHeight/2, tenths(widths[node.Column])
	}
	d.Width, d.Height = tenths(left-columnGap+margin), middle(group.LastRow)+boxHeight/2+margin
	return columns
}

func tenths(v float64) float64 { return math.Round(v*10) / 10 }

func middle(row float64) float64 { return tenths(margin + boxHeight/2 + row*rowPitch) }

// path curves between columns, and runs straight through those that it only passes.
func (g grid) path(places []layout.Place) string {
	var path string
	for i, to := range places[1:] {
		from := places[i]
		x0, x1 := g[from.Column].right, g[to.Column].left
		if to.Column < from.Column {
			x0, x1 = g[from.Column].left, g[to.Column].right
		}
		y0, y1, halfway := middle(from.Row), middle(to.Row), tenths((x0+x1)/2)
		path += fmt.Sprintf("L%g %gC%g %g %g %g %g %g", x0, y0, halfway, y0, halfway, y1, x1, y1)
	}
	return "M" + path[1:]
}
