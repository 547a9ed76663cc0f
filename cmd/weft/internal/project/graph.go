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
	// Order has every stream after those that it reads. Fetched streams may read each other, themselves or streams that
	// are computed from them; of such a cycle, one that is fetched comes first, and waits for none of the others.
	Order []string
}

// Graph reads the scripts of all streams. It is an error if computed streams form a cycle.
func (p *Project) Graph() (*Graph, error) {
	g := &Graph{Reads: map[string][]string{}}
	for name, stream := range p.Streams {
		g.Reads[name] = p.reads(stream)
	}
	seen := map[string]bool{}
	var visit func(name string, path []string) error
	visit = func(name string, path []string) error {
		if start := slices.Index(path, name); start >= 0 && !slices.ContainsFunc(path[start:], func(n string) bool { return !p.IsComputed(n) }) {
			return errs.Usagef("computed streams form a cycle: %s; change a from or a script so that none depends on itself",
				strings.Join(slices.Concat(path[start:], []string{name}), " reads "))
		}
		if seen[name] || p.Streams[name] == nil {
			return nil
		}
		seen[name], path = true, append(path, name)
		onPath := func(other string) bool { return slices.Contains(path, other) }
		for _, input := range g.Reads[name] {
			// A cycle is cut at a fetched stream, so that every computed one comes after all its inputs.
			if !p.IsComputed(name) && p.IsComputed(input) && slices.ContainsFunc(g.Reach(input, p.IsComputed), onPath) {
				continue
			}
			if err := visit(input, path); err != nil {
				return err
			}
		}
		g.Order = append(g.Order, name)
		return nil
	}
	for _, name := range p.Names() {
		if err := visit(name, nil); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// Reach returns the streams that one reads, mounted ones too, and what those read that it may pass through.
func (g *Graph) Reach(name string, through func(string) bool) []string {
	found := []string{name}
	for i := 0; i < len(found); i++ {
		for _, input := range g.Reads[found[i]] {
			if (i == 0 || through(found[i])) && !slices.Contains(found[1:], input) {
				found = append(found, input)
			}
		}
	}
	return found[1:]
}

// Upstream returns, in order, the project's own streams that one reads: directly, or through streams that fit.
func (g *Graph) Upstream(name string, through func(string) bool) []string {
	found := g.Reach(name, through)
	return slices.DeleteFunc(slices.Clone(g.Order), func(other string) bool { return !slices.Contains(found, other) })
}

// Downstream returns, in order, some streams and those that fit and read them, directly or through others that fit.
func (g *Graph) Downstream(names []string, fits func(string) bool) []string {
	found := map[string]bool{}
	for _, name := range names {
		found[name] = true
	}
	for size := 0; size != len(found); {
		size = len(found)
		for _, name := range g.Order {
			if fits(name) && slices.ContainsFunc(g.Reads[name], func(input string) bool { return found[input] }) {
				found[name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(g.Order), func(name string) bool { return !found[name] })
}

// Following returns the inputs of a stream that come after it in a cycle.
func (g *Graph) Following(name string) []string {
	own := slices.Index(g.Order, name)
	return slices.DeleteFunc(slices.Clone(g.Reads[name]), func(input string) bool { return slices.Index(g.Order, input) <= own })
}

// reads returns a stream's inputs. Where a broken script hides some, those of its latest extract stand in, so that
// the error shows when one of them changes.
func (p *Project) reads(stream *config.Stream) []string {
	scripts, err := p.Scripts(stream)
	names := p.Library.Expand(StreamsRead(stream.From, scripts, stream.Params), stream.Name)
	if stream.Computed() && (err != nil || slices.ContainsFunc(scripts, broken)) {
		if latest, err := p.Extract(stream.Name); err == nil {
			names = append(names, slices.Collect(maps.Keys(latest.Seen))...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func broken(script *dsl.Script) bool { return script.Err() != nil }

// StreamsRead returns the streams and patterns that scripts read, and from if it is one.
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
