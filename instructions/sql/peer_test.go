//go:build cgo

package sql_test

import (
	"database/sql"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"
	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
)

// The tests in this file have DuckDB judge other instructions. It reads the file itself, through its own driver, so
// none of weft's code takes part in what it answers.

func openPeer(t testing.TB) *sql.DB {
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

var anyRow = rapid.Custom(func(t *rapid.T) []string {
	orEmpty := func(name, pattern string) string {
		return rapid.OneOf(rapid.StringMatching(pattern), rapid.StringMatching(pattern), rapid.Just("")).Draw(t, name)
	}
	return []string{
		orEmpty("word", `[abB](["é,\n]x)?`),
		orEmpty("day", `202[56]-0[12]-1[01]`),
		orEmpty("money", `-?[1-9][0-9]{0,1}(\.[0-9][1-9])?`),
		orEmpty("id", `[1-9]|922337203685477580[789]`),
	}
})

// peerJobs pairs scripts with queries over the table t. In t, row is the line's number.
var peerJobs = [][2]string{
	{`sort(["money"])`, `FROM t ORDER BY money NULLS LAST, row`},
	{`sort(["word", "day", "id"], reverse = [false, true, true])`,
		`FROM t ORDER BY word NULLS LAST, day DESC NULLS LAST, id DESC NULLS LAST, row`},
	{`distinct(["word", "day"])`, `FROM t QUALIFY row = min(row) OVER (PARTITION BY word, day) ORDER BY row`},
	{`distinct(["id"], keep = "last")`, `FROM t QUALIFY row = max(row) OVER (PARTITION BY id) ORDER BY row`},
	{`cut(["word", "day"])
		distinct()`, `SELECT word, day FROM t GROUP BY ALL ORDER BY min(row)`},
	{`aggregate(by = ["word", "day"], {s} = sum({money}), {big} = sum({id}), {n} = count(), {c} = count({money}),
		{low} = min({money}), {high} = max({id}), {middle} = median({money}), {kinds} = count_distinct({id}),
		{a} = first({id}), {z} = last({money}))`,
		`SELECT word, day, sum(money), sum(id), count(*), count(money), min(money), max(id), median(money), count(DISTINCT id),
		first(id ORDER BY row) FILTER (id IS NOT NULL), last(money ORDER BY row) FILTER (money IS NOT NULL)
		FROM t GROUP BY ALL ORDER BY min(row)`},
	{`aggregate({s} = sum({money}), {days} = list({day}), {latest} = max({day}), {n} = count())`,
		`SELECT sum(money), string_agg(day::VARCHAR, ', ' ORDER BY row), max(day), count(*) FROM t`},
	{`pivot(["word"], "day", sum({money}))
		extendmissing(["2025-01-10", "2026-02-11", "(empty)"])
		cut(["word", "2025-01-10", "2026-02-11", "(empty)"])`,
		`SELECT word, sum(money) FILTER (day = '2025-01-10'), sum(money) FILTER (day = '2026-02-11'),
		sum(money) FILTER (day IS NULL) FROM t GROUP BY word ORDER BY min(row)`},
}

func TestGroupingAndSortingAgreeWithDuckDB(t *testing.T) { agreeWithPeer(t, anyRow, peerJobs) }

// agreeWithPeer runs jobs on tables of drawn rows: in one batch, in many, and with everything spilled.
func agreeWithPeer(t *testing.T, anyRow *rapid.Generator[[]string], jobs [][2]string) {
	db := openPeer(t)
	for seed := range 10 {
		rows := [][]string{{"word", "day", "money", "id", "row"}}
		for i, row := range rapid.SliceOfN(anyRow, 3*seed*seed, 3*seed*seed+seed).Example(seed) {
			rows = append(rows, append(row, fmt.Sprint(i)))
		}
		var input strings.Builder
		if err := csv.NewWriter(&input).WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		_, err := db.Exec(`CREATE OR REPLACE TABLE t AS FROM read_csv(?, header = true, auto_detect = false, quote = '"',
			escape = '"', columns = {word: 'VARCHAR', day: 'DATE', money: 'DECIMAL(18,3)', id: 'HUGEINT', row: 'INTEGER'})`,
			writeFile(t, "t.csv", input.String()))
		if err != nil {
			t.Fatal(err)
		}
		for _, job := range jobs {
			want := peerRows(t, db, job[1])
			for _, limits := range []engine.Limits{{}, {BatchBytes: 200, Workers: 3}, {BatchBytes: 500, Workers: 3, Memory: 1}} {
				out, err := trial{script: job[0], input: input.String(), limits: limits}.run(t.Context(), t)
				got, _ := csv.NewReader(strings.NewReader(out)).ReadAll()
				if err != nil || !slices.EqualFunc(got[1:], want, slices.Equal) {
					t.Fatalf("seed %d, %+v: %s\ngot %q, %v\nwant %q", seed, limits, job[0], got, err, want)
				}
			}
		}
	}
}

// peerRows returns a query's cells as text, with decimals in their shortest form.
func peerRows(t *testing.T, db *sql.DB, query string) (all [][]string) {
	const shortest = `coalesce(regexp_replace(COLUMNS(*)::VARCHAR, '\.0+$|(\.\d*[1-9])0+$', '\1'), '')`
	rows, err := db.Query("SELECT " + shortest + " FROM (" + query + ")")
	if err != nil {
		t.Fatal(err)
	}
	defer rows.Close()
	names, _ := rows.Columns()
	for rows.Next() {
		cells, targets := make([]string, len(names)), make([]any, len(names))
		for i := range cells {
			targets[i] = &cells[i]
		}
		if err := rows.Scan(targets...); err != nil {
			t.Fatal(err)
		}
		all = append(all, cells)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return all
}
