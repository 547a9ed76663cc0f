package scheduler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/internal/phrase"
)

// maxDeaths keeps a fetch that takes its worker down, as by using up the memory, from doing so to all of them.
const maxDeaths = 3

// errNotReady is wrapped by the error of a fetch that has come too early.
var errNotReady = errors.New("not ready")

// worker fetches the slots that River hands it. River may do that twice, which the store makes harmless.
type worker struct {
	river.WorkerDefaults[arguments]
	*Scheduler
	// retryAt has, by job, the time that its source has asked for, from the end of Work until NextRetry.
	retryAt sync.Map
}

// NextRetry implements [river.Worker].
func (w *worker) NextRetry(j *river.Job[arguments]) time.Time {
	if at, asked := w.retryAt.LoadAndDelete(j.ID); asked {
		return at.(time.Time)
	}
	return time.Now().Add(w.timing.pauseAfter(j.Attempt))
}

// pauseAfter triples with each attempt.
func (t timing) pauseAfter(attempt int) time.Duration {
	return time.Duration(min(float64(t.firstPause)*math.Pow(3, float64(attempt-1)), float64(t.maxPause)))
}

// Work implements [river.Worker].
func (w *worker) Work(ctx context.Context, j *river.Job[arguments]) error {
	l := w.layout.Load()
	s, at := l.streams[j.Args.Stream], j.Args.At.In(l.Zone)
	if s == nil { // this records no fingerprint, so a worker that does know the stream replaces the job
		return river.JobCancel(errors.New("the stream has no schedule any more"))
	}
	log, began := w.logFor(s.Name, at).With("attempt", j.Attempt), time.Now()
	stopHeartbeat := w.startHeartbeat(ctx, j.ID, output{Fingerprint: fingerprint(l.history(), s, at)})
	defer stopHeartbeat()
	err := errors.New("its worker died or lost the database again and again; check the machine's memory")
	if j.Args.Deaths < maxDeaths {
		log.Info("fetching")
		err = w.fetch(ctx, log, l, s, at)
	}
	if err != nil && ctx.Err() != nil {
		log.Info("stopped; the slot goes back into the queue")
		return context.Cause(ctx)
	}
	if !isRetried(err) || j.Attempt >= j.MaxAttempts {
		w.noteEnd(ctx, l, s.Name, at, err)
	}
	bounds := []float64{0.1, 1, 10, 60, 300, 1800}
	w.counters.GetOrCreatePrometheusHistogramExt(series("weft_fetch_duration_seconds", "stream", s.Name), bounds).UpdateDuration(began)
	if err == nil {
		w.counter("weft_fetches_total", "stream", s.Name, "result", "ok").Inc()
		return nil
	}
	w.counter("weft_fetches_total", "stream", s.Name, "result", "error").Inc()
	var ended output
	_, ended.Stored = err.(*fetch.ExportError) //nolint:errorlint // joined with another, it would not be the only one
	if w.ReloadError() == nil {                // or else the wrong edit may be the cause, and undoing it must retry the slot
		ended.Fingerprint = fingerprint(l.history(), s, at)
	}
	stopHeartbeat() // River reads the recorded output at each heartbeat, without a lock
	return errors.Join(river.RecordOutput(ctx, ended), w.failure(log, j, err))
}

func isRetried(err error) bool { return fetch.IsTransient(err) || errors.Is(err, errNotReady) }

// failure logs the error of an attempt, and returns what makes River retry it or not.
func (w *worker) failure(log *slog.Logger, j *river.Job[arguments], err error) error {
	plain := errors.New(strings.ReplaceAll(err.Error(), "\x00", "\uFFFD")) // PostgreSQL refuses a NUL
	switch {
	case !isRetried(err):
		log.Error("fetch failed, and is not retried; fix the script or the file, or fetch the slot with --at and --scheduled",
			"error", err)
		return river.JobCancel(plain)
	case j.Attempt >= j.MaxAttempts:
		log.Error("fetch failed, and has no retry left; fix the source and restart `weft serve`", "error", err)
	default:
		pause := w.timing.pauseAfter(j.Attempt)
		if busy, ok := errors.AsType[*source.Error](err); ok && time.Until(busy.RetryAt) > pause {
			pause = time.Until(busy.RetryAt).Round(time.Second)
			w.retryAt.Store(j.ID, busy.RetryAt)
		}
		log.Warn("fetch failed, and will be retried", "in", phrase.Span(pause), "error", err)
	}
	return plain
}

// fetch returns the error of the slot itself. What goes wrong in computed streams is only logged.
func (w *worker) fetch(ctx context.Context, log *slog.Logger, l *layout, s *stream, at time.Time) error {
	if s.hasMissed(at, l.Now()) {
		log.Warn("skipping an earlier slot, since a url gives only what it has now")
		return nil
	}
	for _, input := range s.inputSlots(at) {
		if l.streams[input.Stream].hasMissed(input.At, l.Now()) && !hasSubstitute(l.history(), input, at) {
			log.Warn("a url has missed its slot, so an older extract of it is read", "input", input.Stream)
		}
	}
	if behind := w.refreshInputs(ctx, l, s, at); len(behind) > 0 {
		return fmt.Errorf("%w: it reads %s, which is not up to date", errNotReady, phrase.QuoteAll(behind, "and"))
	}
	request := fetch.Request{Stream: s.Name, At: at, Scheduled: true, Once: true, Alone: true}
	if next := s.Next(at); !next.IsZero() && !next.After(l.Now()) {
		request.ArrivedBy = at // in a catch-up, each slot takes the files that it would have found
		if s.IsCurrentOnly() {
			log.Warn("a url gives only what it has now, which is stored under the date of this earlier slot")
		}
	}
	outcomes, err := fetch.Run(ctx, l.Project, request)
	w.logOutcomes(outcomes)
	finished := []slot{newSlot(s.Name, at)}
	if err != nil || slices.ContainsFunc(outcomes, func(o *fetch.Outcome) bool { return len(o.WaitsFor) > 0 }) {
		finished = nil
	}
	refreshed, failed := fetch.Refresh(ctx, l.Project, w.options(finished...), s.Name)
	w.logOutcomes(refreshed)
	var own []error
	for _, err := range slices.Concat(unjoin(err), unjoin(failed)) {
		if name := streamOf(err); name == "" || name == s.Name {
			own = append(own, err)
		} else {
			w.Log.Error("cannot refresh", "stream", name, "error", err)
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
		log.Info("no new file", "source", s.FedBy())
	}
	return errors.Join(own...)
}

// refreshInputs brings the computed streams that a slot reads up to date, and returns those where that has failed.
func (w *worker) refreshInputs(ctx context.Context, l *layout, s *stream, at time.Time) []string {
	if len(s.computed) == 0 || stored(l.history(), newSlot(s.Name, at)).Number > 0 {
		return nil
	}
	outcomes, err := fetch.Refresh(ctx, l.Project, w.options(s.inputSlots(at)...), s.computed...)
	w.logOutcomes(outcomes)
	behind := outdated(l.history(), s, at)
	for _, err := range unjoin(err) {
		if e, ok := errors.AsType[*fetch.RefreshError](err); ok && slices.Contains(s.computed, e.Stream) {
			behind = append(behind, e.Stream)
		}
	}
	slices.Sort(behind)
	return slices.Compact(behind)
}

// unjoin undoes [errors.Join].
func unjoin(err error) []error {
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
