package fetch_test

import (
	"bytes"
	"fmt"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

// BenchmarkFetchJoiningTheLatest opens a project and fetches into it, when both streams hold many extracts.
func BenchmarkFetchJoiningTheLatest(b *testing.B) {
	for _, count := range []int{10, 10_000} {
		b.Run(fmt.Sprint(count, " extracts"), func(b *testing.B) {
			p := newProject(b, joinedStreams, "join.weft", `join(how = "left", streams = ["ads"], keys = ["Key"])`)
			p.skipSyncs() // while it is filled
			slot := at("2020-01-01T00:00:00Z")
			fetch := func(p testProject, stream string) {
				slot = slot.Add(time.Minute)
				must(p.fetch(fetch.Request{Stream: stream, At: slot, Scheduled: true}, "Key,Clicks\nk,1\n"))
			}
			for range count {
				fetch(p, "ads")
				fetch(p, "report")
			}
			for b.Loop() {
				fetch(testProject{must(project.Open(p.Dir)), b}, "report")
			}
		})
	}
}

// BenchmarkStrategies joins 100 rows with a stored, sorted extract of ten million.
func BenchmarkStrategies(b *testing.B) {
	const rightRows, leftRows = 10_000_000, 100
	p := newProject(b, "[streams.history]")
	var right []byte
	for row := range rightRows {
		right = fmt.Appendf(right, "C%08d,campaign %d,%d.%02d\n", row, row%5000, row%900, row%100)
	}
	must(fetch.Run(b.Context(), p.Project, fetch.Request{
		Stream: "history", File: "history.csv", Input: bytes.NewReader(append([]byte("Key,Name,Cost\n"), right...)),
	}))
	var left [][]string
	for row := range leftRows {
		left = append(left, []string{fmt.Sprintf("C%08d", row*7_368_787%rightRows)})
	}
	for _, strategy := range []string{"prefetch", "partition", "row_by_row", "auto"} {
		b.Run(strategy, func(b *testing.B) {
			script := must(dsl.Compile("join.weft",
				fmt.Sprintf(`join(how = "inner", streams = ["history"], keys = ["Key"], strategy = %q)`, strategy)))
			peak := watchHeap()
			for b.Loop() {
				run := engine.NewRun(b.Context(), engine.Limits{})
				env := dsl.Env{Catalog: p.Snapshot([]string{"history"})}
				result := must(script.Run((*table.Run)(run), table.FromRows("left", engine.NewHeader("Key"), left), env, func(rows table.Stream) error {
					return handle.Rows(rows).Each(run, func(*engine.Batch) error { return nil })
				}))
				run.Close()
				if report := result.Steps[0].Joins[0]; report.RowsOut != leftRows || strategy != "auto" && report.Strategy != strategy {
					b.Fatal(strings.Join(report.Lines(), "\n"))
				}
			}
			b.ReportMetric(float64(peak())/(1<<20), "peak-MiB")
		})
	}
}

// watchHeap samples the heap until the function that it returns is called, which gives the most that it saw.
func watchHeap() (peak func() uint64) {
	runtime.GC() // a second collection, in the next call, empties the pools
	debug.FreeOSMemory()
	var most uint64
	var sampling sync.WaitGroup
	done := make(chan struct{})
	sampling.Go(func() {
		for sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}; ; {
			metrics.Read(sample)
			most = max(most, sample[0].Value.Uint64())
			select {
			case <-done:
				return
			case <-time.After(time.Millisecond):
			}
		}
	})
	return func() uint64 {
		close(done)
		sampling.Wait()
		return most
	}
}
