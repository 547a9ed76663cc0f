package scheduler

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/schedule"
)

// layout is a project as the scheduler sees it. It does not change; an edit gives a new one.
type layout struct {
	*project.Project
	// order has the scheduled streams, each after those that it reads.
	order   []*scheduled
	streams map[string]*scheduled
}

// scheduled is a stream with a schedule and a source.
type scheduled struct {
	*config.Stream
	schedule.Timetable
	// rank is its place in the order.
	rank int
	// reads has all streams whose data reaches its scripts, directly or through computed streams.
	reads []string
	// inputs are the scheduled streams among them that it waits for.
	inputs []*scheduled
	// computed has the computed ones that it waits for, each with the streams that it is made from.
	computed map[string][]string
	// peers feed a computed stream together with it.
	peers []*scheduled
	// recipe is a digest of its settings and scripts.
	recipe string
}

func newLayout(p *project.Project) (*layout, error) {
	graph, err := p.Graph()
	if err != nil {
		return nil, err
	}
	l := &layout{Project: p, streams: map[string]*scheduled{}}
	for _, name := range graph.Order {
		stream := p.Streams[name]
		if stream.Schedule == "" || !stream.HasSource() {
			continue
		}
		timetable, err := schedule.Parse(stream.Schedule, p.Zone)
		if err != nil {
			return nil, err
		}
		s := &scheduled{Stream: stream, Timetable: timetable, rank: len(l.order), recipe: recipe(p, stream)}
		l.linkInputs(s, graph)
		l.order, l.streams[name] = append(l.order, s), s
	}
	for _, name := range graph.Order {
		if l.isComputed(name) {
			l.linkPeers(l.feeders(name, graph))
		}
	}
	return l, nil
}

// linkInputs finds only streams that are already in the order, so streams that read each other cannot wait in a circle.
func (l *layout) linkInputs(s *scheduled, graph *project.Graph) {
	s.reads, s.computed = l.feeders(s.Name, graph), map[string][]string{}
	for _, name := range s.reads {
		if input := l.streams[name]; input != nil {
			s.inputs = append(s.inputs, input)
		} else if l.isComputed(name) && !slices.Contains(l.feeders(name, graph), s.Name) {
			s.computed[name] = graph.Reads[name]
		}
	}
}

func (l *layout) linkPeers(feeders []string) {
	for _, name := range feeders {
		for _, other := range feeders {
			s, peer := l.streams[name], l.streams[other]
			if s != nil && peer != nil && s != peer && !slices.Contains(s.peers, peer) {
				s.peers = append(s.peers, peer)
			}
		}
	}
}

// feeders returns the streams that a stream reads, and those that the computed ones among them are made from.
func (l *layout) feeders(name string, graph *project.Graph) []string {
	found := slices.Clone(graph.Reads[name])
	for i := 0; i < len(found); i++ {
		for _, input := range graph.Reads[found[i]] {
			if l.isComputed(found[i]) && !slices.Contains(found, input) {
				found = append(found, input)
			}
		}
	}
	return found
}

func (l *layout) isComputed(name string) bool {
	return l.Streams[name] != nil && l.Streams[name].Computed()
}

func recipe(p *project.Project, stream *config.Stream) string {
	settings, _ := json.Marshal(stream) // it holds only texts and numbers
	return digest(p, settings, stream.Scripts)
}

// edition is a digest of all that a layout is made from, as it is on disk now.
func edition(p *project.Project) string {
	files := []string{config.FileName}
	for _, name := range p.Names() {
		files = append(files, p.Streams[name].Scripts...)
	}
	return digest(p, nil, files)
}

// digest takes a file that cannot be read for an empty one. The fault shows when the file is used.
func digest(p *project.Project, prefix []byte, files []string) string {
	hash := sha256.New()
	hash.Write(prefix)
	for _, name := range files {
		text, _ := os.ReadFile(p.Path(name))
		fmt.Fprintf(hash, "%d:%s", len(text), text)
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
