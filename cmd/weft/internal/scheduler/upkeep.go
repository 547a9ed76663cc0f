package scheduler

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/internal/durable"
)

const (
	refreshTicks = 10
	pruneTicks   = 3600
)

// refreshAndPrune does the work that has no slot, until ctx ends. Both tasks take the store's locks and change nothing
// the second time, so every worker does them. River's periodic jobs would run only for the one project whose worker
// leads the database.
func (s *Scheduler) refreshAndPrune(ctx context.Context) {
	var pruned time.Time
	every(ctx, refreshTicks*s.timing.tick, s.slotEnded, func() {
		// This is how computed streams notice what no fetch tells them: a mounted project, a corrected script, or the
		// end of a wait.
		outcomes, err := fetch.Refresh(ctx, s.Project(), s.options())
		s.logOutcomes(outcomes)
		s.logOnce(ctx, "cannot refresh", err)

		// An edit that could not be loaded may have raised keep_days.
		if s.ReloadError() != nil || time.Since(pruned) < pruneTicks*s.timing.tick {
			return
		}
		pruned = time.Now()
		// Days count from the oldest slot under way, so that a catch-up keeps what it has yet to join.
		p, asOf := *s.Project(), s.lastPlan.Load().oldestUnderWay
		p.Now = func() time.Time { return asOf }
		removed, err := backlog.Prune(ctx, &p, false)
		for _, ref := range slices.Concat(removed.Deleted, removed.Freed) {
			s.Log.Info("pruned", "stream", ref.Stream, "extract", ref.String())
		}
		s.logOnce(ctx, "cannot prune", err)
	})
}

// options makes computed streams wait for the slots that were open in the last round, except for some that have ended.
func (s *Scheduler) options(ended ...slot) fetch.Options {
	return fetch.Options{Slots: func() []agenda.Slot {
		return slices.DeleteFunc(slices.Clone(s.lastPlan.Load().open), func(open agenda.Slot) bool {
			return slices.Contains(ended, newSlot(open.Stream, open.At))
		})
	}}
}

// publish tells other commands which slots are open, when that changes and now and then to show that it still holds.
func (s *Scheduler) publish(p *plan) error {
	text, err := json.Marshal(p.open)
	if err != nil || bytes.Equal(text, s.published) && time.Since(s.publishedAt) < 10*time.Second {
		return err
	}
	s.published, s.publishedAt = text, time.Now()
	return durable.WriteBytes(agenda.Path(p.StoreDir), text)
}

// every calls do at once, and again after each pause or signal, until ctx ends.
func every(ctx context.Context, pause time.Duration, signal <-chan struct{}, do func()) {
	for do(); ; do() {
		select {
		case <-ctx.Done():
			return
		case <-signal:
		case <-time.After(pause):
		}
	}
}
