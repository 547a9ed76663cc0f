// Package layout arranges a directed graph in columns, for drawing from left to right.
//
// Each node goes in a column after those that lead to it. An edge that passes a column takes a lane there, shared by
// all edges from its node, so that it crosses no box. Then each column in turn is pulled towards its neighbours, which
// undoes most crossings.
package layout

import (
	"cmp"
	"math"
	"slices"
)

// Edge leads from one node to another, never to itself.
type Edge struct{ From, To string }

// Place is a position in a group. Two nodes of a column are at least one row apart.
type Place struct {
	Column int
	Row    float64
}

// Node is a node in its place.
type Node struct {
	Name string
	Place
}

// Route is an edge with its place in each column, from its start to its end.
type Route struct {
	Edge
	Places []Place
}

// Group is nodes that are connected. Its rows go from 0 to LastRow.
type Group struct {
	Nodes   []Node
	Routes  []Route
	Columns int
	LastRow float64
}

// Arrange lays out each connected part of a graph, the largest first. An edge that goes against order, as one in each
// cycle must, runs from right to left. Nodes that order leaves out come before the others.
func Arrange(edges []Edge, order []string) []Group {
	var groups []Group
	for _, part := range connected(edges) {
		groups = append(groups, arrange(part, order))
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return len(b.Nodes) - len(a.Nodes) })
	return groups
}

func connected(edges []Edge) [][]Edge {
	parent := map[string]string{}
	root := func(name string) string {
		for parent[name] != "" {
			name = parent[name]
		}
		return name
	}
	for _, e := range edges {
		if a, b := root(e.From), root(e.To); a != b {
			parent[b] = a
		}
	}
	var parts [][]Edge
	position := map[string]int{}
	for _, e := range edges {
		r := root(e.From)
		if _, seen := position[r]; !seen {
			position[r], parts = len(parts), append(parts, nil)
		}
		parts[position[r]] = append(parts[position[r]], e)
	}
	return parts
}

func arrange(edges []Edge, order []string) Group {
	names := nodesOf(edges, order)
	b := &board{slots: map[slotKey]*slot{}, column: assignColumns(edges, names)}
	for _, name := range names {
		b.slot(name, b.column[name])
	}
	paths := make([][]*slot, len(edges))
	for i, e := range edges {
		paths[i] = b.connect(e)
	}
	g := Group{Columns: len(b.columns), LastRow: b.settle()}
	for _, name := range names {
		g.Nodes = append(g.Nodes, Node{name, b.slot(name, b.column[name]).Place})
	}
	for i, path := range paths {
		route := Route{Edge: edges[i]}
		for _, s := range path {
			route.Places = append(route.Places, s.Place)
		}
		g.Routes = append(g.Routes, route)
	}
	return g
}

func nodesOf(edges []Edge, order []string) []string {
	var names []string
	for _, e := range edges {
		names = append(names, e.From, e.To)
	}
	rank := ranks(order)
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank[a]-rank[b], cmp.Compare(a, b)) })
	return slices.Compact(names)
}

// ranks counts from 1.
func ranks(names []string) map[string]int {
	rank := make(map[string]int, len(names))
	for i, name := range names {
		rank[name] = i + 1
	}
	return rank
}

// assignColumns puts each node as far left as it can go, and then up against the nearest that it leads to.
func assignColumns(edges []Edge, names []string) map[string]int {
	rank, later := ranks(names), map[string][]string{}
	for _, e := range edges {
		if rank[e.From] > rank[e.To] {
			e.From, e.To = e.To, e.From
		}
		later[e.From] = append(later[e.From], e.To)
	}
	column := map[string]int{}
	for _, name := range names {
		for _, next := range later[name] {
			column[next] = max(column[next], column[name]+1)
		}
	}
	for _, name := range slices.Backward(names) {
		nearest := math.MaxInt
		for _, next := range later[name] {
			nearest = min(nearest, column[next])
			column[name] = nearest - 1
		}
	}
	return column
}
