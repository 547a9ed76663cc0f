// Package scheduler runs each stream's fetch on its schedule, as River jobs on SQLite or PostgreSQL.
//
// A slot is one job. River's own cron forgets what it missed and its jobs cannot wait for each other, so jobs are
// inserted as pending, and a round decides what exists and what starts. Every worker holds a round each second, and
// after each job, in one transaction under one lock. A round depends only on the project, the queue, the store and
// the time, so it does not matter which worker holds it, or that one dies. River hands out the started jobs and
// retries them. That a slot is committed once is the store's promise, not the queue's.
package scheduler

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/riverqueue/river"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/internal/engine"
)

// DefaultJobs is how many fetches a worker runs at once.
const DefaultJobs = 8

// Options say how a worker runs.
type Options struct {
	// Database is a PostgreSQL URL. The default is SQLite, in the store.
	Database string
	// Jobs is how many fetches run at once. They share the project's memory budget.
	Jobs int
	Log  *slog.Logger
}

// pace is a worker's timing, which tests quicken.
type pace struct {
	// round is the time between two rounds, and backOff the pause before the first retry.
	round, backOff time.Duration
	// grace is how long fetches may go on after a stop, before they are put back.
	grace time.Duration
}

// The grace leaves time to clean up before Docker's kill, which comes after 10 seconds.
var usualPace = pace{round: time.Second, backOff: 10 * time.Second, grace: 5 * time.Second}

// Scheduler is one worker.
type Scheduler struct {
	options Options
	pace    pace
	limits  engine.Limits
	log     *slog.Logger
	metrics counters
	queue   *queue

	layout atomic.Pointer[layout]
	// faulty says that the project's latest edit could not be loaded.
	faulty atomic.Bool
	// last is the plan of the last round that succeeded.
	last atomic.Pointer[plan]

	// Only the rounds use these.
	editions editions
	pulses   map[pulse]time.Time
}

// Open connects to the queue, and sets it up if it is new. Close the scheduler.
func Open(ctx context.Context, p *project.Project, o Options) (*Scheduler, error) {
	return open(ctx, p, o, usualPace)
}

func open(ctx context.Context, p *project.Project, o Options, pace pace) (s *Scheduler, err error) {
	o.Jobs = cmp.Or(o.Jobs, DefaultJobs)
	s = &Scheduler{options: o, pace: pace, limits: p.Limits, log: o.Log, metrics: counters{metrics.NewSet()}}
	s.editions.loaded = edition(p)
	if err := s.load(p); err != nil {
		return nil, err
	}
	if s.queue, err = s.openQueue(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Close disconnects from the queue.
func (s *Scheduler) Close() error { return s.queue.Close() }

// Project returns the project as it was last loaded.
func (s *Scheduler) Project() *project.Project { return s.layout.Load().Project }

// Queue returns the name of the queue, which is the same for all workers on one store.
func (s *Scheduler) Queue() string { return s.queue.name }

// Slots returns the slots that have come and are not done, and each stream's next.
func (s *Scheduler) Slots(context.Context) ([]agenda.Slot, error) {
	if err := s.trouble(); err != nil {
		return nil, err
	}
	return slices.Clone(s.last.Load().open), nil
}

func (s *Scheduler) trouble() error {
	if last := s.last.Load(); last == nil || time.Since(last.made) > healthyRounds*s.pace.round {
		return errors.New("the scheduler cannot reach its queue; see its log")
	}
	return nil
}

// Run works until ctx ends, and returns when running fetches have ended or are back in the queue. It calls ready
// after the first round. Once that has succeeded, it outlasts any failure of the database.
func (s *Scheduler) Run(ctx context.Context, ready func()) error {
	ended, unsubscribe := s.queue.client.Subscribe(
		river.EventKindJobCompleted, river.EventKindJobFailed, river.EventKindJobCancelled)
	defer unsubscribe()
	if err := s.round(ctx); err != nil {
		return err
	}
	if err := s.queue.client.Start(ctx); err != nil {
		return err
	}
	ready()
	var upkeep sync.WaitGroup
	upkeep.Go(func() { s.keepUp(ctx) })
	s.holdRounds(ctx, ended)
	s.log.Info("stopping")
	upkeep.Wait()
	select {
	case <-s.queue.client.Stopped():
		return nil
	case <-time.After(s.pace.grace + s.pace.grace/2 + time.Second):
		return errors.New("the queue did not answer; running slots will be taken over")
	}
}

func (s *Scheduler) holdRounds(ctx context.Context, jobEnded <-chan *river.Event) {
	planning := complaint{log: s.log, message: "cannot reach the queue"}
	// Slots are whole seconds, so the rounds are too.
	nextTick := func() <-chan time.Time {
		return time.After(time.Until(time.Now().Truncate(s.pace.round).Add(s.pace.round)))
	}
	for tick := nextTick(); ; {
		select {
		case <-ctx.Done():
			return
		case <-jobEnded:
			for len(jobEnded) > 0 {
				<-jobEnded
			}
		case <-tick:
			tick = nextTick()
			s.noticeEdits()
		}
		planning.note(ctx, s.round(ctx))
	}
}
