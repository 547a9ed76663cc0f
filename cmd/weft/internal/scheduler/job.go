package scheduler

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river/rivertype"
)

// slot is the arguments of a job: one stream at one time.
type slot struct {
	Stream string    `json:"stream"`
	At     time.Time `json:"at"`
}

// Kind implements river.JobArgs.
func (slot) Kind() string { return "weft_fetch" }

// newSlot returns a slot that can be compared with ==.
func newSlot(stream string, at time.Time) slot { return slot{stream, at.UTC()} }

// progress is what a worker notes on its job.
type progress struct {
	// Beat changes for as long as the worker lives.
	Beat int64 `json:"beat"`
	// Basis is what the attempt rested on; see [basis].
	Basis string `json:"basis"`
	// Stored says that the data is committed, and only its export has failed.
	Stored bool `json:"stored,omitempty"`
}

// phase is how far a job has come.
type phase int

const (
	// held is until a round starts the job.
	held phase = iota
	started
	retrying
	failed
	done
)

// job is a slot in the queue.
type job struct {
	slot
	progress
	row *rivertype.JobRow
}

func newJob(s slot) *job {
	return &job{slot: s, row: &rivertype.JobRow{State: rivertype.JobStatePending}}
}

func decodeJob(row *rivertype.JobRow) (*job, error) {
	j := &job{row: row}
	err := json.Unmarshal(row.EncodedArgs, &j.slot)
	if output := row.Output(); err == nil && output != nil {
		err = json.Unmarshal(output, &j.progress)
	}
	if err != nil {
		return nil, fmt.Errorf("job %d: %w", row.ID, err)
	}
	return j, nil
}

func (j *job) phase() phase {
	switch j.row.State {
	case rivertype.JobStatePending:
		return held
	case rivertype.JobStateCompleted:
		return done
	case rivertype.JobStateCancelled, rivertype.JobStateDiscarded:
		return failed
	}
	if len(j.row.Errors) > 0 {
		return retrying
	}
	return started
}

// inHand reports whether a worker has the job, or may take it at any moment.
func (j *job) inHand() bool {
	return j.row.State == rivertype.JobStateRunning || j.row.State == rivertype.JobStateAvailable
}

// mayPass reports whether the job rests after a failure that time may mend. Other failures cancel a job.
func (j *job) mayPass() bool {
	return j.row.State == rivertype.JobStateRetryable || j.row.State == rivertype.JobStateDiscarded
}

func (j *job) lastError() string {
	if len(j.row.Errors) == 0 {
		return ""
	}
	return strings.TrimPrefix(j.row.Errors[len(j.row.Errors)-1].Error, "JobCancelError: ")
}
