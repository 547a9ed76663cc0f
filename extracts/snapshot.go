package extracts

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
)

const mountSeparator = "/"

// Shelf is a store and the streams that are declared in it.
type Shelf struct {
	Store   *Store
	Streams []string
}

// Library is all that a project can read: its own shelf, and those of the projects that it mounts.
type Library struct {
	Shelf
	// Mounts opens each mounted project, whose streams are called MOUNT/STREAM.
	Mounts map[string]func() (Shelf, error)
}

// Names returns the names of all streams, leaving out those of a mount that cannot be opened.
func (l *Library) Names() []string {
	names := slices.Clone(l.Streams)
	for mount, open := range l.Mounts {
		shelf, _ := open()
		for _, stream := range shelf.Streams {
			names = append(names, mount+mountSeparator+stream)
		}
	}
	slices.Sort(names)
	return names
}

// View returns a stream as it is now.
func (l *Library) View(name string) (*View, error) {
	shelf, stream := l.Shelf, name
	if mount, rest, ok := strings.Cut(name, mountSeparator); ok && l.Mounts[mount] != nil {
		var err error
		if shelf, err = l.Mounts[mount](); err != nil {
			return nil, err
		}
		stream = rest
	}
	if !slices.Contains(shelf.Streams, stream) {
		return nil, l.Unknown(name)
	}
	view, err := shelf.Store.View(stream)
	if err != nil {
		return nil, err
	}
	view.name = name
	return view, view.checkEnd()
}

// Unknown returns the error for a name that is not a stream's.
func (l *Library) Unknown(name string) error {
	hint := fmt.Sprintf("add [streams.%s] to weft.toml", name)
	if CheckName(name) != nil {
		hint = "check the streams and mounts in weft.toml"
	}
	return &UnknownStreamError{Stream: name, Known: l.Names(), Hint: hint}
}

// Snapshot is the [Catalog] of one run. It notes each question with its answer, which is the run's lineage.
type Snapshot struct {
	// Stream, Number and Date are those of the extract being made. Date is in the project's time zone.
	Stream string
	Number int
	Date   time.Time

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
			steady = steady && views[name] != nil && views[name].journal.end == view.journal.end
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
		if stream == s.Stream {
			return view.choose(c, s.Date, s.Number)
		}
		return view.choose(c, s.Date, 0)
	})
}

// Earlier implements [Catalog].
func (s *Snapshot) Earlier() ([]Chosen, error) {
	if s.Stream == "" {
		return nil, nil
	}
	return s.answer(Input{Role: EarlierRole, Stream: s.Stream}, func(view *View) ([]Used, error) {
		entries, err := view.Entries()
		var earlier []Used
		for _, e := range entries {
			if e.Status == Completed && NewestFirst(e, Entry{Number: s.Number, Date: s.Date}) > 0 {
				earlier = append(earlier, e.used(s.Stream, s.Date, "an earlier extract"))
			}
		}
		return earlier, err
	})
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
	if s.replay {
		question.Extracts, err = s.recall(question)
	} else {
		question.Extracts, err = choose(view)
	}
	if err != nil {
		return nil, err
	}
	chosen := make([]Chosen, len(question.Extracts))
	for i, used := range question.Extracts {
		x, err := view.Extract(used.Number, used.Revision)
		if err != nil {
			return nil, err
		}
		chosen[i] = Chosen{used, x.Table()}
	}
	s.inputs, s.answers = append(s.inputs, question), append(s.answers, chosen)
	return slices.Clone(chosen), nil
}

func (s *Snapshot) recall(question Input) ([]Used, error) {
	if i := slices.IndexFunc(s.recorded, question.sameQuestion); i >= 0 {
		return s.recorded[i].Extracts, nil
	}
	return nil, fmt.Errorf("the manifest does not say which extracts of %q were read; rerun without --as-recorded",
		question.Stream)
}
