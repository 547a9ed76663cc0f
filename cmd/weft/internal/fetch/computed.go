package fetch

import (
	"context"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/project"
)

// Refresh makes the results that are due, and writes the exports that are due: in the named streams and the computed
// ones that read them, or else in all. It does not try again what has failed, until an input or a script changes.
func Refresh(ctx context.Context, p *project.Project, o Options, streams ...string) ([]*Outcome, error) {
	return runOperation(ctx, p, o, func(op *operation) error {
		if len(streams) == 0 {
			op.concern(watched, op.graph.Order...)
		} else {
			clear(op.interest)
			op.concern(awaited, streams...)
		}
		return nil
	})
}

// survey returns a stream as it is now, and its tasks.
func (op *operation) survey(name string, scope backlog.Scope) (*backlog.Stream, []backlog.Task, error) {
	s, err := backlog.New(op.Project, op.graph, op.Slots()).Stream(name)
	if err != nil {
		return nil, nil, err
	}
	tasks, err := s.Tasks(scope)
	return s, tasks, err
}

// refreshInputs makes the due results of the computed streams that a stream reads, before it reads them.
func (op *operation) refreshInputs(name string) { op.refresh(op.graph.Upstream(name, op.IsComputed)) }

// refresh makes the due results of these streams, which are in the graph's order.
func (op *operation) refresh(names []string) {
	for _, name := range names {
		if !op.IsComputed(name) || op.refreshed[name] || op.skips(name) || op.heldUp(name) {
			continue
		}
		if err := op.refreshStream(name); err != nil {
			op.sideError(name, &RefreshError{name, err})
		}
	}
}

// heldUp reports whether an input has failed in a way that the store does not show, and passes that on.
func (op *operation) heldUp(name string) bool {
	broken := slices.DeleteFunc(slices.Clone(op.graph.Reads[name]), func(input string) bool { return !op.broken[input] })
	if len(broken) > 0 {
		op.broken[name] = true
		op.noteWaiting(name, broken...)
	}
	return len(broken) > 0
}

func (op *operation) refreshStream(name string) error {
	retry := op.interest[name] == retried
	wanted := func(t backlog.Task) bool {
		caughtUp := slices.Contains(t.Stored.Tags, backlog.PartialTag) && op.Slots() != nil && len(t.Without)+len(t.WaitsFor) == 0
		return t.State == backlog.Due || t.Newest && (caughtUp || retry && t.State == backlog.Failed)
	}
	// Most often there is nothing to do. A fetch of an input must still wait for a writer that may not have seen it.
	if !retry {
		if _, tasks, err := op.survey(name, backlog.Recent); err == nil && !slices.ContainsFunc(tasks, wanted) {
			return nil
		}
	}
	return op.locked(name, op.interest[name] >= awaited, func() error { return op.work(name, job{wanted: wanted}) })
}
