package fetch

import (
	"cmp"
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
		all, err := p.Library.Store.Deletable(refs, withResults)
		if err != nil {
			return err
		}
		survivors, err := op.survivors(all)
		if err != nil {
			return err
		}
		// Their exports are made due before the delete, in case of a kill, and after it, in case another process has
		// written them in between.
		if err := op.markExportsDue(survivors); err != nil {
			return err
		}
		if err := p.Library.Store.Delete(ctx, all...); err != nil {
			return err
		}
		deleted = all
		clear(op.interest)
		var streams []string
		for _, ref := range all {
			streams = append(streams, ref.Stream)
		}
		if err := cmp.Or(op.hold(streams...), op.markExportsDue(survivors)); err != nil {
			return err
		}
		for _, name := range op.graph.Order {
			if op.refreshed[name] = true; withResults && op.interest[name] != ignored && op.IsComputed(name) {
				op.remakeMissing(name)
			}
		}
		return nil
	})
	return deleted, outcomes, err
}

// remakeMissing makes the results that are due or missing. Each result of a history holds all of it, so there the
// newest is enough.
func (op *operation) remakeMissing(name string) {
	if op.heldUp(name) {
		return
	}
	view, err := op.Library.View(name)
	older := err == nil && !view.IsHistory()
	wanted := func(t backlog.Task) bool {
		return t.State == backlog.Due || older && t.State == backlog.Stale && t.Stored.Number == 0
	}
	if err := op.work(name, job{scope: backlog.Whole, wanted: wanted}); err != nil {
		op.sideError(name, &RefreshError{name, err})
	}
}

func (op *operation) markExportsDue(refs []extracts.Ref) error {
	for _, ref := range refs {
		if err := op.Library.Store.SetExportDue(op.ctx, ref, true); err != nil {
			return err
		}
	}
	return nil
}

// survivors returns the extracts whose exports take the place of those that are about to go: of each stream, the newest
// that stays, and the newest that stays of the same day.
func (op *operation) survivors(going []extracts.Ref) (staying []extracts.Ref, _ error) {
	for _, name := range op.graph.Order {
		goes := func(e extracts.Entry) bool {
			return slices.Contains(going, extracts.Ref{Stream: name, Number: e.Number})
		}
		if len(op.Streams[name].Exports) == 0 || !slices.ContainsFunc(going, func(ref extracts.Ref) bool { return ref.Stream == name }) {
			continue
		}
		view, err := op.Library.View(name)
		if err != nil {
			return nil, err
		}
		entries, err := view.Entries()
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e extracts.Entry) bool { return e.Status != extracts.Completed })
		day := func(e extracts.Entry) string { return e.Date.In(op.Zone).Format(time.DateOnly) }
		lost := map[string]bool{}
		newest := len(entries) > 0 && goes(entries[0]) || view.HistoryRule() != nil && slices.ContainsFunc(entries, goes)
		for _, e := range entries {
			if goes(e) {
				lost[day(e)] = true
			} else if newest || lost[day(e)] {
				newest, lost[day(e)] = false, false
				staying = append(staying, extracts.Ref{Stream: name, Number: e.Number})
			}
		}
	}
	return staying, nil
}
