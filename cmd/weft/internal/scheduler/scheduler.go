package scheduler

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/alert"
	"github.com/weft/weft/cmd/weft/internal/project"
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

// timing holds a worker's intervals, which tests change.
type timing struct {
	tick                 time.Duration // between rounds, and between heartbeats
	deadAfter            int           // ticks without a heartbeat
	unhealthyAfter       time.Duration // without a successful round
	firstPause, maxPause time.Duration // before a retry
	// After a signal, fetches may go on for grace. The worker ends by stopLimit, before Docker's kill at 10 seconds.
	grace, stopLimit time.Duration
}

var defaultTiming = timing{
	tick: time.Second, deadAfter: 10, unhealthyAfter: 30 * time.Second, firstPause: 10 * time.Second, maxPause: time.Hour,
	grace: 5 * time.Second, stopLimit: 8500 * time.Millisecond,
}

// Scheduler is one worker.
type Scheduler struct {
	Options
	timing   timing
	original *project.Project // as given to Open, with the limits and the clock that a reload keeps
	queue    *queue
	counters *metrics.Set
	alerts   *alert.Monitor
	alertDue chan struct{} // asks for alerts to be sent

	layout      atomic.Pointer[layout]
	reloadError atomic.Pointer[error] // of the last edit
	cutOff      atomic.Bool           // the last round failed
	lastPlan    atomic.Pointer[plan]  // of the last round that succeeded
	lastErrors  sync.Map              // by log message
	slotEnded   chan struct{}         // asks for a refresh

	// Only the goroutine of the rounds uses these.
	ticks                    int
	firstSeen                map[heartbeat]int // the tick
	loadedDigest, seenDigest string            // of the project's files
	published                []byte
	publishedAt              time.Time
}

// Open connects to the queue, and sets it up if it is new. Close the scheduler.
func Open(ctx context.Context, p *project.Project, o Options) (*Scheduler, error) {
	return open(ctx, p, o, defaultTiming)
}

func open(ctx context.Context, p *project.Project, o Options, t timing) (s *Scheduler, err error) {
	o.Jobs = cmp.Or(o.Jobs, DefaultJobs)
	s = &Scheduler{Options: o, timing: t, original: p, counters: metrics.NewSet(), loadedDigest: projectDigest(p)}
	s.slotEnded, s.alertDue = make(chan struct{}, 1), make(chan struct{}, 1)
	s.alerts = &alert.Monitor{Started: p.Now(), Patience: s.retryTime}
	if err := s.load(*p); err != nil {
		return nil, err
	}
	s.queue, err = s.openQueue(ctx)
	return s, err
}

// Close disconnects from the queue.
func (s *Scheduler) Close() error { return s.queue.Close() }

// Project returns the project as it was last loaded.
func (s *Scheduler) Project() *project.Project { return s.layout.Load().Project }

// Queue returns the name of the queue, which is the same for all workers on one store.
func (s *Scheduler) Queue() string { return s.queue.name }

// Slots returns the slots that have come and are not done, and each stream's next.
func (s *Scheduler) Slots(context.Context) ([]agenda.Slot, error) {
	if s.cutOff.Load() || !s.isHealthy() {
		return nil, errNoQueue
	}
	return slices.Clone(s.lastPlan.Load().open), nil
}

var errNoQueue = errors.New("the scheduler cannot reach its queue; see its log")

func (s *Scheduler) isHealthy() bool {
	last := s.lastPlan.Load()
	return last != nil && time.Since(last.applied) <= s.timing.unhealthyAfter
}

// Run works until ctx ends, and returns when running fetches have ended or are back in the queue. It calls ready
// after the first round. Once that has succeeded, it outlasts any failure of the database.
func (s *Scheduler) Run(ctx context.Context, ready func()) error {
	jobEnded, unsubscribe := s.queue.client.Subscribe(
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
	upkeep.Go(func() { s.refreshAndPrune(ctx) })
	upkeep.Go(func() { s.sendAlerts(ctx) })
	for tick := s.nextTick(); ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-jobEnded:
			for len(jobEnded) > 0 {
				<-jobEnded
			}
		case <-tick:
			tick = s.nextTick()
			s.ticks++
			s.reloadIfEdited()
		}
		s.logOnce(ctx, "cannot reach the queue", s.round(ctx))
	}
	s.Log.Info("stopping")
	upkeep.Wait()
	_ = os.Remove(agenda.Path(s.original.StoreDir)) // any other worker soon publishes it again
	select {
	case <-s.queue.client.Stopped():
		return nil
	case <-time.After(s.timing.stopLimit):
		return errors.New("the queue did not answer; running slots will be taken over")
	}
}

// nextTick falls on a whole second, as slots do.
func (s *Scheduler) nextTick() <-chan time.Time {
	return time.After(time.Until(time.Now().Truncate(s.timing.tick).Add(s.timing.tick)))
}

// round makes a plan and carries it out, all or nothing.
func (s *Scheduler) round(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute) // or a lost connection would stop the rounds for good
	defer cancel()
	l, previous := s.layout.Load(), s.lastPlan.Load()
	p := &plan{layout: l, history: l.history(), restarted: previous == nil, reloadFailed: s.ReloadError() != nil}
	err := s.queue.locked(ctx, s.queue.name, func(tx *sql.Tx) error {
		jobs, err := s.queue.jobs(ctx, tx)
		if err != nil {
			return err
		}
		if p.now, err = s.queue.now(ctx, tx, l.Now); err != nil {
			return err
		}
		s.markDead(jobs)
		p.make(jobs)
		return s.queue.apply(ctx, tx, p)
	})
	if errors.Is(err, rivertype.ErrJobRunning) {
		return s.round(ctx) // River has begun a retry that the plan meant to remove
	}
	if s.cutOff.Store(err != nil); err != nil {
		s.firstSeen = nil // live workers may have been cut off just as long
		return err
	}
	p.applied = time.Now()
	s.lastPlan.Store(p)
	s.logPlan(p, previous)
	s.logOnce(ctx, "cannot publish the open slots", s.publish(p))
	if previous != nil && slices.ContainsFunc(previous.open, p.hasClosed) && len(s.slotEnded) == 0 {
		s.slotEnded <- struct{}{}
	}
	return nil
}
