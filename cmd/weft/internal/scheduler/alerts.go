package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/alert"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
)

// sendAlerts looks for changes and sends their alerts until ctx ends. Every worker does, since the store keeps them
// from sending one twice. It has a goroutine of its own, so that a long refresh delays no alert.
func (s *Scheduler) sendAlerts(ctx context.Context) {
	every(ctx, refreshTicks*s.timing.tick, s.alertDue, func() {
		p := s.Project()
		s.logOnce(ctx, "cannot look for alerts", s.alerts.Look(ctx, p))
		s.logOnce(ctx, "cannot send an alert", s.alerts.Send(ctx, p))
	})
}

// noteEnd queues the alerts of a slot that is not tried again. That comes before the queue learns of the end, so a
// worker that dies in between loses none.
func (s *Scheduler) noteEnd(ctx context.Context, l *layout, stream string, at time.Time, err error) {
	// The store has the failures of exports.
	own := slices.DeleteFunc(slices.Clone(unjoin(err)), errs.Has[*fetch.ExportError])
	s.logOnce(ctx, "cannot note an alert", s.alerts.Note(ctx, l.Project, alert.Fetch{Stream: stream, Slot: at, Err: errors.Join(own...)}))
	select {
	case s.alertDue <- struct{}{}:
	default:
	}
}

// retryTime returns how long a stream's retries take together. An export that fails for so long has failed for good.
func (s *Scheduler) retryTime(name string) (total time.Duration) {
	if stream := s.Project().Streams[name]; stream != nil {
		for attempt := range stream.RetryLimit() {
			total += s.timing.pauseAfter(attempt + 1)
		}
	}
	return total
}
