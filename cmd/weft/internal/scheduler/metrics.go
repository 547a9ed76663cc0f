package scheduler

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/project"
)

// series names a metric with its labels, which come as names and values in turn.
func series(name string, labels ...string) string {
	var pairs []string
	for i := 0; i < len(labels); i += 2 {
		pairs = append(pairs, fmt.Sprintf("%s=%q", labels[i], labels[i+1]))
	}
	return strings.TrimSuffix(name+"{"+strings.Join(pairs, ",")+"}", "{}")
}

// counter returns one of the counts of what this worker has done since it started.
func (s *Scheduler) counter(name string, labels ...string) *metrics.Counter {
	return s.counters.GetOrCreateCounter(series(name, labels...))
}

// declareCounters makes a stream's counters show as 0, without which Prometheus would miss their first rise.
func (s *Scheduler) declareCounters(stream string) {
	s.counter("weft_fetches_total", "stream", stream, "result", "ok")
	s.counter("weft_fetches_total", "stream", stream, "result", "error")
	s.counter("weft_skips_total", "stream", stream)
	s.counter("weft_warnings_total", "stream", stream)
	s.counter("weft_takeovers_total")
}

// Metrics answers in Prometheus's text format. Its gauges describe the queue and the store.
func (s *Scheduler) Metrics(w http.ResponseWriter, _ *http.Request) {
	gauges, l, last := metrics.NewSet(), s.layout.Load(), s.lastPlan.Load()
	gauge := func(name string, labels ...string) *metrics.Gauge {
		return gauges.GetOrCreateGauge(series(name, labels...), nil)
	}
	oneIf := map[bool]float64{true: 1}
	gauge("weft_healthy").Set(oneIf[s.isHealthy()])
	gauge("weft_project_loaded").Set(oneIf[s.ReloadError() == nil])
	for name := range l.streams {
		for _, state := range agenda.States() {
			gauge("weft_slots", "stream", name, "state", string(state))
		}
	}
	for _, open := range last.open {
		if open.At.After(last.now) {
			gauge("weft_next_slot_timestamp_seconds", "stream", open.Stream).Set(float64(open.At.Unix()))
		} else {
			gauge("weft_slots", "stream", open.Stream, "state", string(open.State)).Inc()
		}
	}
	h := l.history()
	for name := range l.Streams {
		gauge("weft_latest_extract_failed", "stream", name).Set(oneIf[h.newest(name, time.Time{}, anyExtract).HasFailed()])
		if e := h.newest(name, time.Time{}, completed); e.Number > 0 {
			gauge("weft_latest_extract_timestamp_seconds", "stream", name).Set(float64(e.Date.Unix()))
			warnings := gauge("weft_latest_extract_warnings", "stream", name)
			view, _ := h.View(name) // it has just given e
			if x, err := view.Extract(e.Number, e.Revision); err == nil {
				warnings.Set(float64(len(project.Warnings(&x.Manifest))))
			}
		}
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	metrics.ExposeMetadata(true)
	s.counters.WritePrometheus(w)
	gauges.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
}

// Health answers 200 while this worker can plan slots, and otherwise 503. It gives nothing away, so it needs no token.
func (s *Scheduler) Health(w http.ResponseWriter, _ *http.Request) {
	if !s.isHealthy() {
		http.Error(w, errNoQueue.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
