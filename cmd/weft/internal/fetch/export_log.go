package fetch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
)

// ExportState is how one destination of a stream stands.
type ExportState struct {
	// To names the destination, without secrets.
	To string `json:"to"`
	// Due says that it lacks something, or that the last attempt has failed.
	Due bool `json:"due"`
	// Error is why the last attempt failed, and Since when the first of the failures in a row was.
	Error string    `json:"error,omitempty"`
	Since time.Time `json:"since,omitzero"`
}

// ExportStates returns the state of each destination of a stream. It contacts none, and takes no lock.
func ExportStates(p *project.Project, stream *config.Stream) (states []ExportState, err error) {
	if len(stream.Exports) == 0 {
		return nil, nil
	}
	log, err := openExportLog(p, stream)
	if err != nil {
		return nil, err
	}
	for _, export := range stream.Exports {
		w, err := log.work(export)
		if err != nil {
			return nil, err
		}
		state := ExportState{To: export.String(), Due: w.isDue}
		if last := log.attempts[state.To]; w.isDue {
			state.Error, state.Since = last.Error, last.Since
		}
		states = append(states, state)
	}
	return states, nil
}

// exportLog has the last attempt at each destination of a stream.
//
// The journal flags an extract in its commit, and keeps the flag until every destination has it, so a kill loses no
// export. The log only says which destinations need not be tried again, and why the others failed. Losing it costs a
// repeat.
type exportLog struct {
	stream *config.Stream
	view   *extracts.View
	// flagged has the extracts whose export is due at some destination, oldest first.
	flagged []extracts.Entry

	path string
	// attempts is by the name of the destination, and saved is what the file has.
	attempts map[string]exportAttempt
	saved    []byte
}

type exportAttempt struct {
	// Has lists the flagged extracts whose files are written.
	Has []string `json:"has,omitempty"`
	// Holds is the fingerprint of what a table was last given.
	Holds string    `json:"holds,omitempty"`
	Error string    `json:"error,omitempty"`
	Since time.Time `json:"since,omitzero"`
}

func openExportLog(p *project.Project, stream *config.Stream) (log *exportLog, err error) {
	log = &exportLog{stream: stream, path: filepath.Join(p.StoreDir, stream.Name, "exports.json")}
	var saved map[string]exportAttempt
	if log.saved, err = os.ReadFile(log.path); err != nil || json.Unmarshal(log.saved, &saved) != nil {
		saved = nil
	}
	if log.view, err = p.Library.View(stream.Name); err != nil {
		return nil, err
	}
	log.attempts = map[string]exportAttempt{}
	for _, export := range stream.Exports {
		log.attempts[export.String()] = saved[export.String()]
	}
	log.flagged, err = log.view.ExportsDue()
	slices.Reverse(log.flagged)
	return log, err
}

// exportWork is what to send to one destination.
type exportWork struct {
	isDue bool
	// extracts has, for files, those that are due. For a table it has the latest, if there is one.
	extracts []extracts.Entry
	holds    string
}

func (log *exportLog) work(export config.Export) (w exportWork, err error) {
	last := log.attempts[export.String()]
	if export.Table == "" {
		w.extracts = slices.DeleteFunc(slices.Clone(log.flagged), func(e extracts.Entry) bool {
			return slices.Contains(last.Has, revisionOf(e))
		})
		if w.isDue = len(w.extracts) > 0; w.isDue && log.view.HistoryRule() != nil {
			w.extracts, err = log.withLater(export, w.extracts[0])
		}
		return w, err
	}
	latest, err := log.view.Latest()
	if latest == nil {
		return w, err
	}
	w.extracts = []extracts.Entry{*latest}
	held := w.extracts
	text := []byte(export.Mode)
	if rule := log.view.HistoryRule(); rule != nil || export.Mode == destination.Append {
		if rule != nil {
			text = fmt.Append(text, rule.By, rule.Within, rule.Keys, rule.Gaps, rule.Zone)
		}
		if held, err = log.view.Entries(); err != nil {
			return w, err
		}
	}
	for _, e := range held {
		if e.Status == extracts.Completed {
			text = append(text, " "+revisionOf(e)...)
		}
	}
	w.holds = durable.DigestOf(text).XXH128
	w.isDue = w.holds != last.Holds || last.Error != ""
	return w, nil
}

// withLater returns the extracts whose files hold an extract of a history, oldest first: of those from it on, the newest
// for each name.
func (log *exportLog) withLater(export config.Export, first extracts.Entry) ([]extracts.Entry, error) {
	later, err := log.view.Since(first.Date)
	named := map[string]bool{}
	later = slices.DeleteFunc(later, func(e extracts.Entry) bool {
		name := export.For(e, log.view.HistoryRule().Zone).To
		if e.Status != extracts.Completed || extracts.NewestFirst(e, first) > 0 || named[name] {
			return true
		}
		named[name] = true
		return false
	})
	slices.Reverse(later)
	return later, err
}

func revisionOf(e extracts.Entry) string { return fmt.Sprintf("%d.%d", e.Number, e.Revision) }

// note records an attempt.
func (log *exportLog) note(export config.Export, w exportWork, failed []*ExportError, now time.Time) {
	last := log.attempts[export.String()]
	attempt, isHistory := exportAttempt{Holds: w.holds}, log.view.HistoryRule() != nil
	for _, e := range log.flagged {
		if export.Table == "" && !slices.ContainsFunc(failed, func(f *ExportError) bool { return isHistory || f.Extract.Number == e.Number }) {
			attempt.Has = append(attempt.Has, revisionOf(e))
		}
	}
	if len(failed) > 0 {
		attempt.Holds, attempt.Error = last.Holds, failed[len(failed)-1].Err.Error()
		attempt.Since = cmp.Or(last.Since, now.UTC().Truncate(time.Second))
	}
	log.attempts[export.String()] = attempt
}

// finished returns the flagged extracts that every destination has, and forgets them. A table needs no flag, since its
// fingerprint shows what it lacks, but keeps it so that `weft list` shows the export as due.
func (log *exportLog) finished() (done []extracts.Entry) {
	var unfinished []string
	for _, e := range log.flagged {
		if slices.ContainsFunc(log.stream.Exports, func(export config.Export) bool {
			last := log.attempts[export.String()]
			return export.Table != "" && last.Error != "" || export.Table == "" && !slices.Contains(last.Has, revisionOf(e))
		}) {
			unfinished = append(unfinished, revisionOf(e))
		} else {
			done = append(done, e)
		}
	}
	for name, attempt := range log.attempts {
		attempt.Has = slices.DeleteFunc(slices.Clone(attempt.Has), func(has string) bool { return !slices.Contains(unfinished, has) })
		log.attempts[name] = attempt
	}
	return done
}

func (log *exportLog) save() error {
	maps.DeleteFunc(log.attempts, func(_ string, a exportAttempt) bool { return len(a.Has) == 0 && a.Holds+a.Error == "" })
	text, err := json.Marshal(log.attempts)
	if err != nil || bytes.Equal(text, log.saved) || len(log.attempts)+len(log.saved) == 0 {
		return err
	}
	return durable.WriteBytes(log.path, text)
}
