// Package backlog works out, from the store and the project alone, which extracts are due, stale or failed. Nothing
// else remembers work to be done, so a kill cannot lose any, and fetch, serve, rerun and status cannot disagree.
//
// A manifest has the recipe of its extract, and each question that the run asked of the store with its answer. The
// extract is current if today's recipe is the same, and each question still gets the same rows.
//
// A computed stream has one result for each extract of its from. A result is due, and so is made by the next fetch, if
//
//   - it is missing, or its extract of from has been revised, or
//   - an input has changed while it is the newest result, or the last one made, or partial, or
//   - it has failed, and its scripts or inputs are no longer those that were tried.
//
// Any other difference makes it stale, which only `weft rerun` mends.
//
// To find what is due without reading years of extracts, the last result's manifest has a watermark: a count of the
// commits of from, up to which nothing is left to do. It moves on only with a result that leaves nothing behind.
package backlog

import (
	"maps"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
)

// State says whether an extract is as it should be.
type State int

// The states of an extract.
const (
	Current State = iota
	Due
	Stale
	Failed
	// Surplus is a computed extract that is the result for no extract of from, or a second one.
	Surplus
)

// Scope says how far to look.
type Scope bool

const (
	// Recent finds all that is due, at a cost that does not grow with the stream.
	Recent Scope = false
	// Whole looks at every extract.
	Whole Scope = true
)

// PartialTag marks a result that was made without a slot that it had waited for.
const PartialTag = "partial"

// Task is an extract, its state, and how to make it.
type Task struct {
	// Stored is the extract as it is. Its number is 0 if there is none yet.
	Stored extracts.Entry
	State  State
	Why    string
	// Date is the one that the extract should have.
	Date time.Time

	// The rest is for computed streams. A result starts From an extract, and sees its other inputs AsOf a time.
	From   extracts.Start
	AsOf   time.Time
	Newest bool
	// WaitsFor names the inputs that hold it up, and Without those that it has waited long enough for.
	WaitsFor, Without []string
}

// Survey looks at the streams of a project. Each is taken as it is at its first use. It is for one goroutine.
type Survey struct {
	project *project.Project
	graph   *project.Graph
	slots   []agenda.Slot
	streams map[string]*Stream
}

// New returns a survey. Slots are the open ones of a scheduler, which computed streams wait for.
func New(p *project.Project, graph *project.Graph, slots []agenda.Slot) *Survey {
	return &Survey{p, graph, slots, map[string]*Stream{}}
}

// Stream is one stream and its inputs, at one moment.
type Stream struct {
	*config.Stream
	View *extracts.View
	// Scripts are today's, unless Unreadable says why not.
	Scripts    []*dsl.Script
	Unreadable error
	// Missing lists the inputs of a computed stream that have no extract yet.
	Missing []string

	survey   *Survey
	snapshot *extracts.Snapshot
	inputs   map[string]*extracts.View
	// These are set for a computed stream.
	latest    time.Time // the date of the newest input
	watermark int
}

// Stream opens one of the project's own streams.
func (v *Survey) Stream(name string) (_ *Stream, err error) {
	if s := v.streams[name]; s != nil {
		return s, nil
	}
	s := &Stream{Stream: v.project.Streams[name], survey: v, inputs: map[string]*extracts.View{}}
	s.Scripts, s.Unreadable = v.project.Scripts(s.Stream)
	s.snapshot = v.project.Library.Snapshot(append([]string{name}, v.graph.Reads[name]...))
	if s.View, err = s.snapshot.View(name); err != nil {
		return nil, err
	}
	for _, input := range v.graph.Reads[name] {
		view, err := s.snapshot.View(input)
		if errs.Has[*extracts.UnknownStreamError](err) && input != s.From {
			continue // the script's check reports it, with its place
		}
		if err != nil {
			return nil, err
		}
		s.inputs[input] = view
	}
	if s.Computed() {
		if err := s.inspectInputs(); err != nil {
			return nil, err
		}
	}
	v.streams[name] = s
	return s, nil
}

// Tasks returns the stream's extracts, oldest first, with those that a computed stream lacks.
func (s *Stream) Tasks(scope Scope) ([]Task, error) {
	if s.Computed() {
		return s.results(scope)
	}
	return s.fetched(scope)
}

// Snapshot returns the catalog to make a task's extract from.
func (s *Stream) Snapshot(t Task) *extracts.Snapshot {
	zone := s.survey.project.Zone
	snapshot := s.snapshot.For(s.Name, extracts.Entry{Number: t.Stored.Number, Date: t.Date.In(zone), From: t.From})
	snapshot.Following = s.survey.graph.Following(s.Name)
	if s.Computed() {
		snapshot.AsOf = t.AsOf.In(zone)
	}
	return snapshot
}

// edited says how today's recipe differs from that of an extract, or nothing.
func (s *Stream) edited(recipe extracts.Recipe) string {
	if s.Unreadable != nil {
		return "a script cannot be read"
	}
	texts := project.Texts(s.Scripts)
	for i, script := range texts[:min(len(texts), len(recipe.Scripts))] {
		if script.Source != recipe.Scripts[i].Source && script.Imported == recipe.Scripts[i].Imported {
			return script.Name + " was edited"
		}
	}
	switch {
	case !slices.EqualFunc(texts, recipe.Scripts, func(a, b extracts.Script) bool { return a.Imported == b.Imported }):
		return "the list of scripts was edited"
	case !maps.Equal(s.Params, recipe.Params):
		return "params were edited"
	case config.Override(s.Settings, recipe.ReadFlags) != recipe.Read:
		return "a read setting was edited"
	case s.survey.project.Zone.String() != recipe.Timezone:
		return "timezone was edited"
	}
	return ""
}

// changed says how one of these inputs of a task's extract has changed, or nothing.
func (s *Stream) changed(t Task, inputs []extracts.Input) (string, error) {
	snapshot := s.Snapshot(t)
	snapshot.Share(s.View)
	for _, input := range inputs {
		if s.inputs[input.Stream] == nil && input.Stream != s.Name && input.Role != extracts.PatternRole {
			continue // only an edit can have dropped it
		}
		if why, err := snapshot.Changed(input); why != "" || err != nil {
			return why, err
		}
	}
	return "", nil
}

// fetched is [Stream.Tasks] for a stream that is not computed. It leaves out a failed fetch that was repeated.
func (s *Stream) fetched(scope Scope) ([]Task, error) {
	last, err := s.View.LatestAttempt()
	if last == nil || scope == Recent && last.Status == extracts.Completed {
		return nil, err
	}
	entries := []extracts.Result{{Entry: *last}}
	if scope == Whole {
		if entries, err = s.View.Results(time.Time{}); err != nil {
			return nil, err
		}
	}
	var tasks []Task
	for _, r := range slices.Backward(entries) {
		// A repeat counts even if it is deleted since, or deleting it would bring the failed fetch back.
		e := r.Entry
		repeats := func(other extracts.Result) bool { return s.repeats(other.Entry, e) }
		if r.Deleted || e.Status == extracts.Failed && slices.ContainsFunc(entries, repeats) {
			continue
		}
		t := Task{Stored: e, Date: e.Date}
		x, err := s.View.Extract(e.Number, 0)
		if err != nil {
			return nil, err
		}
		if e.Status == extracts.Failed {
			t.State, t.Why = Failed, x.Error
		} else if err := s.checkStale(&t, x); err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func (s *Stream) checkStale(t *Task, x *extracts.Extract) (err error) {
	if t.Why = s.edited(x.Recipe); t.Why == "" {
		t.Why, err = s.changed(*t, x.Inputs)
	}
	if t.Why != "" {
		t.State = Stale
	}
	return err
}

// repeats reports whether an extract is a later try at what a failed one was to hold: the same bytes, the same file of
// a source, the same slot, or for a fetch by hand the same day.
func (s *Stream) repeats(e, failed extracts.Entry) bool {
	switch {
	case e.Number == failed.Number || e.Number < failed.Number && e.Status == extracts.Failed:
		return false
	case s.SourceMatches(s.survey.project.Dir, failed.Received.Path):
		return e.Number > failed.Number && (e.Received.Path == failed.Received.Path || e.Received.Digest == failed.Received.Digest)
	case failed.Scheduled:
		return e.Date.Equal(failed.Date) && (e.Scheduled || e.Number > failed.Number)
	}
	return e.Number > failed.Number && (e.Received.Digest == failed.Received.Digest || s.endOfDay(e.Date).Equal(s.endOfDay(failed.Date)))
}

func (s *Stream) endOfDay(t time.Time) time.Time {
	year, month, day := t.In(s.survey.project.Zone).Date()
	return time.Date(year, month, day+1, 0, 0, 0, 0, s.survey.project.Zone).Add(-time.Nanosecond)
}
