package fetch

import (
	"context"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// Delete removes extracts, and writes again the exports that held them. With results, it also removes the computed
// extracts that were built from them, and remakes those that are then missing. It returns all that it has removed.
func Delete(
	ctx context.Context, p *project.Project, refs []extracts.Ref, withResults bool, o Options,
) (deleted []extracts.Ref, _ []*Outcome, _ error) {
	outcomes, err := runOperation(ctx, p, o, func(op *operation) error {
		var streams []string
		for _, ref := range refs {
			streams = append(streams, ref.Stream)
		}
		op.narrow = true
		if err := op.hold(streams...); err != nil {
			return err
		}
		all, err := p.Library.Store.Deletable(refs, withResults)
		if err != nil {
			return err
		}
		if err := op.exportSurvivors(all); err != nil {
			return err
		}
		if err := p.Library.Store.Delete(ctx, all...); err != nil {
			return err
		}
		deleted = all
		for _, name := range op.graph.Order {
			if op.refreshed[name] = true; withResults && op.concerned[name] && op.Streams[name].Computed() {
				op.remakeMissing(name)
			}
		}
		return nil
	})
	return deleted, outcomes, err
}

// remakeMissing makes the results that are missing or due.
func (op *operation) remakeMissing(name string) {
	if op.heldUp(name) {
		return
	}
	wanted := func(t backlog.Task) bool { return t.State == backlog.Due || t.Stored.Number == 0 }
	if err := op.work(op.Streams[name], op.writers[name], backlog.Whole, wanted, nil); err != nil {
		op.sideError(name, &RefreshError{name, err})
	}
}

// exportSurvivors makes due the exports that take the place of those of extracts that are about to go: that of the
// stream's newest other extract, and of the newest on the same day. It comes first, so that a kill cannot lose it.
func (op *operation) exportSurvivors(going []extracts.Ref) error {
	for _, name := range op.graph.Order {
		goes := func(e extracts.Entry) bool { return slices.Contains(going, extracts.Ref{Stream: name, Number: e.Number}) }
		if len(op.Streams[name].Exports) == 0 || !op.concerned[name] {
			continue
		}
		view, err := op.Library.View(name)
		if err != nil {
			return err
		}
		entries, err := view.Entries()
		if err != nil {
			return err
		}
		entries = slices.DeleteFunc(entries, func(e extracts.Entry) bool { return e.Status != extracts.Completed })
		day := func(e extracts.Entry) string { return e.Date.In(op.Zone).Format(time.DateOnly) }
		lost, newest := map[string]bool{}, slices.ContainsFunc(entries, goes)
		for _, e := range entries {
			if goes(e) {
				lost[day(e)] = true
			} else if newest || lost[day(e)] {
				newest, lost[day(e)] = false, false
				if err := op.Library.Store.MarkExportDue(op.ctx, extracts.Ref{Stream: name, Number: e.Number}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
