package scheduler

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river/rivertype"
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
