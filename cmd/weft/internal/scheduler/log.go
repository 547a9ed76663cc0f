package scheduler

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
)

const notRetried = "fetch failed, and is not retried; mend the script or the file, " +
	"or fetch the slot with --at and --scheduled"

func (s *Scheduler) about(p *plan, stream string, at time.Time) *slog.Logger {
	return s.log.With("stream", stream, "slot", at.In(p.Zone).Format(time.RFC3339))
}

func (s *Scheduler) logTakeovers(p *plan, dead []*job) {
	for _, j := range dead {
		s.metrics.takeovers().Inc()
		if log := s.about(p, j.Stream, j.At); j.isFatal() {
			log.Error(notRetried, "error", deathMessage)
		} else {
			log.Warn("taking over from a worker that has gone silent")
		}
	}
}

// logPlan logs what is new since the previous round. After a start, that is all that needs attention.
func (s *Scheduler) logPlan(p, previous *plan) {
	for _, first := range p.overflows {
		s.metrics.skips(first.Stream).Inc()
		s.about(p, first.Stream, first.At).Warn("skipping from this slot on, because more were missed than catch_up allows",
			"catch_up", p.streams[first.Stream].CatchUpLimit())
	}
	for _, j := range p.skipped {
		s.metrics.skips(j.Stream).Inc()
		s.about(p, j.Stream, j.At).Warn("giving up a slot that later ones have left behind")
	}
	known := map[slot][]string{}
	if previous != nil {
		for _, blocked := range previous.blocked {
			known[newSlot(blocked.Stream, blocked.At)] = blocked.WaitsFor
		}
	}
	for _, blocked := range p.blocked {
		if !slices.Equal(known[newSlot(blocked.Stream, blocked.At)], blocked.WaitsFor) {
			inputs := strings.Join(blocked.WaitsFor, ",")
			s.about(p, blocked.Stream, blocked.At).Warn("waiting for a failed input", "inputs", inputs)
		}
	}
	if previous == nil || previous.layout != p.layout {
		s.logOpen(p)
	}
}

func (s *Scheduler) logOpen(p *plan) {
	for _, open := range p.open {
		if log := s.about(p, open.Stream, open.At); open.At.After(p.now) {
			log.Info("next slot")
		} else if open.State == agenda.Failed {
			log.Error("a slot is still failed", "error", open.Error)
		}
	}
}

func (s *Scheduler) logOutcomes(outcomes []*fetch.Outcome) {
	for _, o := range outcomes {
		name := extracts.Name(o.Stream, o.Number)
		if o.Status == extracts.Completed && !o.Unchanged {
			s.metrics.committed(o.Stream, o.Rows)
			s.log.Info("committed", "stream", o.Stream, "extract", name, "rows", o.Rows, "seconds", o.Seconds)
			for _, warning := range warnings(&o.Manifest) {
				s.metrics.warnings(o.Stream).Inc()
				s.log.Warn("a check has failed", "stream", o.Stream, "extract", name, "warning", warning)
			}
		}
		if o.Exported != "" {
			s.log.Info("exported", "stream", o.Stream, "extract", name, "file", o.Exported)
		}
		for _, warning := range o.Misreadings {
			s.log.Warn("an export may be misread", "stream", o.Stream, "extract", name, "cause", warning)
		}
	}
}

// warnings returns those of the checks in an extract's scripts.
func warnings(m *extracts.Manifest) []string {
	steps, _ := project.Steps(m) // `weft verify` reports a damaged manifest
	return spec.Warnings(steps)
}

// complaint logs the failure of a task that is done again and again, once for each change of the error.
type complaint struct {
	log           *slog.Logger
	message, last string
}

func (c *complaint) note(ctx context.Context, err error) {
	if err == nil || ctx.Err() != nil {
		c.last = ""
	} else if err.Error() != c.last {
		c.last = err.Error()
		c.log.Error(c.message, "error", err)
	}
}

// riverLog keeps River's routine out of the log, and lets each of its warnings through once a minute. Without the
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
	minute := record.Time.Truncate(time.Minute).Unix()
	if last, _ := r.minutes.Swap(record.Message, minute); last == minute {
		return nil
	}
	return r.Handler.Handle(ctx, record)
}
