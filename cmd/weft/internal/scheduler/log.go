package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// event is something about a slot that a round warns of.
type event struct {
	message string
	slot
	inputs string // those that a blocked slot waits for
}

// The messages of events.
const (
	takenOver     = "taking over from a worker that has gone silent"
	tooManyMissed = "skipping from this slot on, because more were missed than catch_up allows"
	givenUp       = "giving up a slot that later ones have left behind"
	blocked       = "waiting for a failed input"
)

func (p *plan) report(message string, s slot) { p.events = append(p.events, event{message, s, ""}) }

func (s *Scheduler) logFor(stream string, at time.Time) *slog.Logger {
	return s.Log.With("stream", stream, "slot", at.In(s.Project().Zone).Format(time.RFC3339))
}

// logPlan logs what is new since the previous round. After a start or a reload, it also lists next and failed slots.
func (s *Scheduler) logPlan(p, previous *plan) {
	for _, e := range p.events {
		switch {
		case e.message == takenOver:
			s.counter("weft_takeovers_total").Inc()
			s.logFor(e.Stream, e.At).Warn(e.message)
		case e.message != blocked:
			s.counter("weft_skips_total", "stream", e.Stream).Inc()
			s.logFor(e.Stream, e.At).Warn(e.message)
		case previous == nil || !slices.Contains(previous.events, e):
			s.logFor(e.Stream, e.At).Warn(e.message, "inputs", e.inputs)
		}
	}
	if previous != nil && previous.layout == p.layout {
		return
	}
	for _, open := range p.open {
		if open.At.After(p.now) {
			s.logFor(open.Stream, open.At).Info("next slot")
		} else if open.State == agenda.Failed {
			s.logFor(open.Stream, open.At).Error("a slot is still failed", "error", open.Error)
		}
	}
}

func (s *Scheduler) logOutcomes(outcomes []*fetch.Outcome) {
	for _, o := range outcomes {
		name := extracts.Name(o.Stream, o.Number)
		if o.IsNew() && slices.Contains(o.Tags, backlog.PartialTag) {
			s.Log.Warn("going on without an input that is late", "stream", o.Stream, "extract", name)
		}
		if o.IsNew() {
			s.counter("weft_extracts_total", "stream", o.Stream).Inc()
			s.counter("weft_rows_total", "stream", o.Stream).AddInt64(o.Rows)
			s.Log.Info("committed", "stream", o.Stream, "extract", name, "rows", o.Rows, "seconds", o.Seconds)
			for _, warning := range project.Warnings(&o.Manifest) {
				s.counter("weft_warnings_total", "stream", o.Stream).Inc()
				s.Log.Warn("a check has failed", "stream", o.Stream, "extract", name, "warning", warning)
			}
		}
		for _, sent := range o.Exports {
			fields := []any{"stream", o.Stream, "extract", name, "file", sent.To}
			if sent.IsTable {
				fields = append(fields[:4], "to", sent.To, "rows_sent", sent.Sent, "rows_removed", sent.Removed)
			}
			if len(sent.Respelled) > 0 {
				fields = append(fields, "respelled", sent.Respelled)
			}
			s.Log.Info("exported", fields...)
		}
	}
}

// logOnce logs the error of a task that is done again and again, unless the task failed in the same way last time.
func (s *Scheduler) logOnce(ctx context.Context, message string, err error) {
	if last, _ := s.lastErrors.Swap(message, fmt.Sprint(err)); err != nil && ctx.Err() == nil && last != err.Error() {
		s.Log.Error(message, "error", err)
	}
}

// riverLog keeps River's routine messages out of the log, and lets each of its warnings through once a minute. Without the
// database it would repeat them several times a second.
type riverLog struct {
	slog.Handler
	// minutes has, for each message, the minute in which it last passed.
	minutes *sync.Map
}

func (r riverLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && r.Handler.Enabled(ctx, level)
}

func (r riverLog) Handle(ctx context.Context, record slog.Record) error {
	// A stop cuts short whatever query River has under way. Each driver words that differently, so the context decides.
	if errors.Is(ctx.Err(), context.Canceled) {
		for field := range record.Attrs {
			if field.Key == "err" || field.Key == "error" {
				return nil
			}
		}
	}
	minute := record.Time.Truncate(time.Minute).Unix()
	if last, _ := r.minutes.Swap(record.Message, minute); last == minute {
		return nil
	}
	return r.Handler.Handle(ctx, record)
}
