package scheduler

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the database/sql driver "sqlite", in pure Go

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/internal/durable"
)

// StateDir is the folder of `weft serve` in the store. No stream's name starts with a dot.
const StateDir = ".scheduler"

const (
	connectTimeout = 10 * time.Second
	maxConnections = 4
	never          = -1 // turns off one of River's time limits
)

func (s *Scheduler) openQueue(ctx context.Context) (_ *queue, err error) {
	dir, q := filepath.Join(s.original.StoreDir, StateDir), &queue{isPostgres: s.Database != ""}
	// The name lies in the store so that exactly the workers that share a store share a queue, and several projects can
	// use one database.
	if q.name, err = durable.KeptName(ctx, filepath.Join(dir, "queue-name"), "weft_"+strings.ToLower(rand.Text()[:12])); err != nil {
		return nil, fmt.Errorf("cannot set up the queue in the store: %w", err)
	}
	// Workers that start together take turns: SQLite fails, and does not wait, if two set up its file at once.
	unlock, err := durable.OnDisk(s.original.StoreDir).Lock(ctx, StateDir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	connect, address, advice := openPostgres, s.Database, "check that the database is up, and that its user may create tables"
	if !q.isPostgres {
		connect, address = openSQLite, filepath.Join(dir, "queue.sqlite")
		advice = "check the store's disk, or remove its folder " + StateDir + ", which holds no data"
	}
	var driver riverdriver.Driver[*sql.Tx]
	if q.DB, driver, err = connect(address); err != nil {
		return nil, err
	}
	config := s.riverConfig(q.name)
	if err = q.migrate(ctx, driver, config.Logger); err == nil {
		q.client, err = river.NewClient(driver, config)
	}
	if err != nil {
		_ = q.Close()
		return nil, fmt.Errorf("cannot set up the queue: %w; %s", err, advice)
	}
	return q, nil
}

func (s *Scheduler) riverConfig(queue string) *river.Config {
	workers := river.NewWorkers()
	river.AddWorker(workers, &worker{Scheduler: s})
	return &river.Config{
		Logger:  slog.New(riverLog{s.Log.Handler(), new(sync.Map)}),
		Workers: workers,
		Queues:  map[string]river.QueueConfig{queue: {MaxWorkers: s.Jobs}},
		// Starting a pending job sends no notification, so there is nothing to listen for.
		PollOnly: true, FetchPollInterval: s.timing.tick / 5, FetchCooldown: s.timing.tick / 20,
		// Sources have their own time limits, and scripts may take as long as they need. With no limit, River's
		// rescuer ends only the jobs that a round has cancelled.
		JobTimeout: never, RescueStuckJobsAfter: s.timing.tick, SoftStopTimeout: s.timing.grace,
		// A finished job says that its slot is done or has failed. A round removes it when nothing needs to know.
		CompletedJobRetentionPeriod: never, CancelledJobRetentionPeriod: never, DiscardedJobRetentionPeriod: never,
	}
}

func openSQLite(path string) (*sql.DB, riverdriver.Driver[*sql.Tx], error) {
	db, err := database.SQLitePool(path, "_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)")
	if err != nil {
		return nil, nil, err
	}
	db.SetMaxOpenConns(1) // SQLite has one writer, and River's driver asks for this
	return db, riversqlite.New(db), nil
}

func openPostgres(address string) (*sql.DB, riverdriver.Driver[*sql.Tx], error) {
	config, err := database.PostgresConfig(address)
	if err != nil {
		return nil, nil, errs.Usage(err)
	}
	db := stdlib.OpenDB(*config)
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return db, riverdatabasesql.New(db), nil
}

func (q *queue) migrate(ctx context.Context, driver riverdriver.Driver[*sql.Tx], log *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: log})
	if err != nil {
		return err
	}
	migrate := func(*sql.Tx) error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	}
	if !q.isPostgres {
		return migrate(nil)
	}
	// Other stores may use the same database. The steps cannot share a transaction, so this one only holds the lock.
	return q.locked(ctx, "weft migration", migrate)
}
