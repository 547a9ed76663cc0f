package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// job says which extracts of a stream to make, and how.
type job struct {
	scope  backlog.Scope
	wanted func(backlog.Task) bool
	// forced makes them wait for no slot, since they were asked for by name. The newest then gets the tags.
	forced bool
	tags   []string
	// mayChangeColumns lets a new revision of a sound extract have other columns.
	mayChangeColumns bool
}

// work makes the wanted extracts of a stream whose lock is held, in date order. One that fails holds up no other, unless
// the cause is the machine's.
func (op *operation) work(stream string, j job) error {
	var failures []error
	var floor *backlog.Task
	// An extract may read earlier ones of its own stream, so making one can change those after it.
	for again := true; again; {
		s, tasks, err := op.survey(stream, j.scope)
		if err != nil {
			op.broken[stream] = true
			return err
		}
		if len(s.Missing) > 0 {
			op.noteWaiting(stream, s.Missing...)
			return nil
		}
		round := round{job: j, op: op, stream: s}
		for _, t := range tasks {
			fresh := floor == nil || t.State != backlog.Current && t.State != backlog.Failed && isAfter(t, *floor)
			round.add(t, fresh && j.wanted(t) && !op.gaveUp[keyOf(stream, t)])
		}
		failures = append(failures, round.run()...)
		if floor == nil && len(round.waitsFor) > 0 {
			op.noteWaiting(stream, round.waitsFor...)
		}
		floor, again = round.first, round.readsItself && !op.broken[stream]
	}
	return firstOfEach(failures)
}

func isAfter(a, b backlog.Task) bool {
	order := func(t backlog.Task) extracts.Entry {
		return extracts.Entry{Number: t.Stored.Number, Date: t.Date, From: t.From}
	}
	return extracts.NewestFirst(order(a), order(b)) < 0
}

// keyOf names a task. A result goes by the number of its extract of from, since it may have none of its own yet.
func keyOf(stream string, t backlog.Task) extracts.Ref {
	return extracts.Ref{Stream: stream, Number: cmp.Or(t.From.Number, t.Stored.Number)}
}

func nameOf(stream string, t backlog.Task) string {
	if t.Stored.Number == 0 {
		return fmt.Sprintf("the result of %q for %s", stream, t.From.Ref())
	}
	return extracts.Name(stream, t.Stored.Number)
}

// round is one pass of [operation.work] over a stream's tasks.
type round struct {
	job
	op     *operation
	stream *backlog.Stream

	tasks    []backlog.Task // those to make
	waitsFor []string
	// unfinished says that a task is left which the next refresh must find again.
	unfinished bool

	first       *backlog.Task // that was made
	readsItself bool
}

func (r *round) add(t backlog.Task, wanted bool) {
	if r.forced {
		t.WaitsFor, t.Without = nil, slices.Concat(t.WaitsFor, t.Without)
	}
	if wanted && len(t.WaitsFor) == 0 {
		r.tasks = append(r.tasks, t)
		return
	}
	if wanted {
		r.waitsFor = slices.Compact(slices.Sorted(slices.Values(append(r.waitsFor, t.WaitsFor...))))
	}
	r.unfinished = r.unfinished || r.stream.Unfinished(t)
}

func (r *round) run() (failures []error) {
	for i, t := range r.tasks {
		err := r.make(i)
		r.unfinished = r.unfinished || err != nil || len(t.Without) > 0
		if err != nil {
			r.op.gaveUp[keyOf(r.stream.Name, t)] = true
			if len(r.tasks) > 1 || !t.Newest {
				err = &remakeError{name: nameOf(r.stream.Name, t), err: err}
			}
			if failures = append(failures, err); IsTransient(err) || r.op.ctx.Err() != nil {
				r.op.broken[r.stream.Name] = true
				break
			}
			continue
		}
		if r.first == nil {
			r.first = &t
		}
		made := r.op.outcomes[len(r.op.outcomes)-1]
		r.readsItself = r.readsItself ||
			slices.ContainsFunc(made.Inputs, func(in extracts.Input) bool { return in.Stream == r.stream.Name })
	}
	return failures
}

func (r *round) make(i int) error {
	t := r.tasks[i]
	b, err := r.op.begin(r.stream.Name, t.Stored.Number)
	if err != nil {
		return err
	}
	defer b.Close()
	if b.unasked = !r.forced; len(r.tasks) > 1 {
		b.position = fmt.Sprintf(" (%d of %d)", i+1, len(r.tasks))
	}
	b.mayDropColumns = b.mayDropColumns || r.mayChangeColumns && t.Stored.Number > 0 && !t.Stored.HasFailed()
	if r.stream.Computed() {
		return r.compute(b, t)
	}
	return b.rerun(b.Previous, false)
}

// compute makes a result: a revision of the stored one, if there is one.
func (r *round) compute(b *build, t backlog.Task) error {
	op, s := r.op, r.stream
	basis, err := s.Basis(t)
	if err != nil {
		return err
	}
	b.scripts, b.Recipe.Scripts, b.snapshot = s.Scripts, project.Texts(s.Scripts), s.Snapshot(t)
	b.Date, b.From, b.Seen = t.Date.In(op.Zone), t.From, s.Seen(t.Newest && !r.unfinished && len(t.Without) == 0)
	r.giveTags(b, t)
	failure := s.Unreadable
	if failure == nil {
		failure = b.runFrom(t.From.Ref())
	}
	if failure == nil {
		return b.commit()
	}
	b.Seen, b.Failure = s.Seen(false), extracts.Failure{Error: failure.Error(), Basis: basis}
	switch {
	case IsTransient(failure) || op.ctx.Err() != nil:
		return failure
	case t.Stored.Status != extracts.Completed && t.Stored.Failure != b.Failure:
		b.Tags = t.Stored.Tags
		return b.keepFailed(failure)
	case t.State == backlog.Due || t.State == backlog.Failed && t.Stored.Failure != b.Failure:
		return errors.Join(failure, op.Library.Store.NoteFailure(op.ctx, extracts.Ref{Stream: s.Name, Number: b.Number}, b.Failure))
	}
	return failure
}

// giveTags gives a result the tags that it was fetched with before, and those of the request.
func (r *round) giveTags(b *build, t backlog.Task) {
	if b.Previous != nil {
		b.Recipe.Tags = b.Previous.Recipe.Tags.Without(backlog.PartialTag)
	}
	if t.Newest && r.forced {
		b.Recipe.Tags = b.Recipe.Tags.With(r.tags...)
	}
	if len(t.Without) > 0 {
		b.Recipe.Tags = b.Recipe.Tags.With(backlog.PartialTag)
	}
}
