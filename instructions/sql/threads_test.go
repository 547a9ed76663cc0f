//go:build cgo

package sql

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/format"
)

var (
	threadedQueries = []string{
		`SELECT count(*), sum(Spend), avg(Spend), min(Name), max(Day), count(DISTINCT Name) FROM main`,
		`SELECT Name, Day, sum(Spend) / sum(Clicks) FROM main GROUP BY ALL HAVING count(*) > 1 ORDER BY Day, Name`,
		`SELECT sum(Spend) FILTER (Clicks > 3) AS s FROM main GROUP BY Name ORDER BY s DESC, Name LIMIT 50 OFFSET 3`,
		`FROM main ORDER BY ALL`,
		`SELECT DISTINCT Day, Clicks FROM main ORDER BY 2, 1`,
		`SELECT Name, rank() OVER (ORDER BY Clicks), sum(Spend) OVER (PARTITION BY Name ORDER BY Day) FROM main ORDER BY ALL`,
		`WITH t AS (SELECT Name, max(Spend) AS Top FROM main GROUP BY 1)
			SELECT Day, count(*) FROM main LEFT JOIN t USING (Name) WHERE Spend < Top GROUP BY 1 ORDER BY 1`,
		`SELECT sum(n) FROM (SELECT Clicks AS n FROM main UNION ALL SELECT Clicks FROM main WHERE Name IN (SELECT Name FROM main))`,
	}
	singleQueries = []string{
		`FROM main`,
		`FROM main ORDER BY Day`,
		`SELECT Name, sum(Spend) FROM main GROUP BY 1`,
		`SELECT Name, sum(Spend) FROM main GROUP BY 1 ORDER BY 2`,
		`SELECT Name, Day FROM main GROUP BY 1, 2 ORDER BY 1`,
		`SELECT Name, count(*) FROM main GROUP BY 1 ORDER BY left(Name, 2)`,
		`SELECT Name, count(*) FROM main GROUP BY ROLLUP (Name) ORDER BY 1`,
		`SELECT Name FROM main GROUP BY 1 ORDER BY Name COLLATE nocase`,
		`SELECT max(Name COLLATE nocase) FROM main`,
		`SELECT sum(Spend / 3) FROM main`,
		`SELECT stddev(Clicks) FROM main`,
		`SELECT first(Name), string_agg(Name) FROM main`,
		`SELECT sum(Spend) FROM (FROM main LIMIT 5000)`,
		`SELECT sum(Spend) FROM (FROM main ORDER BY Day LIMIT 5000)`,
		`SELECT sum(Spend) FROM main USING SAMPLE 10% (bernoulli, 1)`,
		`SELECT DISTINCT ON (Name) Name, Day FROM main ORDER BY 1`,
		`SELECT Name, row_number() OVER (ORDER BY Day) FROM main ORDER BY ALL`,
		`SELECT lag(Spend) OVER (ORDER BY Day) FROM main ORDER BY ALL`,
		`SELECT sum(Spend) OVER (ORDER BY Day ROWS 2 PRECEDING) FROM main ORDER BY ALL`,
		`SELECT sum(b.Spend) FROM main a ASOF JOIN main b USING (Name, Day)`,
		`SELECT sum(a.Spend * b.Clicks) FROM main a POSITIONAL JOIN (FROM main WHERE Clicks > 1) b`,
	}
)

// answerOn returns a query's result, and the threads that it ran on.
func answerOn(t *testing.T, workers int, csv, query string) (string, int) {
	run := engine.NewRun(t.Context(), engine.Limits{Workers: workers, BatchBytes: 10_000 * workers})
	defer run.Close()
	file, err := format.OpenReader("input.csv", strings.NewReader(csv), format.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	in, err := readInput(run, namedRows{"main", file.Stream().Header, file.Stream()})
	if err != nil {
		t.Fatal(err)
	}
	j := &job{run: run, inputs: []*input{in}, scope: &expression.Scope{Zone: time.UTC}, memory: 1 << 30, threads: workers}
	agreeOnTypes(j.inputs)
	var rows *spill.Buffer
	var out strings.Builder
	if rows, err = j.attempt(query); err == nil {
		err = format.Write(run, &out, "csv", rows.Stream())
	}
	if err != nil {
		t.Fatal(query, err)
	}
	return out.String(), j.threads
}

func TestThreadsChangeNoByte(t *testing.T) {
	for i, query := range append(threadedQueries, singleQueries...) {
		random, csv := rand.New(rand.NewPCG(uint64(i), 1)), []byte("Day,Name,Clicks,Spend\n")
		names := 1 + random.IntN(3000)
		for range 9000 + random.IntN(9000) {
			name := []string{"a", "A", "a longer name "}[random.IntN(3)] + fmt.Sprint(random.IntN(1+random.IntN(names)))
			csv = fmt.Appendf(csv, "2026-01-%02d,%s,%d,%s\n", 1+random.IntN(20), name, random.IntN(9),
				[]string{"", fmt.Sprint(random.IntN(50), ".25"), "-0.01"}[random.IntN(3)])
		}
		want, _ := answerOn(t, 1, string(csv), query)
		got, threads := answerOn(t, 6, string(csv), query)
		if got != want {
			t.Errorf("%s differs on %d threads", query, threads)
		}
		if threaded := i < len(threadedQueries); threaded != (threads > 1) {
			t.Errorf("%s ran on %d threads", query, threads)
		}
	}
}
