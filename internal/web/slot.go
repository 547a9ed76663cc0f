package web

import "time"

// SlotState says why a slot is not committed yet.
type SlotState string

// The states of a slot.
const (
	Due      SlotState = "due"
	Running  SlotState = "running"
	Waiting  SlotState = "waiting"
	Retrying SlotState = "retrying"
	Failed   SlotState = "failed"
)

// Slot is a scheduled fetch that has not ended well yet.
type Slot struct {
	Stream string
	At     time.Time
	State  SlotState
	// WaitsFor names the streams that must commit first.
	WaitsFor []string
	// Attempts counts the tries so far, and NextTry is zero if no other is planned.
	Attempts int
	NextTry  time.Time
	// Error is that of the last try. It is shown, so it must hold no secret.
	Error string
}
