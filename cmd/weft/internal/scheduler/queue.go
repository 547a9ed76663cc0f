package scheduler

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/weft/weft/internal/durable"
)

const (
	// never turns off one of River's time limits.
	never    = -1
	pageSize = 5000
)

// queue is a project's jobs in River.
type queue struct {
	*database
	name   string
	client *river.Client[*sql.Tx]
}

func (s *Scheduler) openQueue(ctx context.Context) (q *queue, err error) {
	q = new(queue)
	store := s.Project().StoreDir
	// Workers that start together take turns: SQLite fails, and does not wait, if two set up its file at once.
	unlock, err := durable.OnDisk(store).Lock(ctx, StateDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if q.name, err = queueName(store); err != nil {
		return nil, fmt.Errorf("cannot set up the queue in the store: %w", err)
	}
	if s.options.Database == "" {
		q.database, err = openSQLite(store)
	} else {
		q.database, err = openPostgres(s.options.Database)
	}
	if err != nil {
		return nil, err
	}
	log := slog.New(riverLog{s.log.Handler(), new(sync.Map)})
	if err := q.migrate(ctx, log); err != nil {
		_ = q.Close()
		return nil, fmt.Errorf("cannot set up the queue: %w; %s", err, q.advice())
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{Scheduler: s})
	q.client, err = river.NewClient(q.driver, &river.Config{
		Logger:  log,
		Workers: workers,
		Queues:  map[string]river.QueueConfig{q.name: {MaxWorkers: s.options.Jobs}},
		// Starting a held job sends no notification, so there is nothing to listen for.
		PollOnly: true, FetchPollInterval: s.pace.round / 5, FetchCooldown: s.pace.round / 20,
		// Sources have their own time limits, and scripts may take as long as they need. That also keeps River's
		// rescuer away, which cannot tell a slow worker from a dead one; see takeover.go.
		JobTimeout:      never,
		SoftStopTimeout: s.pace.grace,
		// A finished job says that its slot is done or has failed. The plan removes it when nobody needs to know.
		CompletedJobRetentionPeriod: never, CancelledJobRetentionPeriod: never, DiscardedJobRetentionPeriod: never,
	})
	if err != nil {
		_ = q.Close()
	}
	return q, err
}

func (q *queue) migrate(ctx context.Context, log *slog.Logger) error {
	migrator, err := rivermigrate.New(q.driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return err
	}
	// The steps cannot share a transaction, so this one only holds the lock.
	migrate := func(*sql.Tx) error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	}
	if !q.shared {
		return migrate(nil)
	}
	return q.exclusively(ctx, "weft migration", migrate)
}

func (q *queue) advice() string {
	if q.shared {
		return "check that the database is up, and that its user may create tables"
	}
	return "check the store's disk, or remove its folder " + StateDir + ", which holds no data"
}

func (q *queue) jobs(ctx context.Context, tx *sql.Tx) ([]*job, error) {
	var jobs []*job
	params := river.NewJobListParams().Queues(q.name).First(pageSize)
	for {
		page, err := q.client.JobListTx(ctx, tx, params)
		if err != nil {
			return nil, err
		}
		for _, row := range page.Jobs {
			j, err := decodeJob(row)
			if err != nil {
				return nil, err
			}
			jobs = append(jobs, j)
		}
		if len(page.Jobs) < pageSize {
			return jobs, nil
		}
		params = params.After(page.LastCursor)
	}
}

func (q *queue) apply(ctx context.Context, tx *sql.Tx, p *plan) error {
	for _, j := range p.remove {
		if _, err := q.client.JobDeleteTx(ctx, tx, j.row.ID); err != nil {
			return err
		}
	}
	for _, j := range p.add {
		options := &river.InsertOpts{Queue: q.name, Pending: true, MaxAttempts: 1 + p.streams[j.Stream].RetryLimit()}
		added, err := q.client.InsertTx(ctx, tx, j.slot, options)
		if err != nil {
			return err
		}
		j.row = added.Job
	}
	for _, j := range p.start {
		if _, err := q.client.JobRetryTx(ctx, tx, j.row.ID); err != nil {
			return err
		}
	}
	return nil
}
