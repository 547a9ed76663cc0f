package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/internal/phrase"
)

// The pause before a retry grows by this factor each time, up to the limit.
const (
	backOffFactor = 3
	maxBackOff    = time.Hour
)

// errNotReady is wrapped by the error of a fetch that has come too early.
var errNotReady = errors.New("not ready")

// worker fetches the slots that River hands it. River may do that twice, which the store makes harmless.
type worker struct {
	river.WorkerDefaults[slot]
	*Scheduler
}

// NextRetry implements [river.Worker].
func (w *worker) NextRetry(j *river.Job[slot]) time.Time { return time.Now().Add(w.backOff(j.Attempt)) }

func (w *worker) backOff(attempt int) time.Duration {
	pause := w.pace.backOff
	for ; attempt > 1 && pause < maxBackOff; attempt-- {
		pause *= backOffFactor
	}
	return min(pause, maxBackOff)
}

// Work implements [river.Worker].
func (w *worker) Work(ctx context.Context, j *river.Job[slot]) error {
	l := w.layout.Load()
	s, at := l.streams[j.Args.Stream], j.Args.At.In(l.Zone)
	if s == nil { // this leaves no basis, so a worker that does know the stream renews the job
		return river.JobCancel(errors.New("the stream has no schedule any more"))
	}
	log, began := w.log.With("stream", s.Name, "slot", at.Format(time.RFC3339), "attempt", j.Attempt), time.Now()
	log.Info("fetching")
	stop := w.beat(ctx, j.ID, progress{Basis: basis(l.history(), s, at)})
	defer stop()
	err := w.fetch(ctx, log, l, s, at)
	stop()
	if err != nil && ctx.Err() != nil {
		log.Info("stopped; the slot goes back into the queue")
		return context.Cause(ctx)
	}
	w.metrics.fetched(s.Name, err == nil, time.Since(began))
	if err == nil {
		return nil
	}
	_, exportOnly := err.(*fetch.ExportError) //nolint:errorlint // joined with another, it would not be the only one
	ended := progress{Stored: exportOnly}
	if !w.faulty.Load() { // or else that fault may be the cause, and mending it must renew the job
		ended.Basis = basis(l.history(), s, at)
	}
	return errors.Join(river.RecordOutput(ctx, ended), w.failure(log, j, err))
}

// failure logs the error of an attempt, and returns what makes River retry it or not.
func (w *worker) failure(log *slog.Logger, j *river.Job[slot], err error) error {
	plain := errors.New(strings.ReplaceAll(err.Error(), "\x00", "\uFFFD")) // PostgreSQL refuses a NUL
	switch {
	case !fetch.IsTransient(err) && !errors.Is(err, errNotReady):
		log.Error(notRetried, "error", err)
		return river.JobCancel(plain)
	case j.Attempt >= j.MaxAttempts:
		log.Error("fetch failed, and has no retry left; mend the source and restart `weft serve`", "error", err)
	default:
		log.Warn("fetch failed, and will be retried", "in", phrase.Span(w.backOff(j.Attempt)), "error", err)
	}
	return plain
}

// fetch returns the error of the slot itself. What goes wrong in computed streams is only logged.
func (w *worker) fetch(ctx context.Context, log *slog.Logger, l *layout, s *scheduled, at time.Time) error {
	if behind := w.refreshInputs(ctx, l, s, at); len(behind) > 0 {
		return fmt.Errorf("%w: it reads %s, which is not up to date", errNotReady, phrase.QuoteAll(behind, "and"))
	}
	request := fetch.Request{Stream: s.Name, At: at, Scheduled: true, Once: true}
	if next := s.Next(at); !next.IsZero() && !next.After(l.Now()) {
		request.ArrivedBy = at // in a catch-up, each slot takes the files that it would have found
		if s.IsCurrentOnly() {
			log.Warn("a url gives only what it has now, which is stored under the date of this earlier slot")
		}
	}
	outcomes, err := fetch.Run(ctx, l.Project, request)
	w.logOutcomes(outcomes)
	var own []error
	for _, err := range parts(err) {
		if stream := streamOf(err); stream == "" || stream == s.Name {
			own = append(own, err)
		} else {
			w.log.Error("cannot refresh", "stream", stream, "error", err)
		}
	}
	for _, o := range outcomes {
		if o.Stream == s.Name && len(o.WaitsFor) > 0 {
			own = append(own, fmt.Errorf("%w: %s is still being written", errNotReady, o.WaitsFor[0]))
		}
	}
	if len(own) == 1 {
		return own[0]
	}
	if len(own) == 0 && !slices.ContainsFunc(outcomes, func(o *fetch.Outcome) bool { return o.Stream == s.Name }) {
		log.Info("no new file", "source", s.Source)
	}
	return errors.Join(own...)
}

// refreshInputs brings the computed streams that a slot reads up to date, and returns those where that has failed.
func (w *worker) refreshInputs(ctx context.Context, l *layout, s *scheduled, at time.Time) []string {
	if len(s.computed) == 0 || stored(l.history(), newSlot(s.Name, at)).Number > 0 {
		return nil
	}
	outcomes, err := fetch.Refresh(ctx, l.Project, fetch.Options{})
	w.logOutcomes(outcomes)
	behind := outdated(l.history(), s, at)
	for _, err := range parts(err) {
		if e, ok := errors.AsType[*fetch.RefreshError](err); ok && s.computed[e.Stream] != nil {
			behind = append(behind, e.Stream)
		}
	}
	slices.Sort(behind)
	return slices.Compact(behind)
}

// parts undoes [errors.Join].
func parts(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	if err == nil {
		return nil
	}
	return []error{err}
}

// streamOf returns the stream that the failure of a refresh or an export is about, and nothing for any other error.
func streamOf(err error) string {
	if e, ok := errors.AsType[*fetch.RefreshError](err); ok {
		return e.Stream
	}
	if e, ok := errors.AsType[*fetch.ExportError](err); ok {
		return e.Extract.Stream
	}
	return ""
}
