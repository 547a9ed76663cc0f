package scheduler

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/internal/web"
)

// roundTimeout keeps a lost connection from stopping the rounds for good.
const roundTimeout = time.Minute

// round takes over dead workers' jobs, makes a plan and carries it out, all or nothing.
func (s *Scheduler) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	l, previous := s.layout.Load(), s.last.Load()
	p := &plan{layout: l, history: l.history(), restarted: previous == nil, faulty: s.faulty.Load()}
	var dead []*job
	err := s.queue.exclusively(ctx, s.queue.name, func(tx *sql.Tx) error {
		jobs, err := s.queue.jobs(ctx, tx)
		if err != nil {
			return err
		}
		if p.now, err = s.queue.now(ctx, tx, l.Now); err != nil {
			return err
		}
		dead = s.silent(jobs)
		for _, j := range dead {
			if err := s.queue.takeOver(ctx, tx, j); err != nil {
				return err
			}
		}
		p.make(jobs)
		return s.queue.apply(ctx, tx, p)
	})
	if errors.Is(err, rivertype.ErrJobRunning) {
		return s.round(ctx) // River has begun a retry that the plan meant to remove
	}
	if err != nil {
		s.pulses = nil // live workers may have been cut off just as long
		return err
	}
	p.made = time.Now()
	s.last.Store(p)
	s.logTakeovers(p, dead)
	s.logPlan(p, previous)
	return nil
}

func (s *Scheduler) about(p *plan, stream string, at time.Time) *slog.Logger {
	return s.log.With("stream", stream, "slot", at.In(p.Zone).Format(time.RFC3339))
}

func (s *Scheduler) logTakeovers(p *plan, dead []*job) {
	for _, j := range dead {
		s.metrics.takeovers().Inc()
		if log := s.about(p, j.Stream, j.At); j.isFatal() {
			log.Error(notRetried, "error", deathMessage)
		} else {
			log.Warn("taking over from a worker that has gone silent")
		}
	}
}

// logPlan logs what is new since the previous round. After a start, that is all that needs attention.
func (s *Scheduler) logPlan(p, previous *plan) {
	for _, first := range p.overflows {
		s.metrics.skips(first.Stream).Inc()
		s.about(p, first.Stream, first.At).Warn("skipping from this slot on, because more were missed than catch_up allows",
			"catch_up", p.streams[first.Stream].CatchUpLimit())
	}
	for _, j := range p.skipped {
		s.metrics.skips(j.Stream).Inc()
		s.about(p, j.Stream, j.At).Warn("giving up a slot that later ones have left behind")
	}
	known := map[slot][]string{}
	if previous != nil {
		for _, blocked := range previous.blocked {
			known[newSlot(blocked.Stream, blocked.At)] = blocked.WaitsFor
		}
	}
	for _, blocked := range p.blocked {
		if !slices.Equal(known[newSlot(blocked.Stream, blocked.At)], blocked.WaitsFor) {
			s.about(p, blocked.Stream, blocked.At).Warn("waiting for a failed input", "inputs", strings.Join(blocked.WaitsFor, ","))
		}
	}
	if previous == nil || previous.layout != p.layout {
		s.logOpen(p)
	}
}

func (s *Scheduler) logOpen(p *plan) {
	for _, open := range p.open {
		if log := s.about(p, open.Stream, open.At); open.At.After(p.now) {
			log.Info("next slot")
		} else if open.State == web.Failed {
			log.Error("a slot is still failed", "error", open.Error)
		}
	}
}
