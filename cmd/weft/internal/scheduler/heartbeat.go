package scheduler

import (
	"context"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/cmd/weft/internal/agenda"
)

// heartbeat is one value that a worker has recorded during one attempt at a job.
type heartbeat struct {
	job, value int64
	attempt    int
}

// startHeartbeat records a new value on a job each tick. After stop has returned, it records no more.
func (s *Scheduler) startHeartbeat(ctx context.Context, id int64, o output) (stop func()) {
	beating, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		every(beating, s.timing.tick, nil, func() {
			ctx, cancel := context.WithTimeout(ctx, connectTimeout)
			defer cancel()
			o.Heartbeat = time.Now().UnixMilli()
			_, _ = s.queue.client.JobUpdate(ctx, id, &river.JobUpdateParams{Output: o}) // the rounds report a lost database
		})
	})
	return func() {
		cancel()
		running.Wait()
	}
}

// markDead marks the running jobs whose heartbeat has not changed for too long. It counts this worker's own ticks, so
// clocks need not agree, and a pause of the whole machine does not count.
func (s *Scheduler) markDead(jobs []*job) {
	firstSeen := map[heartbeat]int{}
	for _, j := range jobs {
		if j.state() == agenda.Running {
			beat := heartbeat{j.row.ID, j.Heartbeat, j.row.Attempt}
			since, seen := s.firstSeen[beat]
			if !seen {
				since = s.ticks
			}
			firstSeen[beat], j.isDead = since, s.ticks-since > s.timing.deadAfter
		}
	}
	s.firstSeen = firstSeen
}
