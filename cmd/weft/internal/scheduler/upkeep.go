package scheduler

import (
	"context"
	"time"

	"github.com/weft/weft/cmd/weft/internal/fetch"
)

const (
	refreshRounds = 10
	pruneRounds   = 3600
)

// keepUp does what has no slot, until ctx ends. Both tasks take the store's locks and change nothing the second time,
// so every worker can do them.
func (s *Scheduler) keepUp(ctx context.Context) {
	refreshing, pruning := complaint{log: s.log, message: "cannot refresh"}, complaint{log: s.log, message: "cannot prune"}
	var pruned time.Time
	for {
		refreshing.note(ctx, s.refresh(ctx))
		// An edit that could not be loaded may have raised keep_days.
		if !s.faulty.Load() && time.Since(pruned) >= pruneRounds*s.pace.round {
			pruned = time.Now()
			pruning.note(ctx, s.prune(ctx, s.last.Load().behind))
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(refreshRounds * s.pace.round):
		}
	}
}

// refresh lets computed streams follow what no fetch of this project has told them: a mounted project, a mended script.
func (s *Scheduler) refresh(ctx context.Context) error {
	outcomes, err := fetch.Refresh(ctx, s.Project(), fetch.Options{})
	s.logOutcomes(outcomes)
	return err
}

// prune applies keep_days as of the oldest slot that is under way, so that a catch-up keeps what it has yet to join.
func (s *Scheduler) prune(ctx context.Context, asOf time.Time) error {
	p := *s.Project()
	p.Now = func() time.Time { return asOf }
	removed, err := p.Prune(ctx, false)
	for _, ref := range removed {
		s.log.Info("pruned", "stream", ref.Stream, "extract", ref.String())
	}
	return err
}
