package fetch_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/database/databasetest"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/internal/history"
)

func queryProject(t *testing.T, address, query, more string) testProject {
	return newProject(t, fmt.Sprintf("timezone = 'Europe/Vienna'\n[streams.ads]\ndatabase = %q\nquery = %q\n%s", address, query, more))
}

func typesOf(p testProject) (types string) {
	for _, field := range must(p.Extract("ads")).Header() {
		types += fmt.Sprint(" ", cmp.Or(string(field.Fixed), string(field.Type), "any"))
	}
	return types[1:]
}

// TestEveryDatabaseGivesExactValuesAndTypes is the conformance suite of queries, with the tests below.
func TestEveryDatabaseGivesExactValuesAndTypes(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		kind := database.KindOf(address)
		long, local, charset := "123456789012345678901234567890123456.70", "TIMESTAMP", ""
		types, times := "integer decimal(2) number text date time", "2026-01-05T10:30:00.5"
		switch kind {
		case database.MySQL:
			local, charset = "DATETIME(6)", " CHARSET utf8mb4" // the server's default may be latin1
		case database.SQLite: // it has no exact decimals, and no type for dates
			long, types, times = "0.7", "integer number number text any any", "2026-01-05 10:30:00.5"
		default:
		}
		databasetest.Exec(t, address,
			`CREATE TABLE t (n INTEGER, id BIGINT, "Sum, ""net""" DECIMAL(38,2), ratio DOUBLE PRECISION, zip VARCHAR(40), day DATE, seen `+local+`)`+charset,
			`INSERT INTO t VALUES (1, 123456789012345678, `+long+`, 1000000, '01067', '2026-01-05', '2026-01-05 10:30:00.5'),
				(2, NULL, NULL, NULL, NULL, NULL, NULL), (3, -1, NULL, 1.234, '1,5', NULL, NULL), (4, NULL, NULL, 0.1, 'Total 😀'';
"x', NULL, NULL)`)
		quoted := map[bool]string{true: "`Sum, \"net\"`", false: `"Sum, ""net"""`}[kind == database.MySQL]
		p := queryProject(t, address, "SELECT id, "+quoted+", ratio, zip, day, seen FROM t ORDER BY n; -- $from;", "")
		must(p.fetch(ads, ""))
		header := `id,"Sum, ""net""",ratio,zip,day,seen` + "\n"
		want(t, must(p.data("ads")), header+"123456789012345678,"+long+",1000000,01067,2026-01-05,"+times+"\n,,,,,\n"+
			"-1,,1.234,\"1,5\",,\n,,0.1,\"Total 😀';\n\"\"x\",,\n")
		want(t, typesOf(p), types)
		if !p.Streams["ads"].IsCurrentOnly() {
			t.Error("a query without days counts as giving earlier ones")
		}

		databasetest.Exec(t, address, "DELETE FROM t")
		must(fetch.Rerun(t.Context(), p.Project, "ads@1", true, fetch.Options{}))
		must(p.fetch(ads, ""))
		want(t, must(p.data("ads"))+typesOf(p), header+types)
	})
}

func TestEveryDatabaseIsToldTheDays(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		databasetest.Exec(t, address, "CREATE TABLE t (day DATE)", "INSERT INTO t VALUES ('2026-01-01'), ('2026-01-03'), ('2026-01-02'), ('2026-01-04')")
		p := queryProject(t, address, "/* $to; */ WITH u AS (SELECT * FROM t) SELECT day, $date AS pulled, '$from;' AS word FROM u "+
			"WHERE day BETWEEN $from AND $to AND day <= $to ORDER BY day DESC", "")
		must(p.fetch(fetch.Request{Stream: "ads", At: at("2026-01-04T23:30:00Z"), Window: history.Window{From: "2026-01-02", To: "2026-01-03"}}, ""))
		want(t, must(p.data("ads")), "day,pulled,word\n2026-01-03,2026-01-05,$from;\n2026-01-02,2026-01-05,$from;\n")
		if _, err := p.fetch(ads, ""); !errs.IsUsage(err) || p.Streams["ads"].IsCurrentOnly() {
			t.Errorf("without a window: %v", err)
		}
	})
}

func TestEveryDatabaseGivesManyRowsOrNone(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		databasetest.Exec(t, address, "CREATE TABLE t (n INTEGER)", "INSERT INTO t VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)")
		const from = " FROM t a, t b, t c, t d, t e"
		p := queryProject(t, address, "SELECT CASE WHEN a.n > 0 THEN 'two\n\"lines' END AS x"+from, "")
		must(p.fetch(ads, ""))
		if data := must(p.data("ads")); must(p.Extract("ads")).Rows != 100_000 || strings.Count(data, "\"two\n\"\"lines\"\n") != 90_000 {
			t.Errorf("got %d rows: %.100s", must(p.Extract("ads")).Rows, data)
		}
		p = queryProject(t, address, "SELECT a.n"+from+", t f, t g, t h", "timeout = '200ms'")
		_, err := p.fetch(ads, "")
		wantError(t, err, "took longer")
		p = queryProject(t, address, "SELECT missing FROM t", "")
		_, err = p.fetch(ads, "")
		wantError(t, err, "missing")
		wantSourceFailure(p, err)
	})
}

func TestAQueryOnlyReads(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, address string) {
		databasetest.Exec(t, address, "CREATE TABLE t (n INTEGER)", "INSERT INTO t VALUES (1)")
		for _, query := range []string{"DELETE FROM t", "SELECT 1; DROP TABLE t", "-- SELECT", "SELECT $start"} {
			if _, err := database.ParseQuery(query, database.KindOf(address)); err == nil {
				t.Errorf("%s passes the check", query)
			}
		}
		queries := []string{"WITH u AS (SELECT 1) DELETE FROM t RETURNING n", "WITH u AS (DELETE FROM t RETURNING n) SELECT * FROM u"}
		if database.KindOf(address) == database.MySQL {
			databasetest.Exec(t, address, "CREATE FUNCTION empty_t() RETURNS INTEGER DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END")
			queries = append(queries, "SELECT empty_t()")
		}
		for _, query := range queries {
			if _, err := queryProject(t, address, query, "").fetch(ads, ""); err == nil {
				t.Errorf("%s has run", query)
			}
		}
		if left := databasetest.Texts(t, address, "SELECT n FROM t"); len(left) != 1 {
			t.Errorf("the table has %v", left)
		}
	})
}

func TestTheTypesOfEachDatabase(t *testing.T) {
	for kind, c := range map[database.Kind][3]string{
		database.Postgres: {
			`SELECT true a, '2026-07-01 10:00Z'::timestamptz b, 1.50 c, 1234::numeric(5,-2) d, '\x00ff'::bytea e, $q$'$to$q$ f, E'\'$to' g`,
			`true,2026-07-01T12:00:00+02:00,1.50,1200,\x00ff,'$to,'$to`, "boolean time number decimal(0) text text text",
		},
		database.MySQL: {
			"SELECT x'00ff' a, 18446744073709551615 b, CAST(0.1 AS FLOAT) c, 'it\\'s $to' d # $to",
			"00ff,18446744073709551615,0.1,it's $to", "text decimal(0) number text",
		},
		database.SQLite: {"SELECT x'00ff' [$to], 1.250 b, '007' c", "00ff,1.25,007", "any any any"},
		database.DuckDB: {
			"SELECT true a, '2026-07-01 10:00:00Z'::timestamptz b, sum(9223372036854775807) * 2 c, [1.5] d",
			"true,2026-07-01T12:00:00+02:00,18446744073709551614,[1.5]", "boolean time decimal(0) text",
		},
	} {
		t.Run(string(kind), func(t *testing.T) {
			address := databasetest.New(t, kind)
			databasetest.Exec(t, address, "CREATE TABLE t (n INTEGER)")
			p := queryProject(t, address, c[0], "")
			must(p.fetch(ads, ""))
			want(t, slices.Collect(strings.Lines(must(p.data("ads"))))[1]+typesOf(p), c[1]+"\n"+c[2])
		})
	}
}
