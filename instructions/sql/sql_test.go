//go:build cgo

package sql_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/internal/engine"
)

func TestCellsDecideTheType(t *testing.T) {
	for cells, want := range map[string]string{
		"1|-20|":                            "BIGINT",
		"1|0.50":                            `"DECIMAL(19,2)"`,
		"12345678901234567890":              `"DECIMAL(20,0)"`,
		"2026-01-05|":                       "DATE",
		"2026-01-05T10:30:00.5":             "TIMESTAMP",
		"2026-01-05 10:30:00":               "TIMESTAMP",
		"1|007":                             "VARCHAR",
		"+43":                               "VARCHAR",
		"1e3":                               "VARCHAR",
		".5":                                `"DECIMAL(19,1)"`,
		"1|--":                              "BIGINT",
		"05.01.2026":                        "DATE",
		"TRUE|false":                        "BOOLEAN",
		"1|2026-01-05":                      "VARCHAR",
		"2026-02-30":                        "VARCHAR",
		"2026-01-05T10:30:00+01:00":         "TIMESTAMP WITH TIME ZONE",
		"2026-01-05T10:30:00.123456789":     "VARCHAR",
		"0.123|1" + strings.Repeat("0", 35): "VARCHAR",
	} {
		input := "k,x\na," + strings.ReplaceAll(cells, "|", "\na,") + "\n"
		trial{script: query("SELECT DISTINCT typeof(x) AS t FROM main"), input: input}.gives(t, "t\n"+want+"\n")
	}
}

func TestComputedColumnsKeepTheirType(t *testing.T) {
	trial{
		script: "addfield({s} = str({a}), {b} = {a} > 0)\n" + query("SELECT typeof(s) AS s, b AND true AS b FROM main"),
	}.gives(t, "s,b\nVARCHAR,true\n")
	trial{
		script: query("SELECT a, a::VARCHAR AS s, DATE '2026-01-05' AS d FROM main") +
			`fieldmap({n} = {a} + {a}, {t} = {s} + {s}, {late} = {d} > "2026-01-01")`,
	}.gives(t, "n,t,late\n2,11,true\n")
}

func TestColumnsOfOneNameShareAType(t *testing.T) {
	trial{
		script:  "sql(`SELECT * FROM main LEFT JOIN agents USING (id) ORDER BY id`, [\"agents\"])",
		input:   "ID,n\n7,1\n8,2\n",
		streams: map[string]string{"agents": "id,name\n007,James\n8,Bill\n"},
	}.gives(t, "ID,n,name\n7,1,\n8,2,Bill\n")
}

func TestColumnWithoutCellsSuitsAnyUse(t *testing.T) {
	script := query("SELECT sum(x) AS s, max(upper(x)) AS u, count(*) FILTER (x > DATE '2026-01-01' OR x = 'a') AS n FROM main")
	trial{script: script, input: "k,x\n"}.gives(t, "s,u,n\n,,0\n")
	trial{script: script, input: "k,x\na,\n"}.gives(t, "s,u,n\n,,0\n")
	trial{script: query("FROM main"), input: "k,x\na,\n"}.gives(t, "k,x\na,\n")
}

func TestGermanThousandsAreNoDecimals(t *testing.T) {
	const input = "Name;Cost;CPC\na;2.206;0,5\nb;31;1,25\n"
	trial{script: query("SELECT sum(Cost) AS s FROM main"), input: input}.gives(t, "s\n2237\n")
	trial{script: query("SELECT Cost, Cost AS c FROM main") + `convertnumbers(["Cost", "c"])`, input: input}.
		gives(t, "Cost,c\n2206,2206\n31,31\n")
}

func TestValuesComeBackUnchanged(t *testing.T) {
	var input strings.Builder
	input.WriteString("id,money,wide,text,day,time\n")
	for i := range 5000 {
		if i%7 == 0 {
			fmt.Fprintf(&input, "%d,,,,,\n", i)
			continue
		}
		fmt.Fprintf(&input, "%d,-%d.%d1,%d1234567890123456789012.5,\"é,\"\"%s\n\",%04d-02-28,1969-12-31T23:59:%02d.25\n",
			i, i, i%100, i-2507, strings.Repeat("x", i%20), i, i%60)
	}
	want := strings.ReplaceAll(input.String(), ",01234567890", ",1234567890")
	for _, limits := range []engine.Limits{{}, {BatchBytes: 300, Memory: 1, Workers: 3}} {
		trial{script: query("FROM main"), input: want, limits: limits}.gives(t, want)
		trial{script: query("SELECT b.* FROM main a JOIN main b USING (id) ORDER BY id"), input: want, limits: limits}.
			gives(t, want)
	}
}

func TestResultTypes(t *testing.T) {
	vienna, err := time.LoadLocation("Europe/Vienna")
	if err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]string{
		"1 / 3": "0.3333333333333333", "1e21": "1000000000000000000000", "0.1::FLOAT": "0.1", "'inf'::DOUBLE": "",
		"1.50": "1.5", "-1::TINYINT": "-1", "255::UTINYINT": "255", "18446744073709551615::UBIGINT": "18446744073709551615",
		"NULL": "", "1 // 0": "", "1 / 0": "", "[1, 2]": `"[1, 2]"`, "INTERVAL 2 DAY": "2 days", "TIME '10:30'": "10:30:00",
		"'2026-01-05 10:30'::TIMESTAMP_S": "2026-01-05T10:30:00",
		"'2026-07-05 10:30'::TIMESTAMPTZ": "2026-07-05T10:30:00+02:00",
	} {
		trial{script: query("SELECT a, " + value + " AS a FROM main; -- done"), zone: vienna}.gives(t, "a,a_2\n1,"+want+"\n")
	}
	for _, end := range []string{" -- it's done", "; -- it's done; really", "; /* done; */ ;", " -- a; b\n WHERE a = 1"} {
		trial{script: query("SELECT [';'] AS a FROM main" + end)}.gives(t, "a\n[;]\n")
	}
	trial{script: query("SELECT 'infinity'::DATE")}.fails(t, "years 1 to 9999")
}

func TestParamsAreBound(t *testing.T) {
	params := map[string]string{"least": "10.5", "zip": "1001", "name": "x' OR '1'='1", "day": "2026-01-05", "none": ""}
	const input = "Zip,Clicks,Date\n01001,11,2026-01-05\n1001,10,2026-01-04\n"
	for where, want := range map[string]string{
		"Clicks > $least": "01001\n", "Zip = $zip": "1001\n", "Zip = $name": "", "Date > $day - 1": "01001\n",
		"Zip IN ($zip, $name) AND Clicks < $least * 2": "1001\n", "Clicks > $none": "",
	} {
		trial{script: query("SELECT Zip FROM main WHERE " + where), input: input, params: params}.gives(t, "Zip\n"+want)
	}
	trial{script: query("SELECT $lest"), params: params}.fails(t, "write $least")
	trial{script: query("SELECT ?")}.fails(t, "write $name")
}

func TestMistakes(t *testing.T) {
	trial{script: query("SELEC 1") + "heed(1)"}.fails(t, "syntax error")
	trial{script: query("SELECT b FROM main")}.fails(t, `"b" not found`)
	trial{script: query("FROM orders")}.fails(t, "list other tables in streams")
	trial{script: query("FROM main"), input: "a,A\n1,2\n"}.fails(t, "rename one")
	trial{script: query("FROM main") + `cut(["b"])`}.fails(t, `there is no column "b"`)
	trial{script: query("SELECT CASE WHEN range < 300000 THEN 1 ELSE error('late') END FROM range(300001)")}.fails(t, "late")
}

func TestSandbox(t *testing.T) {
	secret := writeFile(t, "secret.csv", "word\nswordfish\n")
	dir := filepath.Dir(secret)
	for _, text := range []string{
		"FROM read_csv('FILE')", "FROM 'FILE'", "FROM read_text('FILE')", "FROM glob('DIR/*')", "SUMMARIZE 'FILE'",
		"SELECT (FROM system.main.READ_BLOB('FILE') SELECT content)",
		"FROM query('FROM ''FILE''')", "FROM histogram('FILE', word)",
		"COPY main TO 'DIR/copy.csv'", "SELECT 1; COPY main TO 'DIR/copy.csv'", "ATTACH 'DIR/new.db'",
		"SELECT json_serialize_plan('FROM duckdb_settings()')", "EXPORT DATABASE 'DIR/out'",
		"WITH c AS (COPY main TO 'DIR/copy.csv') FROM c", "IMPORT DATABASE 'DIR'", "LOAD 'FILE'", "INSTALL 'FILE'",
		"SET enable_external_access = true", "PRAGMA threads = 8", "CREATE TABLE t AS FROM main", "DROP VIEW main",
		"FROM enable_logging(storage = 'file', storage_path = 'DIR/log')", "FROM duckdb_settings()", "FROM pg_settings",
		"SELECT current_setting('temp_directory')", "SELECT 1; SELECT 2", "",
	} {
		text = strings.NewReplacer("FILE", secret, "DIR", dir).Replace(text)
		got, err := trial{script: query(text)}.run(t.Context(), t)
		if err == nil || strings.Contains(got+err.Error(), "swordfish") {
			t.Errorf("%s\ngot %.100s, %v", text, got, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the queries left %v", left)
	}
	trial{script: query("SELECT * FROM range(1) r(i), unnest([5]) u(j)")}.gives(t, "i,j\n0,5\n")
}

func TestCancellingStopsTheQueryAndCleansUp(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	limits := engine.Limits{SpillDir: t.TempDir()}
	_, err := trial{script: query("SELECT sum(hash(range)) FROM range(1000000000000)"), limits: limits}.run(ctx, t)
	if left, _ := os.ReadDir(limits.SpillDir); !errors.Is(err, context.DeadlineExceeded) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}

func TestMemoryIsLimited(t *testing.T) {
	limits := engine.Limits{Memory: 1 << 20}
	trial{script: query("SELECT len(list(range)) FROM range(100000000)"), limits: limits}.fails(t, "raise the memory limit")
}

func TestNoClockOrRandomness(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT NOW()": "meta.date",
		"FROM main WHERE current_date > '2026-01-01'":           "meta.date",
		"SELECT (SELECT localtimestamp)":                        "no clock",
		"SELECT age(DATE '2026-01-01')":                         "no clock",
		"SELECT d.age() FROM (SELECT DATE '2026-01-01' d)":      "no clock",
		"SELECT main.age(DATE '2026-01-01')":                    "no clock",
		"SELECT system.main.age(DATE '2026-01-01')":             "no clock",
		"SELECT a.age() FROM (SELECT DATE '2026-01-01' a) main": "no clock",
		"FROM main ORDER BY random()":                           "no randomness",
		"WITH t AS (SELECT system.main.uuid()) FROM t":          "no randomness",
		"FROM main USING SAMPLE 1":                              "seed",
		"FROM main TABLESAMPLE 10%":                             "seed",
	} {
		trial{script: query(text)}.fails(t, want)
	}
	trial{script: query("SELECT localtime FROM main"), input: "LocalTime\nnoon\n"}.gives(t, "LocalTime\nnoon\n")
	trial{script: query("SELECT year(age(DATE '2026-01-01', DATE '2024-01-01')) y")}.gives(t, "y\n2\n")
	trial{script: query("FROM main USING SAMPLE 100% (bernoulli, 1)")}.gives(t, "a\n1\n")
}

func TestWrongNameIsAnErrorInTheScript(t *testing.T) {
	for _, text := range []string{"SELECT b FROM main", "SELECT m.b FROM main m", "FROM other", "SELECT lowr('a')",
		"SELECT params.p FROM main"} {
		_, err := trial{script: query(text) + "head(1)"}.run(t.Context(), t)
		if _, ok := errors.AsType[dsl.Errors](err); !ok {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestQueryIsCheckedBeforeItsColumnsAreKnown(t *testing.T) {
	// The first query would fail if it ran.
	trial{script: query("SELECT error('ran')") + query("selec 1")}.fails(t, "syntax error")
}

func TestDoubtfulCellStopsOnlyTheQueryThatReadsIt(t *testing.T) {
	const input = "Name;Cost;Day\na;2.206;01/05/2026\n"
	trial{script: query("SELECT Name FROM main"), input: input}.gives(t, "Name\na\n")
	trial{script: query("SELECT max(Cost) FROM main"), input: input}.fails(t, `input.csv:2: column "Cost"`)
	trial{script: query("SELECT max(Day) FROM main"), input: input}.fails(t, "date_order")
}

func TestColumnsAreReadHoweverTheQueryReachesThem(t *testing.T) {
	for text, want := range map[string]string{
		`SELECT #2 AS x FROM main`:                                                      "x\n2\n",
		`SELECT y AS x FROM main AS m(w, y)`:                                            "x\n2\n",
		`SELECT to_json(m)->>'b' AS x FROM main m`:                                      "x\n2\n",
		`SELECT m.to_json()->>'b' AS x FROM main m`:                                     "x\n2\n",
		`SELECT B.abs() AS x FROM main`:                                                 "x\n2\n",
		`SELECT max(COLUMNS('^b')) AS x FROM main`:                                      "x\n2\n",
		`SELECT count(*) AS x FROM main NATURAL JOIN main AS m`:                         "x\n1\n",
		`SELECT count(*) AS x FROM main JOIN main AS m USING (b)`:                       "x\n1\n",
		`SELECT a AS x FROM main UNION BY NAME SELECT main.c AS x FROM main ORDER BY 1`: "x\n1\n3\n",
		`SELECT max(data_type) AS x FROM information_schema.columns`:                    "x\nBIGINT\n",
		`SELECT min(data_type) AS x FROM duckdb_columns`:                                "x\nBIGINT\n",
	} {
		trial{script: query(text), input: "a,b,c\n1,2,3\n"}.gives(t, want)
	}
	trial{script: query(`SELECT Spnd FROM main`), input: "a,Spend\n1,2\n"}.fails(t, `"Spend"`)
}
