//go:build cgo

package sql_test

import (
	"bytes"
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
)

// BenchmarkBesideDuckDB times each instruction and function family on a million rows, from CSV file to CSV file. It
// reports the best time of weft and of DuckDB, and how many times faster weft is. DuckDB is already started, has
// every core, and, unlike weft, need not keep the order of rows.
//
//	go test ./instructions/sql -run '^$' -bench BesideDuckDB -benchtime 3x
func BenchmarkBesideDuckDB(b *testing.B) {
	bench := newBench(b)
	for _, job := range slices.Concat(instructionJobs, functionJobs) {
		b.Run(job.name, func(b *testing.B) { bench.compare(b, job) })
	}
}

func TestEveryInstructionHasABenchmark(t *testing.T) {
	for _, name := range instructions.Names() {
		if !slices.ContainsFunc(instructionJobs, func(job benchmarkJob) bool { return job.name == name }) {
			t.Errorf("add %s to instructionJobs", name)
		}
	}
}

type bench struct {
	peer   *sql.DB
	paths  map[string]string
	output string
}

func newBench(b *testing.B) *bench {
	dir := b.TempDir()
	n := &bench{openPeer(b), map[string]string{}, filepath.Join(dir, "output.csv")}
	n.exec(b, benchmarkMacros)
	for name, query := range benchmarkTables {
		n.paths[name] = filepath.Join(dir, name+".csv")
		n.exec(b, fmt.Sprintf("COPY (%s) TO '%s'", query, n.paths[name]))
		n.exec(b, fmt.Sprintf("CREATE VIEW %s AS FROM read_csv('%s', all_varchar = true, header = true)", name, n.paths[name]))
	}
	n.exec(b, "SET GLOBAL preserve_insertion_order = false")
	return n
}

func (n *bench) exec(b *testing.B, statement string) {
	if _, err := n.peer.Exec(statement); err != nil {
		b.Fatal(err)
	}
}

func (n *bench) compare(b *testing.B, job benchmarkJob) {
	var own, peer []float64
	for b.Loop() {
		seconds, lines := n.measure(b, func() { n.runScript(b, job) })
		if own = append(own, seconds); job.query == "" {
			continue
		}
		seconds, peerLines := n.measure(b, func() { n.exec(b, fmt.Sprintf("COPY (%s) TO '%s'", job.query, n.output)) })
		if peer = append(peer, seconds); lines != peerLines {
			b.Fatalf("weft wrote %d lines and DuckDB %d", lines, peerLines)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*slices.Min(own), "weft-ms")
	if peer != nil {
		b.ReportMetric(1000*slices.Min(peer), "duckdb-ms")
		b.ReportMetric(slices.Min(peer)/slices.Min(own), "x-faster")
	}
}

// measure times a job that writes the output file, and then counts its lines and removes it.
func (n *bench) measure(b *testing.B, job func()) (seconds float64, lines int) {
	start := time.Now()
	job()
	seconds = time.Since(start).Seconds()
	written, err := os.ReadFile(n.output)
	if err := cmp.Or(err, os.Remove(n.output)); err != nil {
		b.Fatal(err)
	}
	return seconds, bytes.Count(written, []byte("\n"))
}

func (n *bench) runScript(b *testing.B, job benchmarkJob) {
	in, err := format.Open(n.paths[cmp.Or(job.input, "ads")], format.Settings{})
	if err != nil {
		b.Fatal(err)
	}
	defer in.Close()
	files := extracts.Files(n.paths, format.Settings{}, nil)
	defer files.Close()
	run := engine.NewRun(b.Context(), engine.Limits{})
	defer run.Close()
	write := func(rows table.Stream) error {
		return new(format.Writer).WriteFile(run, n.output, "", handle.Rows(rows))
	}
	if _, err := dsl.Parse(job.name, job.script).Run((*table.Run)(run), handle.Of(in.Stream()), dsl.Env{Catalog: withEarlier{files}}, write); err != nil {
		b.Fatal(err)
	}
}

// withEarlier gives delta the table named earlier.
type withEarlier struct{ extracts.Catalog }

func (c withEarlier) Earlier() ([]extracts.Chosen, error) {
	return c.Choose("earlier", extracts.Choice{})
}
