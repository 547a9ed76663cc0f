//go:build cgo

package sql_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
)

// parquetColumns are DuckDB's formulas on a whole number n, and the types that weft must write for them.
var parquetColumns = []struct{ formula, stored string }{
	{"n::INT", "BIGINT"},
	{"n * 9000000000000", "BIGINT"},
	{"(n + 1000000)::UBIGINT", "BIGINT"},
	{"(n / 100)::DECIMAL(9,2)", "DECIMAL(18,2)"},
	{"(n / 1000)::DECIMAL(30,3)", "DECIMAL(18,3)"},
	{"(n * 2 + 1)::DECIMAL(38,1) * 100000000000000000", "DECIMAL(38,1)"},
	{"n / 7", "DOUBLE"},
	{"['nan', '-0', '1e-300', '-inf', '0.1'][1 + abs(n) % 5]::DOUBLE", "DOUBLE"},
	{"DATE '1970-01-01' + (n // 2)::INT", "DATE"},
	{"TIMESTAMP '1970-01-01' + to_microseconds(n * 1001)", "TIMESTAMP"},
	{"(TIMESTAMP '2026-01-05' + to_milliseconds(n))::TIMESTAMP_MS", "TIMESTAMP"},
	{"make_timestamp_ns(n * 1000)", "TIMESTAMP"},
	{"make_timestamp_ns(n * 2 + 1)", "TIMESTAMP_NS"},
	{"to_timestamp(n)", "TIMESTAMP WITH TIME ZONE"},
	{"n % 3 = 0", "BOOLEAN"},
	{`'é,"x' || n`, "VARCHAR"},
}

func queryText(t *testing.T, db *sql.DB, query string, args ...any) (text string) {
	t.Helper()
	if err := db.QueryRow(fmt.Sprintf(query, args...)).Scan(&text); err != nil {
		t.Fatalf("%s: %v", fmt.Sprintf(query, args...), err)
	}
	return text
}

// Values go from file to file as numbers unless a step holds them, as sort does. DuckDB must see no difference, in the
// rows, their types, or the bounds by which it skips row groups.
func TestTypedParquetStaysTheSameForDuckDB(t *testing.T) {
	db, r := openPeer(t), rand.New(rand.NewPCG(5, 6))
	steps := [][2]string{{"select(true)", "true"}, {"select({row} % 3 != 1 and ({row} < 9 or ({c3} ?? 1) * 2 < {c0} or {c4} > 0.5))",
		"row % 3 != 1 AND (row < 9 OR coalesce(c3, 1) * 2 < c0 OR c4 > 0.5)"}, {`sort(["row"])`, "true"}}
	for round := range 12 {
		rows, selected, types := 20+r.IntN(3000), "row", "BIGINT"
		if round == 0 {
			rows = 120_000 // for several row groups
		}
		for c, column := range parquetColumns {
			n := fmt.Sprintf("((hash(row %% %d, %d) %% 2000000)::BIGINT - 1000000)", []int{1, 9, 1e9}[r.IntN(3)], r.Int32())
			formula := wordN.ReplaceAllLiteralString(column.formula, n)
			selected += fmt.Sprintf(", if(row > 0 AND hash(row, %d) %% 10 < %d, NULL, %s) AS c%[1]d", c, []int{0, 3, 10}[r.IntN(3)], formula)
			types += " " + column.stored
		}
		in, step := filepath.Join(t.TempDir(), "in.parquet"), steps[round%len(steps)]
		queryText(t, db, "COPY (SELECT %s FROM range(%d) t(row)) TO '%s' (ROW_GROUP_SIZE %d)", selected, rows, in, []int{100_000, 2048}[round%2])
		content, err := os.ReadFile(in)
		if err != nil {
			t.Fatal(err)
		}
		limits := engine.Limits{BatchBytes: []int{0, 2000}[round/6]}
		result, err := trial{script: step[0], input: string(content), inputName: "in.parquet", format: "parquet", limits: limits}.run(t.Context(), t)
		if err != nil {
			t.Fatal(err)
		}
		out := writeFile(t, "out.parquet", result)
		if got := queryText(t, db, "SELECT string_agg(column_type, ' ') FROM (DESCRIBE FROM '%s')", out); got != types {
			t.Fatalf("round %d: the types are\n%s\nwant\n%s", round, got, types)
		}
		differs := "a.row IS DISTINCT FROM b.row"
		for c, column := range parquetColumns {
			differs += fmt.Sprintf(" OR a.c%d::%s::TEXT IS DISTINCT FROM b.c%[1]d::TEXT", c, column.stored)
			got := queryText(t, db, `SELECT [min(stats_min_value::%s), max(stats_max_value::%[1]s)]::TEXT || sum(stats_null_count)
				FROM parquet_metadata('%s') WHERE column_id = %d`, column.stored, out, 1+c)
			want := queryText(t, db, "SELECT [min(c%d), max(c%[1]d)]::TEXT || count(*) - count(c%[1]d) FROM (FROM '%s' OFFSET 0)", c, out)
			if got != want && !strings.Contains(column.formula, "nan") {
				t.Errorf("round %d: the bounds and nulls of %s are %s, want %s", round, column.formula, got, want)
			}
		}
		if n := queryText(t, db, "SELECT count(*) FROM (FROM '%s' WHERE %s) a POSITIONAL JOIN '%s' b WHERE %s", in, step[1], out, differs); n != "0" {
			t.Fatalf("round %d: %s rows differ", round, n)
		}
	}
}

var wordN = regexp.MustCompile(`\bn\b`)
