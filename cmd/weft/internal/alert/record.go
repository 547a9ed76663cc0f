package alert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/internal/durable"
)

// Monitor is one process's access to the alerts of a project. It may be used by several goroutines.
type Monitor struct {
	// Started is when the process began. Of a stream that is not on record yet, older extracts get no alert.
	Started time.Time
	// Patience, if set, says how long an export of a stream is retried before it has failed for good.
	Patience func(stream string) time.Duration

	mu sync.Mutex
	// unsaved is the record while the store cannot take it. A full disk is just what an alert should tell of.
	unsaved []byte

	sending sync.Mutex
	pauses  map[string]pause // by receiver
}

// record is stored, so its JSON names must stay.
type record struct {
	Streams map[string]announced `json:"streams"`
	// Queue has the alerts that some receiver still lacks, oldest first.
	Queue []queued `json:"queue,omitempty"`
}

// announced is what the receivers have been told of a stream.
type announced struct {
	// Commits counts those that have been looked at, and Warned is a digest of the last warnings.
	Commits int    `json:"commits"`
	Warned  string `json:"warned,omitempty"`

	Failing bool `json:"failing,omitempty"`
	// Failures are the numbers of the failed extracts that are known, and Slot is the last slot that has failed for good.
	Failures []int     `json:"failures,omitempty"`
	Slot     time.Time `json:"slot,omitzero"`

	Overdue bool `json:"overdue,omitempty"`
	// EmptySince is when a stream that can be overdue was first seen without any extract.
	EmptySince time.Time `json:"empty_since,omitzero"`
	// Exports are the destinations that have failed.
	Exports []string `json:"exports,omitempty"`
}

type queued struct {
	Alert
	// SentTo has the keys of the receivers that have it.
	SentTo []string `json:"sent_to,omitempty"`
}

func folderOf(p *project.Project) durable.FS { return durable.OnDisk(p.StoreDir + "/.alerts") }

// update changes the record, under its lock. It calls change even if the store cannot be written.
func (m *Monitor) update(ctx context.Context, p *project.Project, change func(*record)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	unlock, lockErr := folderOf(p).Lock(ctx, ".")
	if lockErr == nil {
		defer unlock()
	} else if ctx.Err() != nil {
		return lockErr
	}
	path := folderOf(p).Path("record.json")
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && lockErr == nil {
		return err
	}
	var r record
	text := saved
	if m.unsaved != nil {
		text = m.unsaved
	}
	if json.Unmarshal(text, &r) != nil || r.Streams == nil { // a damaged record costs only a repeat
		r = record{Streams: map[string]announced{}}
	}
	change(&r)
	if text, err = json.Marshal(r); err != nil {
		return err
	}
	if m.unsaved = nil; bytes.Equal(text, saved) {
		return nil
	}
	if lockErr == nil {
		err = durable.WriteBytes(path, text)
	}
	if err = cmp.Or(lockErr, err); err != nil {
		m.unsaved = text
		return fmt.Errorf("cannot keep track of alerts, so one may come twice: %w", err)
	}
	return nil
}
