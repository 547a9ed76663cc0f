package scheduler

import (
	"context"
	"time"

	"github.com/weft/weft/cmd/weft/internal/fetch"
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
	every(ctx, refreshTicks*s.timing.tick, func() {
		// This is how computed streams notice what no fetch tells them: a mounted project, or a corrected script.
		outcomes, err := fetch.Refresh(ctx, s.Project(), fetch.Options{})
		s.logOutcomes(outcomes)
		s.logOnce(ctx, "cannot refresh", err)

		// An edit that could not be loaded may have raised keep_days.
		if s.reloadFailed.Load() || time.Since(pruned) < pruneTicks*s.timing.tick {
			return
		}
		pruned = time.Now()
		// Days count from the oldest slot under way, so that a catch-up keeps what it has yet to join.
		p, asOf := *s.Project(), s.lastPlan.Load().oldestUnderWay
		p.Now = func() time.Time { return asOf }
		removed, err := p.Prune(ctx, false)
		for _, ref := range removed {
			s.Log.Info("pruned", "stream", ref.Stream, "extract", ref.String())
		}
		s.logOnce(ctx, "cannot prune", err)
	})
}

// every calls do at once, and again after each pause, until ctx ends.
func every(ctx context.Context, pause time.Duration, do func()) {
	for do(); ; do() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
