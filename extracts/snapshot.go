package extracts

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/internal/phrase"
)

// Snapshot is the [Catalog] of one run. It records each choice and what it gave, which is the run's lineage.
type Snapshot struct {
	// Stream, Number and Date are those of the extract being made. Date is in the project's time zone.
	Stream string
	Number int
	Date   time.Time
	// Start and AsOf are set for a computed extract. It sees its inputs as they were at that time, whatever its date.
	Start Start
	AsOf  time.Time
	// Following lists the streams that read this one in a cycle and come after it. Their extracts of the same date are
	// hidden, or else each rerun of one would outdate the other.
	Following []string
	// Workers is how many cores open extracts. The default is all.
	Workers int

	library  *Library
	mu       sync.Mutex
	views    map[string]*View
	inputs   []Input
	answers  []answer // one for each input
	recorded []Input
	replay   bool
}

// Snapshot returns the named streams as they all were at one moment. Any other is taken as it is at its first use.
func (l *Library) Snapshot(streams []string) *Snapshot {
	// Journals only grow, so if none has grown between two looks, there was a moment when all were as first seen.
	streams = l.Expand(streams, "")
	sameEnd := func(a, b *View) bool { return a.log.End() == b.log.End() }
	before, views := map[string]*View{}, l.look(streams)
	for len(views) > 1 && !maps.EqualFunc(before, views, sameEnd) {
		before, views = views, l.look(streams)
	}
	return &Snapshot{library: l, views: views}
}

// look leaves out a stream that cannot be read. Its error comes when a script asks for it, and so has a place.
func (l *Library) look(streams []string) map[string]*View {
	views := map[string]*View{}
	for _, name := range streams {
		if view, err := l.View(name); err == nil {
			views[name] = view
		}
	}
	return views
}

// Replay makes the snapshot give the answers that an earlier run got.
func (s *Snapshot) Replay(inputs []Input) { s.recorded, s.replay = inputs, true }

// Inputs returns what has been read.
func (s *Snapshot) Inputs() []Input { return s.inputs }

// View returns a stream of the snapshot. Do not use it while a script runs.
func (s *Snapshot) View(stream string) (*View, error) {
	if s.views[stream] == nil {
		view, err := s.library.View(stream)
		if err != nil {
			return nil, err
		}
		s.views[stream] = view
	}
	return s.views[stream], nil
}

// Choose implements [Catalog].
func (s *Snapshot) Choose(stream string, c Choice) ([]Chosen, error) {
	a, err := s.answer(Input{Role: ChosenRole, Stream: stream, Choice: c})
	return slices.Clone(a.chosen), err
}

// Earlier implements [Catalog]. They come as one table.
func (s *Snapshot) Earlier() ([]Chosen, error) {
	if s.Stream == "" {
		return nil, nil
	}
	if rule := s.library.Store.Histories[s.Stream]; rule.By != "" && !s.replay {
		return nil, fmt.Errorf("the history of %q is by %s, so the rows that delta leaves out would be removed from it; "+
			"remove delta, since the history keeps each row once", s.Stream, phrase.Quote(rule.By))
	}
	a, err := s.answer(Input{Role: earlierRole, Stream: s.Stream})
	return slices.Clone(a.chosen), err
}

// From returns what a computed extract starts from: the history of a stream as of one of its extracts.
func (s *Snapshot) From(ref Ref) (*History, error) {
	a, err := s.answer(Input{Role: FromRole, Stream: ref.Stream, Extracts: []Used{{Number: ref.Number}}})
	return a.history, err
}

// Recorded returns the rows that a recorded input had, for a snapshot with the Stream and Number of its extract.
func (s *Snapshot) Recorded(in Input) ([]Chosen, error) {
	s.Replay([]Input{in})
	a, err := s.answer(in)
	return a.chosen, err
}

// answer is an input, opened. History is set if it is one table.
type answer struct {
	chosen  []Chosen
	history *History
}

func (s *Snapshot) answer(question Input) (answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.inputs, question.sameQuestion); i >= 0 {
		return s.answers[i], nil
	}
	view, err := s.View(question.Stream)
	if err != nil {
		return answer{}, err
	}
	var in Input
	var records []*record
	open := view.openNewest
	if s.replay {
		in, records, err = s.recall(view, question)
		open = view.open
	} else if in, records, err = s.ask(view, question); in.Span != nil {
		err = view.listNumbers(in.Span)
	}
	if err != nil {
		return answer{}, err
	}
	a, err := s.open(view, in, records, open)
	if err == nil {
		s.inputs, s.answers = append(s.inputs, in), append(s.answers, a)
	}
	return a, err
}

// open opens an input's records, which are oldest first.
func (s *Snapshot) open(view *View, in Input, records []*record, open func(*record) (*Extract, error)) (a answer, err error) {
	if in.Span != nil && in.Span.Rule != nil {
		if a.history, err = view.openHistory(in.Span.Rule, records, s.Workers); err == nil {
			a.chosen = []Chosen{{in.Extracts[0], handle.Of(a.history.Rows(false))}}
		}
		return a, err
	}
	all, err := openEach(records, s.Workers, open)
	if err != nil {
		return a, err
	}
	var tables []engine.Rows
	for _, x := range slices.Backward(all) {
		tables = append(tables, x.Table())
	}
	if in.Span != nil {
		tables = []engine.Rows{engine.Stack(tables...)}
	}
	for i, rows := range tables {
		a.chosen = append(a.chosen, Chosen{in.Extracts[i], handle.Of(rows)})
	}
	if in.Role == FromRole {
		a.history, err = all[0].Alone()
	}
	return a, err
}

// recall is ask for a run that gets the answers of an earlier one.
func (s *Snapshot) recall(view *View, question Input) (in Input, records []*record, err error) {
	i := slices.IndexFunc(s.recorded, question.sameQuestion)
	if i < 0 {
		return in, nil, fmt.Errorf("the manifest does not say which extracts of %q were read", question.Stream)
	}
	if in = s.recorded[i]; in.Span == nil {
		records, err = view.findAll(in.Extracts)
		return in, records, err
	}
	records, err = view.recall(in, Ref{s.Stream, s.Number})
	in.Span = new(*in.Span)
	in.Span.exact = records
	if in.Span.Rule != nil {
		in.Span.Rule = new(*in.Span.Rule)
		in.Span.Rule.Zone = cmp.Or(view.store.Zone, time.UTC)
	}
	return in, records, err
}
