// Package agenda describes the slots that a scheduler has yet to commit, for its log, its metrics and the web page.
package agenda

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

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

// maxAge is how long a published agenda counts. A scheduler that lives publishes more often.
const maxAge = time.Minute

// Path returns the file in a store in which a scheduler publishes its open slots as JSON, for other commands to see.
func Path(storeDir string) string { return filepath.Join(storeDir, ".scheduler", "agenda.json") }

// Published returns the open slots of the scheduler that works on a store, or nil if none does.
func Published(storeDir string) (slots []Slot) {
	if info, err := os.Stat(Path(storeDir)); err != nil || time.Since(info.ModTime()) > maxAge {
		return nil
	}
	if text, err := os.ReadFile(Path(storeDir)); err != nil || json.Unmarshal(text, &slots) != nil {
		return nil
	}
	return slots
}
