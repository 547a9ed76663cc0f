package layout

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

const tolerance = 1e-6

func TestAnyGraphIsDrawnWholeAndWithoutOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		order := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
		name := rapid.SampledFrom(append([]string{"unlisted"}, order...))
		edge := rapid.Custom(func(t *rapid.T) Edge { return Edge{name.Draw(t, "from"), name.Draw(t, "to")} })
		edges := rapid.SliceOfDistinct(edge.Filter(func(e Edge) bool { return e.From != e.To }), rapid.ID).Draw(t, "edges")

		places, routes := map[string]Place{}, 0
		for _, g := range Arrange(edges, order) {
			for _, node := range g.Nodes {
				if _, twice := places[node.Name]; twice || node.Row < 0 || node.Row > g.LastRow || node.Column >= g.Columns {
					t.Fatalf("%v is misplaced in %v", node, g)
				}
				places[node.Name] = node.Place
				if near(g.Nodes, node.Place, 1) != 1 {
					t.Fatalf("%v overlaps another in %v", node, g)
				}
			}
			for _, route := range g.Routes {
				routes++
				checkRoute(t, g, route, places, slices.Index(order, route.From) < slices.Index(order, route.To))
			}
		}
		if routes != len(edges) {
			t.Fatalf("%d of %d edges have a route", routes, len(edges))
		}
	})
}

func checkRoute(t *rapid.T, g Group, route Route, places map[string]Place, forwards bool) {
	from, to, last := places[route.From], places[route.To], len(route.Places)-1
	if !forwards {
		last = -last
	}
	if route.Places[0] != from || route.Places[len(route.Places)-1] != to || to.Column-from.Column != last {
		t.Fatalf("%v does not lead from %v to %v", route, from, to)
	}
	for _, lane := range route.Places[1 : len(route.Places)-1] {
		if near(g.Nodes, lane, 0.5) > 0 {
			t.Fatalf("%v crosses a node in %v", route, g)
		}
	}
}

// near counts the nodes in a place's column that are less than some rows from it.
func near(nodes []Node, p Place, rows float64) (count int) {
	for _, node := range nodes {
		if node.Column == p.Column && math.Abs(node.Row-p.Row) < rows-tolerance {
			count++
		}
	}
	return count
}

func TestTreeHasNoCrossing(t *testing.T) {
	var edges []Edge
	for leaf := range 12 {
		edges = append(edges, Edge{fmt.Sprint("a", leaf), fmt.Sprint("b", leaf%3)})
	}
	edges = append(edges, Edge{"b0", "c"}, Edge{"b1", "c"}, Edge{"b2", "c"})
	routes := Arrange(edges, nil)[0].Routes
	for _, a := range routes {
		for _, b := range routes {
			if p, q := a.Places, b.Places; p[0].Column == q[0].Column && p[0].Row < q[0].Row && p[1].Row > q[1].Row {
				t.Errorf("%v crosses %v", a, b)
			}
		}
	}
}
