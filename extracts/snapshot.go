package extracts

import (
	"fmt"
	"slices"
	"sync"
	"time"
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
	answers  [][]Chosen // one for each input
	recorded []Input
	replay   bool
}

// Snapshot returns the named streams as they all were at one moment. Any other is taken as it is at its first use.
func (l *Library) Snapshot(streams []string) *Snapshot {
	// Journals only grow, so if none has grown between two looks, there was a moment when all were as first seen.
	views := l.look(streams)
	for steady := len(views) < 2; !steady; {
		again := l.look(streams)
		steady = true
		for name, view := range again {
			steady = steady && views[name] != nil && views[name].journal.log.End() == view.journal.log.End()
		}
		views = again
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
	return s.answer(Input{Role: ChosenRole, Stream: stream, Choice: c}, func(view *View) ([]Used, error) {
		return s.choose(view, c)
	})
}

// Earlier implements [Catalog].
func (s *Snapshot) Earlier() ([]Chosen, error) {
	if s.Stream == "" {
		return nil, nil
	}
	return s.answer(Input{Role: earlierRole, Stream: s.Stream}, s.earlier)
}

func (s *Snapshot) earlier(view *View) ([]Used, error) {
	entries, err := view.Entries()
	var earlier []Used
	for _, e := range entries {
		if e.Status == Completed && NewestFirst(e, Entry{Number: s.Number, Date: s.Date, From: s.Start}) > 0 {
			earlier = append(earlier, e.used(s.Stream, s.Date, "an earlier extract"))
		}
	}
	return earlier, err
}

// From returns the extract that a computed one starts from, at its newest revision.
func (s *Snapshot) From(ref Ref) (Chosen, error) {
	chosen, err := s.answer(Input{Role: FromRole, Stream: ref.Stream}, func(view *View) ([]Used, error) {
		r, err := view.mustFind(ref.Number, 0)
		if err != nil {
			return nil, err
		}
		return []Used{r.used(ref.Stream, s.Date, "the stream is computed from it")}, nil
	})
	if err != nil {
		return Chosen{}, err
	}
	return chosen[0], nil
}

func (s *Snapshot) answer(question Input, choose func(*View) ([]Used, error)) ([]Chosen, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.inputs, question.sameQuestion); i >= 0 {
		return slices.Clone(s.answers[i]), nil
	}
	view, err := s.View(question.Stream)
	if err != nil {
		return nil, err
	}
	open := view.openNewest
	if s.replay {
		question.Extracts, err = s.recall(question)
		open = view.open
	} else {
		question.Extracts, err = choose(view)
	}
	if err != nil {
		return nil, err
	}
	chosen, err := view.openAll(question.Extracts, s.Workers, open)
	if err != nil {
		return nil, err
	}
	s.inputs, s.answers = append(s.inputs, question), append(s.answers, chosen)
	return slices.Clone(chosen), nil
}

func (s *Snapshot) recall(question Input) ([]Used, error) {
	if i := slices.IndexFunc(s.recorded, question.sameQuestion); i >= 0 {
		return s.recorded[i].Extracts, nil
	}
	return nil, fmt.Errorf("the manifest does not say which extracts of %q were read", question.Stream)
}
