package fetch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// Selection says which stale extracts to remake.
type Selection struct {
	// Streams stand for themselves and all that read them. The default is all.
	Streams []string
	// Since, if set, leaves older extracts as they are.
	Since time.Time
}

func (s Selection) wants(t backlog.Task) bool {
	return t.State == backlog.Due || (t.State == backlog.Stale || t.State == backlog.Failed) && !t.Date.Before(s.Since)
}

// RerunStale remakes what is stale, due or failed, inputs before their readers and in date order, and then writes the
// exports. It goes on past an extract that cannot be remade, and names each in its error.
func RerunStale(ctx context.Context, p *project.Project, s Selection, o Options) ([]*Outcome, error) {
	return runOperation(ctx, p, o, func(op *operation) error { return op.rerunStale(s) })
}

func (op *operation) rerunStale(s Selection) error {
	names, err := op.withWork(s)
	if err != nil {
		return err
	}
	if len(s.Streams) > 0 {
		clear(op.interest)
	}
	if err := op.hold(names...); err != nil {
		return err
	}
	op.concern(retried, s.Streams...)
	cyclic := slices.ContainsFunc(names, func(name string) bool { return len(op.graph.Following(name)) > 0 })
	var failures []error
	// Among streams that read each other, each pass carries a change at least one extract further in time.
	for reached := (time.Time{}); ; {
		before := len(op.outcomes)
		for _, name := range names {
			if op.refreshed[name] = true; !op.heldUp(name) && op.ctx.Err() == nil {
				failures = append(failures, op.work(name, job{scope: backlog.Whole, wanted: s.wants, mayChangeColumns: s.Since.IsZero()}))
			}
		}
		made := slices.DeleteFunc(slices.Clone(op.outcomes[before:]), func(o *Outcome) bool { return !o.IsNew() })
		if !cyclic || len(made) == 0 {
			break
		}
		earliest := slices.MinFunc(made, func(a, b *Outcome) int { return a.Date.Compare(b.Date) }).Date
		if !earliest.After(reached) {
			return errors.Join(append(failures, errors.New("streams that read each other's later extracts keep each other stale"))...)
		}
		reached = earliest
	}
	for _, o := range op.outcomes {
		if len(o.WaitsFor) > 0 && op.hasWork(o.Stream, s) {
			failures = append(failures, fmt.Errorf("%q is not up to date, because it waits for %s", o.Stream, o.WaitsFor[0]))
		}
	}
	op.sideErrors = append(op.sideErrors, failures...)
	return nil
}

// withWork returns the selected streams that have something to remake, and all that read them, in order.
func (op *operation) withWork(s Selection) ([]string, error) {
	selected, all := op.graph.Order, func(string) bool { return true }
	for _, name := range s.Streams {
		if _, err := op.Stream(name); err != nil {
			return nil, err
		}
		selected = op.graph.Downstream(s.Streams, all)
	}
	idle := func(name string) bool { return !op.hasWork(name, s) }
	return op.graph.Downstream(slices.DeleteFunc(slices.Clone(selected), idle), all), nil
}

// hasWork is true also for a stream that cannot be read, so that the work on it reports why.
func (op *operation) hasWork(name string, s Selection) bool {
	_, tasks, err := op.survey(name, backlog.Whole)
	return err != nil || slices.ContainsFunc(tasks, s.wants)
}

// RerunRange is [Rerun] for the extracts of a stream from one number to another, in date order.
func RerunRange(ctx context.Context, p *project.Project, r extracts.Range, o Options) ([]*Outcome, error) {
	if _, err := p.Stream(r.Stream); err != nil {
		return nil, err
	}
	return runOperation(ctx, p, o, func(op *operation) error {
		if err := op.hold(r.Stream); err != nil {
			return err
		}
		return op.rerunRange(r)
	})
}

func (op *operation) rerunRange(r extracts.Range) error {
	found, surplus := false, ""
	err := op.work(r.Stream, job{scope: backlog.Whole, forced: true, wanted: func(t backlog.Task) bool {
		inside := r.First <= t.Stored.Number && t.Stored.Number <= r.Last
		if inside && t.State == backlog.Surplus {
			surplus = t.Why
			return false
		}
		found = found || inside
		return inside
	}})
	op.refreshed[r.Stream] = true
	switch {
	case found || err != nil || len(op.outcomes) > 0:
		return err
	case surplus != "":
		return fmt.Errorf("%s is surplus (%s); delete it, or rerun it with --as-recorded", r, surplus)
	}
	return fmt.Errorf("%w: %s", extracts.ErrNotFound, r)
}
