// Package agenda describes the slots that a scheduler has yet to commit, for its log, its metrics and the web page.
package agenda

import "time"

// State says why a slot is not committed yet.
type State string

// The states of a slot.
const (
	Due      State = "due"
	Running  State = "running"
	Waiting  State = "waiting"
	Retrying State = "retrying"
	Failed   State = "failed"
)

// States returns all states, the least worrying first.
func States() []State { return []State{Due, Running, Waiting, Retrying, Failed} }

// Slot is a scheduled fetch that has not ended well yet. One that is due in the future is its stream's next.
type Slot struct {
	Stream string
	At     time.Time
	// Next is the stream's slot after it, if there is one.
	Next  time.Time
	State State
	// Stored says that the data is committed, and only its export is not done.
	Stored bool
	// WaitsFor names the streams that must commit first. Without any, a waiting slot is behind an earlier one.
	WaitsFor []string
	// Attempts counts the tries so far, and NextTry is zero if no other is planned.
	Attempts int
	NextTry  time.Time
	// Error is that of the last try. It is shown, so it must hold no secret.
	Error string
}
