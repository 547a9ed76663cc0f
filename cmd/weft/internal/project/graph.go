package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/dsl"
)

// Graph says how a project's streams feed each other.
type Graph struct {
	// Reads has, for each stream, those that it is computed from or that its scripts read, mounted ones too.
	Reads map[string][]string
	// Order has every stream after those that it reads. Fetched streams may read each other, or themselves; of such a
	// cycle, the stream that comes first in Order is taken to wait for none of the others.
	Order []string
}

// Graph reads the scripts of all streams. It is an error if computed streams form a cycle.
func (p *Project) Graph() (*Graph, error) {
	if _, err := p.ComputedGraph(); err != nil {
		return nil, err
	}
	g, _ := p.graphOf(p.Names())
	return g, nil
}

// ComputedGraph is the graph of the computed streams alone.
func (p *Project) ComputedGraph() (*Graph, error) {
	g, cycle := p.graphOf(slices.DeleteFunc(p.Names(), func(name string) bool { return !p.Streams[name].Computed() }))
	if cycle != nil {
		return nil, errs.Usagef("computed streams form a cycle: %s; change a from or a script so that none depends on itself",
			strings.Join(cycle, " reads "))
	}
	return g, nil
}

func (p *Project) graphOf(names []string) (g *Graph, cycle []string) {
	g = &Graph{Reads: map[string][]string{}}
	for _, name := range names {
		g.Reads[name] = p.reads(p.Streams[name])
	}
	seen := map[string]bool{}
	var visit func(name string, path []string)
	visit = func(name string, path []string) {
		if start := slices.Index(path, name); start >= 0 && cycle == nil {
			cycle = slices.Concat(path[start:], []string{name})
		}
		if _, inGraph := g.Reads[name]; seen[name] || !inGraph {
			return
		}
		seen[name] = true
		for _, input := range g.Reads[name] {
			visit(input, append(path, name))
		}
		g.Order = append(g.Order, name)
	}
	for _, name := range names {
		visit(name, nil)
	}
	return g, cycle
}

// reads returns a stream's inputs. Where a broken script hides some, those of its latest extract stand in, so that
// the error shows when one of them changes.
func (p *Project) reads(stream *config.Stream) []string {
	scripts, err := p.Scripts(stream)
	names := StreamsRead(stream.From, scripts, stream.Params)
	if stream.Computed() && (err != nil || slices.ContainsFunc(scripts, broken)) {
		if latest, err := p.Extract(stream.Name); err == nil {
			names = append(names, slices.Collect(maps.Keys(latest.Seen))...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func broken(script *dsl.Script) bool {
	_, err := dsl.Compile(script.Name, script.Source)
	return err != nil
}

// StreamsRead returns the streams that scripts read, and from if it is one.
func StreamsRead(from string, scripts []*dsl.Script, params map[string]string) []string {
	var names []string
	if from != "" {
		names = append(names, from)
	}
	for _, script := range scripts {
		names = append(names, script.Streams(params)...)
	}
	return names
}
