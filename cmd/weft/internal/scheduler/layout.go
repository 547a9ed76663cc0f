package scheduler

import (
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/schedule"
)

// layout is a project's scheduled streams and how they depend on each other. An edit gives a new one.
type layout struct {
	*project.Project
	graph   *project.Graph
	order   []*stream // each after those that it reads
	streams map[string]*stream
}

// stream is one with a schedule and a source.
type stream struct {
	*config.Stream
	schedule.Timetable
	rank     int       // its place in the order
	upstream []string  // all streams whose data reaches its scripts, directly or through computed streams
	inputs   []*stream // the scheduled ones among them that it waits for
	computed []string  // the computed ones that it waits for
	digest   string    // of its settings and scripts
}

func newLayout(p *project.Project) (*layout, error) {
	graph, err := p.Graph()
	if err != nil {
		return nil, err
	}
	l := &layout{Project: p, graph: graph, streams: map[string]*stream{}}
	for _, name := range graph.Order {
		s := &stream{Stream: p.Streams[name], rank: len(l.order)}
		if s.Schedule == "" || !s.HasSource() {
			continue
		}
		if s.Timetable, err = schedule.Parse(s.Schedule, p.Zone); err != nil {
			return nil, err
		}
		s.digest, s.upstream = digest(p, p.ScriptFiles(s.Scripts), s.Stream), graph.Reach(name, p.IsComputed)
		for _, read := range s.upstream {
			// Only streams that are already in the order are found, so two that read each other do not both wait.
			if input := l.streams[read]; input != nil {
				s.inputs = append(s.inputs, input)
			} else if p.IsComputed(read) && !slices.Contains(graph.Upstream(read, func(string) bool { return true }), name) {
				s.computed = append(s.computed, read)
			}
		}
		l.order, l.streams[name] = append(l.order, s), s
	}
	return l, nil
}

// hasMissed reports whether a slot is past the catch_up of a source that gives only what it has now. To fetch it would
// put today's answer under an old date, so not even a reader can ask for that.
func (s *stream) hasMissed(at, now time.Time) bool {
	if !s.IsCurrentOnly() {
		return false
	}
	recent := s.Last(s.CatchUpLimit(), now)
	return len(recent) == s.CatchUpLimit() && at.Before(recent[0])
}

// inputSlots returns the latest slot of each input at a time.
func (s *stream) inputSlots(at time.Time) (slots []slot) {
	for _, input := range s.inputs {
		if latest := input.Latest(at); !latest.IsZero() {
			slots = append(slots, newSlot(input.Name, latest))
		}
	}
	return slots
}
