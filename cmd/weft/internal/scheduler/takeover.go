package scheduler

import (
	"context"
	"database/sql"
	"encoding/json"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

// A worker notes a beat on its job every round. The others take over a running job whose beat has stood still for
// some rounds. Each measures that on its own clock, so clocks need not agree. A mistake costs little: the job then
// runs twice, and the second run waits for the stream's lock and finds the slot committed.
const (
	silentRounds = 10
	// maxDeaths keeps a fetch that takes its worker down, as by using up the memory, from doing so to all of them.
	maxDeaths    = 3
	deathMessage = "its worker died or lost the database; if that happens again and again, check the machine's memory"
)

// beat notes that this worker lives, until the function that it returns is called.
func (s *Scheduler) beat(ctx context.Context, id int64, p progress) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			p.Beat = time.Now().UnixMilli()
			s.noteProgress(ctx, id, p)
			select {
			case <-stopping:
				return
			case <-time.After(s.pace.round):
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
}

func (s *Scheduler) noteProgress(ctx context.Context, id int64, p progress) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, _ = s.queue.client.JobUpdate(ctx, id, &river.JobUpdateParams{Output: p}) // the rounds report a lost database
}

// pulse is one beat of one attempt at a job.
type pulse struct {
	id, beat int64
	attempt  int
}

// silent returns the running jobs whose workers seem dead.
func (s *Scheduler) silent(jobs []*job) []*job {
	var dead []*job
	firstSeen := map[pulse]time.Time{}
	for _, j := range jobs {
		if j.row.State != rivertype.JobStateRunning {
			continue
		}
		p := pulse{j.row.ID, j.Beat, j.row.Attempt}
		firstSeen[p] = s.pulses[p]
		if firstSeen[p].IsZero() {
			firstSeen[p] = time.Now()
		}
		if time.Since(firstSeen[p]) > silentRounds*s.pace.round {
			dead = append(dead, j)
		}
	}
	s.pulses = firstSeen
	return dead
}

// takeOver puts a running job back in the queue, as River's own rescuer would.
func (q *queue) takeOver(ctx context.Context, tx *sql.Tx, j *job) error {
	note, err := json.Marshal(rivertype.AttemptError{At: time.Now(), Attempt: j.row.Attempt, Error: deathMessage})
	if err != nil {
		return err
	}
	state, finalized := rivertype.JobStateAvailable, (*time.Time)(nil)
	if j.isFatal() {
		state, finalized = rivertype.JobStateCancelled, new(time.Now())
	}
	_, err = q.driver.UnwrapExecutor(tx).JobRescueMany(ctx, &riverdriver.JobRescueManyParams{
		ID: []int64{j.row.ID}, Error: [][]byte{note}, State: []string{string(state)}, FinalizedAt: []*time.Time{finalized},
		ScheduledAt: []time.Time{j.row.ScheduledAt}, StuckHorizon: j.row.AttemptedAt.Add(time.Second),
	})
	return err
}

// isFatal reports whether a job whose worker has just died has had too many die.
func (j *job) isFatal() bool {
	deaths := 1
	for _, e := range j.row.Errors {
		if e.Error == deathMessage {
			deaths++
		}
	}
	return deaths >= maxDeaths
}
