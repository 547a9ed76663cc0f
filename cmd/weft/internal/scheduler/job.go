package scheduler

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/cmd/weft/internal/agenda"
)

// slot is one stream at one time.
type slot struct {
	Stream string    `json:"stream"`
	At     time.Time `json:"at"`
}

// newSlot returns a slot that can be compared with ==.
func newSlot(stream string, at time.Time) slot { return slot{stream, at.UTC()} }

// arguments are those of a job. They and its [output] are stored, so their JSON names must stay.
type arguments struct {
	slot
	// Deaths counts the workers that have died on earlier jobs for this slot.
	Deaths int `json:"deaths,omitempty"`
}

// Kind implements river.JobArgs.
func (arguments) Kind() string { return "weft_fetch" }

// output is what is recorded on a job while it runs, and when it fails.
type output struct {
	Heartbeat   int64  `json:"beat"`               // changes for as long as the worker lives
	Fingerprint string `json:"basis"`              // of the attempt; see [fingerprint]
	Stored      bool   `json:"stored,omitempty"`   // the data is committed, and only its export has failed
	Replaced    bool   `json:"replaced,omitempty"` // its worker has died, and a newer job has the slot
}

// job is a slot in the queue.
type job struct {
	arguments
	output
	row    *rivertype.JobRow
	isDead bool // it is running, but its heartbeat has stopped
}

func decodeJob(row *rivertype.JobRow) (*job, error) {
	j := &job{row: row}
	err := json.Unmarshal(row.EncodedArgs, &j.arguments)
	if recorded := row.Output(); err == nil && recorded != nil {
		err = json.Unmarshal(recorded, &j.output)
	}
	if err != nil {
		return nil, fmt.Errorf("job %d: %w", row.ID, err)
	}
	return j, nil
}

// done is the state of a job that has succeeded, which the agenda leaves out.
const done agenda.State = "done"

func (j *job) state() agenda.State {
	switch j.row.State {
	case rivertype.JobStatePending:
		return agenda.Waiting
	case rivertype.JobStateRunning:
		return agenda.Running
	case rivertype.JobStateCompleted:
		return done
	case rivertype.JobStateCancelled, rivertype.JobStateDiscarded:
		return agenda.Failed
	}
	if len(j.row.Errors) > 0 {
		return agenda.Retrying
	}
	return agenda.Due
}

// isActive reports whether a worker has the job, or may take it at any moment.
func (j *job) isActive() bool {
	return j.row.State == rivertype.JobStateRunning || j.row.State == rivertype.JobStateAvailable
}

// failedTransiently reports whether the job's last error was one worth retrying. Other errors cancel a job.
func (j *job) failedTransiently() bool {
	return j.row.State == rivertype.JobStateRetryable || j.row.State == rivertype.JobStateDiscarded
}

func (j *job) lastError() string {
	if len(j.row.Errors) == 0 {
		return ""
	}
	return strings.TrimPrefix(j.row.Errors[len(j.row.Errors)-1].Error, "JobCancelError: ")
}
