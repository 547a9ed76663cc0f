package backlog

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// partialFor is how long a partial result holds the watermark back, so that a late input still reaches it.
const partialFor = 8 * 24 * time.Hour

func (s *Stream) inspectInputs() error {
	named := project.StreamsRead(s.From, s.Scripts, s.Params)
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		latest, err := s.inputs[name].Latest()
		switch {
		case err != nil:
			return err
		case latest == nil && !slices.Contains(named, name): // a pattern leaves it out
		case latest == nil:
			s.Missing = append(s.Missing, name)
		case latest.Date.After(s.latest):
			s.latest = latest.Date
		}
	}
	x, err := s.View.Open(s.View.LatestAttempt())
	if x == nil {
		return err
	}
	// A count above that of from is of another stream by that name, as when a mount has been pointed elsewhere.
	if x.Start().Stream == s.From && x.Seen[s.From] <= s.inputs[s.From].Commits() {
		s.watermark = x.Seen[s.From]
	}
	return nil
}

// Seen returns what a new result records as [extracts.Manifest.Seen]. With done, it moves the watermark on.
func (s *Stream) Seen(done bool) map[string]int {
	seen := map[string]int{}
	for name, view := range s.inputs {
		seen[name] = view.Commits()
	}
	if !done {
		seen[s.From] = s.watermark
	}
	return seen
}

// Unfinished reports whether a task, left as it is, must hold the watermark back.
func (s *Stream) Unfinished(t Task) bool {
	return t.State == Due || t.State == Failed ||
		slices.Contains(t.Stored.Tags, PartialTag) && s.survey.project.Now().Sub(t.Date) < partialFor
}

// Basis sums up what an attempt at a result depends on. See [extracts.Failure].
func (s *Stream) Basis(t Task) (string, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, t.From, s.Params, s.survey.project.Zone, s.Unreadable)
	for _, script := range project.Texts(s.Scripts) {
		fmt.Fprintf(hash, "%q", script.Source)
	}
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		latest, err := s.inputs[name].LatestAt(t.AsOf)
		if err != nil {
			return "", err
		}
		if latest != nil {
			fmt.Fprintln(hash, name, latest.Number, latest.Revision, latest.Tags)
		}
		if t.Newest {
			fmt.Fprintln(hash, s.inputs[name].Commits())
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil)), nil
}

// pairing is the extracts of from since some date, and their results.
type pairing struct {
	starts  []extracts.Entry        // the completed ones, oldest first
	results []extracts.Result       // newest first
	byStart map[int]extracts.Result // by the number in from
	pruned  map[int]bool            // the extracts of from that went for their age
}

func (s *Stream) pair(since time.Time) (*pairing, error) {
	starts, err := s.inputs[s.From].Results(since)
	if err != nil {
		return nil, err
	}
	p := &pairing{byStart: map[int]extracts.Result{}, pruned: map[int]bool{}}
	if p.results, err = s.View.Results(since); err != nil {
		return nil, err
	}
	// Format version 1 made several results for one extract. The one that counts is the newest completed one.
	worth := func(r extracts.Result) int {
		return slices.Index([]bool{r.Number == 0, r.Deleted, r.Status == extracts.Failed, true}, true)
	}
	unlinked := map[int64]extracts.Result{}
	for _, r := range p.results {
		if r.From.Stream == s.From && worth(r) > worth(p.byStart[r.From.Number]) {
			p.byStart[r.From.Number] = r
		} else if r.Pruned && r.From.Stream == "" {
			unlinked[r.Date.Unix()] = r
		}
	}
	for _, start := range slices.Backward(starts) {
		if p.pruned[start.Number] = start.Pruned; start.Deleted || start.Status != extracts.Completed {
			continue
		}
		p.starts = append(p.starts, start.Entry)
		if p.byStart[start.Number].Number == 0 {
			p.byStart[start.Number] = unlinked[start.Date.Unix()]
		}
	}
	return p, nil
}

// results is [Stream.Tasks] for a computed stream.
func (s *Stream) results(scope Scope) ([]Task, error) {
	commits, err := s.inputs[s.From].CommittedAfter(s.watermark)
	if err != nil {
		return nil, err
	}
	since, err := s.recentSince(commits)
	if err != nil {
		return nil, err
	}
	unseen := map[int]bool{}
	for _, e := range commits {
		unseen[e.Number] = true
	}
	first := since
	if scope == Whole {
		first = time.Time{}
	}
	p, err := s.pair(first)
	if err != nil {
		return nil, err
	}
	var tasks []Task
	for i := range p.starts {
		t := s.task(p, i)
		j := judge{s, &t, p.byStart[t.From.Number], unseen[t.From.Number], !p.starts[i].Date.Before(since), scope}
		if j.result.Pruned && !t.Newest {
			continue
		}
		if err := j.decide(p); err != nil {
			return nil, err
		}
		if err := s.noteWaits(&t); err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	if scope == Whole {
		tasks = append(s.surplus(p), tasks...)
	}
	return tasks, nil
}

// recentSince returns the date from which on results may be due: that of the extract of from before the earliest of
// these commits, or else of its latest.
func (s *Stream) recentSince(commits []extracts.Entry) (time.Time, error) {
	from := s.inputs[s.From]
	latest, err := from.Latest()
	if latest == nil {
		return time.Time{}, err
	}
	earliest := slices.MaxFunc(append(commits, *latest), extracts.NewestFirst).Date
	before, err := from.LatestAt(earliest.Add(-time.Nanosecond))
	if before == nil {
		return time.Time{}, err
	}
	return before.Date, err
}

// task describes the result for one extract of from, but for its state.
func (s *Stream) task(p *pairing, i int) Task {
	start := p.starts[i]
	t := Task{Date: start.Date, From: start.AsStart(s.From), AsOf: s.endOfDay(start.Date), Newest: i == len(p.starts)-1}
	if r := p.byStart[start.Number]; !r.Deleted {
		t.Stored = r.Entry
	}
	if !t.Newest {
		if next := p.starts[i+1].Date; next.Equal(t.Date) {
			t.AsOf = t.Date
		} else if !next.After(t.AsOf) {
			t.AsOf = next.Add(-time.Nanosecond)
		}
		return t
	}
	// Format version 1 dated a result like its newest input. While such a one is left, this one must not fall behind it.
	for _, r := range p.results {
		if !r.Deleted && r.Status == extracts.Completed && r.From.Rank == 0 && r.Number != t.Stored.Number && r.Date.After(t.Date) {
			t.Date = r.Date
		}
	}
	t.AsOf = s.latest
	return t
}

// ResultFor returns the number that a computed stream's result for an extract of from has or would get, and the time as
// of which it sees its inputs.
func (v *Survey) ResultFor(stream string, start int) (number int, asOf time.Time, err error) {
	if !v.project.IsComputed(stream) {
		return 0, asOf, nil
	}
	s, err := v.Stream(stream)
	if err != nil {
		return 0, asOf, err
	}
	pairs, err := s.pair(time.Time{})
	if err != nil {
		return 0, asOf, err
	}
	if i := slices.IndexFunc(pairs.starts, func(e extracts.Entry) bool { return e.Number == start }); i >= 0 {
		t := s.task(pairs, i)
		number, asOf = t.Stored.Number, t.AsOf.In(v.project.Zone)
	}
	return cmp.Or(number, s.View.NextNumber()), asOf, nil
}

// judge decides the state of one result.
type judge struct {
	*Stream
	task   *Task
	result extracts.Result
	unseen bool // its extract of from has a commit past the watermark
	recent bool
	scope  Scope
}

func (j judge) decide(p *pairing) error {
	t := j.task
	switch {
	case t.Stored.Number == 0:
		if freed, err := j.inputs[j.From].IsFreed(t.From.Number); err != nil || freed && !t.Newest {
			return err // it is past keep_days, like a result that is pruned
		}
		t.State, t.Why = Stale, extracts.Name(j.From, t.From.Number)+" has no result"
		if t.Newest || j.unseen && !j.result.Deleted {
			t.State = Due
		}
		return nil
	case t.Stored.HasFailed():
		return j.decideFailed()
	}
	last := slices.IndexFunc(p.results, func(r extracts.Result) bool { return !r.Deleted && r.From.Stream == j.From })
	follows := j.recent && (t.Newest || p.results[last].Number == t.Stored.Number || slices.Contains(t.Stored.Tags, PartialTag))
	revised := j.unseen && t.Stored.From.Revision != t.From.Revision
	if !follows && !revised && j.scope == Recent {
		return nil
	}
	x, err := j.View.Extract(t.Stored.Number, 0)
	if err != nil {
		return err
	}
	if follows || revised {
		inputs := slices.DeleteFunc(slices.Clone(x.Inputs), func(in extracts.Input) bool { return !follows && in.Role != extracts.FromRole })
		if t.Why, err = j.changed(*t, inputs); t.Why != "" || err != nil {
			t.State = Due
			return err
		}
	}
	if j.scope == Recent {
		return nil
	}
	if err = j.checkStale(t, x); t.State == Current && !t.Date.Equal(t.Stored.Date) {
		t.State, t.Why = Stale, "it is not dated like its extract of "+j.From
	}
	return err
}

func (j judge) decideFailed() error {
	t := j.task
	basis, err := j.Basis(*t)
	if err != nil {
		return err
	}
	if t.State, t.Why = Failed, t.Stored.Failure.Error; t.Why == "" { // format version 1 has it only in the manifest
		x, err := j.View.Extract(t.Stored.Number, 0)
		if err != nil {
			return err
		}
		t.Why = x.Error
	}
	if j.recent && basis != t.Stored.Failure.Basis {
		t.State, t.Why = Due, "it has failed, and its scripts or inputs have changed since"
	}
	return nil
}

// surplus returns the completed extracts that are not the result for an extract of from.
func (s *Stream) surplus(p *pairing) (tasks []Task) {
	alive := map[int]bool{}
	for _, start := range p.starts {
		alive[start.Number] = true
	}
	for _, r := range slices.Backward(p.results) {
		t, start := Task{Stored: r.Entry, State: Surplus, Date: r.Date}, extracts.Name(r.From.Stream, r.From.Number)
		switch {
		case r.Deleted || r.Status != extracts.Completed:
		case r.From.Stream != s.From:
			t.Why = fmt.Sprintf("made from %s, and not from %s", cmp.Or(r.From.Stream, "a file"), s.From)
		case p.byStart[r.From.Number].Number != r.Number:
			t.Why = "a duplicate: a later extract is the result for the same one of " + s.From
		case !alive[r.From.Number] && !p.pruned[r.From.Number]:
			t.Why = "made from " + start + ", which is deleted"
		}
		if t.Why != "" {
			tasks = append(tasks, t)
		}
	}
	return tasks
}
