package scheduler

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/extracts"
)

// healthyRounds is how many rounds may fail in a row before a worker calls itself unhealthy.
const healthyRounds = 30

// counters count what this worker has done since it started.
type counters struct{ *metrics.Set }

func series(name, stream string, labels ...string) string {
	return fmt.Sprintf("%s{%s}", name, strings.Join(append([]string{label("stream", stream)}, labels...), ","))
}

func label(name, value string) string { return fmt.Sprintf("%s=%q", name, value) }

func (c counters) attempts(stream string, ok bool) *metrics.Counter {
	result := "error"
	if ok {
		result = "ok"
	}
	return c.GetOrCreateCounter(series("weft_fetches_total", stream, label("result", result)))
}

func (c counters) skips(stream string) *metrics.Counter {
	return c.GetOrCreateCounter(series("weft_skips_total", stream))
}

func (c counters) warnings(stream string) *metrics.Counter {
	return c.GetOrCreateCounter(series("weft_warnings_total", stream))
}

func (c counters) takeovers() *metrics.Counter { return c.GetOrCreateCounter("weft_takeovers_total") }

// declare makes a stream's counters show as 0, without which Prometheus would miss their first rise.
func (c counters) declare(stream string) {
	c.attempts(stream, true)
	c.attempts(stream, false)
	c.skips(stream)
	c.warnings(stream)
	c.takeovers()
}

func (c counters) fetched(stream string, ok bool, took time.Duration) {
	c.attempts(stream, ok).Inc()
	bounds := []float64{0.1, 1, 10, 60, 300, 1800}
	c.GetOrCreatePrometheusHistogramExt(series("weft_fetch_duration_seconds", stream), bounds).Update(took.Seconds())
}

func (c counters) committed(stream string, rows int64) {
	c.GetOrCreateCounter(series("weft_extracts_total", stream)).Inc()
	c.GetOrCreateCounter(series("weft_rows_total", stream)).AddInt64(rows)
}

// Metrics answers in Prometheus's text format.
func (s *Scheduler) Metrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	metrics.ExposeMetadata(true)
	s.metrics.WritePrometheus(w)
	s.writeGauges(w)
	metrics.WriteProcessMetrics(w)
}

// writeGauges describes the queue and the store, and so gives the same on every worker.
func (s *Scheduler) writeGauges(w io.Writer) {
	l := s.layout.Load()
	gauges := map[string]float64{"weft_healthy": truth(s.trouble() == nil), "weft_project_loaded": truth(!s.faulty.Load())}
	slots := func(stream string, state agenda.State) string {
		return series("weft_slots", stream, label("state", string(state)))
	}
	for _, stream := range l.order {
		for _, state := range agenda.States() {
			gauges[slots(stream.Name, state)] = 0
		}
	}
	if last := s.last.Load(); last != nil {
		for _, open := range last.open {
			if open.At.After(last.now) {
				gauges[series("weft_next_slot_timestamp_seconds", open.Stream)] = float64(open.At.Unix())
			} else {
				gauges[slots(open.Stream, open.State)]++
			}
		}
	}
	h := l.history()
	for name := range l.Streams {
		newest := h.newest(name, anyExtract)
		gauges[series("weft_latest_extract_failed", name)] = truth(newest.Status == extracts.Failed)
		if e := h.newest(name, completed); e.Number > 0 {
			gauges[series("weft_latest_extract_timestamp_seconds", name)] = float64(e.Date.Unix())
			if x, err := l.Extract(extracts.Name(name, e.Number)); err == nil {
				gauges[series("weft_latest_extract_warnings", name)] = float64(len(warnings(&x.Manifest)))
			}
		}
	}
	set := metrics.NewSet()
	for name, value := range gauges {
		set.NewGauge(name, nil).Set(value)
	}
	set.WritePrometheus(w)
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Health answers 200 while this worker can plan slots, and otherwise 503. It gives nothing away, so it needs no guard.
func (s *Scheduler) Health(w http.ResponseWriter, _ *http.Request) {
	if err := s.trouble(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
