package scheduler

import (
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/extracts"
)

// history tells what the store holds. Tests simulate it.
type history interface {
	// newest returns a stream's newest extract from a time on, failed or not, that fits. If there is none, the entry is zero.
	newest(stream string, since time.Time, fits func(extracts.Entry) bool) extracts.Entry
	// lacksResult reports whether a computed stream's result for a time is missing or has failed.
	lacksResult(stream string, at time.Time) bool
}

// storeHistory is a [history] for one round. A stream that cannot be read looks empty, so that it holds up no other.
// Its fetch reports the error.
type storeHistory struct {
	*extracts.Snapshot
	survey *backlog.Survey
}

func (l *layout) history() storeHistory {
	return storeHistory{l.Library.Snapshot(nil), backlog.New(l.Project, l.graph, nil)}
}

func (h storeHistory) newest(stream string, since time.Time, fits func(extracts.Entry) bool) extracts.Entry {
	if view, err := h.View(stream); err == nil {
		if e, err := view.NewestSince(since, fits); e != nil && err == nil {
			return *e
		}
	}
	return extracts.Entry{}
}

func (h storeHistory) lacksResult(stream string, at time.Time) bool {
	s, err := h.survey.Stream(stream)
	if err != nil || len(s.Missing) > 0 {
		return false
	}
	result, _ := s.ResultAt(at)
	return result.State != backlog.Current
}

func anyExtract(extracts.Entry) bool { return true }

func completed(e extracts.Entry) bool { return e.Status == extracts.Completed }

// stored returns the completed extract of a slot. If there is none, the entry is zero.
func stored(h history, s slot) extracts.Entry {
	return h.newest(s.Stream, s.At, func(e extracts.Entry) bool {
		return completed(e) && e.Scheduled && e.Date.Equal(s.At)
	})
}

// fingerprint sums up the stream's settings and scripts, and what the store has for a slot. It changes when somebody
// edits the stream or fetches the slot by hand, and then a failed slot gets a new job.
func fingerprint(h history, s *stream, at time.Time) string {
	e := stored(h, newSlot(s.Name, at))
	return fmt.Sprintf("%s %d.%d", s.digest, e.Number, e.Revision)
}

// hasSubstitute reports whether the store has an extract, such as one fetched by hand, that a reader can take in place of
// an input's slot: no older than that, and no newer than the reader.
func hasSubstitute(h history, input slot, reader time.Time) bool {
	return completed(h.newest(input.Stream, input.At, func(e extracts.Entry) bool { return !e.Date.After(reader) }))
}

// outdated returns the computed streams that would give a slot old data.
func outdated(h history, s *stream, at time.Time) []string {
	return slices.DeleteFunc(slices.Clone(s.computed), func(name string) bool { return !h.lacksResult(name, at) })
}
