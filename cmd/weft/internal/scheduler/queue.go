package scheduler

import (
	"context"
	"database/sql"
	"time"

	"github.com/riverqueue/river"
)

// queue is a project's jobs in River.
type queue struct {
	*sql.DB
	isPostgres bool
	name       string
	client     *river.Client[*sql.Tx]
}

// locked calls do in a transaction while no other worker is in one of that name. SQLite allows only one anyway.
func (q *queue) locked(ctx context.Context, name string, do func(*sql.Tx) error) error {
	tx, err := q.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or with the connection
	if q.isPostgres {
		// The time limit frees the lock of a worker that has frozen or lost its network.
		_, err := tx.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '20s', true),
			pg_advisory_xact_lock(hashtext($1))`, name)
		if err != nil {
			return err
		}
	}
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// now returns the server's time where there is a server, so that workers agree on it whatever their clocks say.
func (q *queue) now(ctx context.Context, tx *sql.Tx, local func() time.Time) (now time.Time, err error) {
	if !q.isPostgres {
		return local(), nil
	}
	err = tx.QueryRowContext(ctx, "SELECT clock_timestamp()").Scan(&now)
	return now, err
}

// jobs returns all jobs, in the order in which they were inserted.
func (q *queue) jobs(ctx context.Context, tx *sql.Tx) (jobs []*job, _ error) {
	const pageSize = 5000
	for params := river.NewJobListParams().Queues(q.name).First(pageSize); ; {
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
	// River lets nobody delete or restart a running job. Once one is cancelled, its rescuer will end it.
	for _, j := range p.cancel {
		if _, err := q.client.JobCancelTx(ctx, tx, j.row.ID); err != nil {
			return err
		}
		if _, err := q.client.JobUpdateTx(ctx, tx, j.row.ID, &river.JobUpdateParams{Output: output{Replaced: true}}); err != nil {
			return err
		}
	}
	for _, j := range p.remove {
		if _, err := q.client.JobDeleteTx(ctx, tx, j.row.ID); err != nil {
			return err
		}
	}
	for _, j := range p.add {
		options := &river.InsertOpts{Queue: q.name, Pending: true, MaxAttempts: 1 + p.streams[j.Stream].RetryLimit()}
		added, err := q.client.InsertTx(ctx, tx, j.arguments, options)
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
