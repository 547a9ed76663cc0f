package destination_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

const byDate = `history = { by = "Date", gaps = "clear" }`

func (w *warehouse) delete(number int) {
	w.Helper()
	_, outcomes, err := fetch.Delete(w.Context(), w.project, []extracts.Ref{{Stream: "ads", Number: number}}, false, fetch.Options{})
	w.check(w.note(outcomes, err))
}

func TestTableMirrorsTheLatestExtract(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.fetch("Name,N / a,1 / b,2")
		w.exec(`CREATE VIEW v AS SELECT "Name" FROM t`, `CREATE INDEX own ON t ("N")`)
		w.check(w.again())
		w.wantSent(0, 0)
		w.fetch("Name,N / a,1 / b,2")
		w.wantSent(0, 0)
		w.fetch("Name,N / c,3")
		w.wantSent(1, 2)
		w.wantQuery("SELECT * FROM v", "c")
		w.check(w.tryOn(0, "Name,N / late,0"))
		w.wantRows("c,3")
		w.delete(3)
		w.wantRows("a,1 / b,2")
		w.exec("DROP INDEX own" + map[database.Kind]string{database.MySQL: " ON t"}[w.kind])
		w.day = 2
		for _, loss := range []string{"DELETE FROM t", "DROP VIEW v; DROP TABLE t", `ALTER TABLE t DROP COLUMN "N"`} {
			w.exec(strings.Split(loss, "; ")...)
			w.check(w.again())
			w.wantRows("a,1 / b,2")
		}
		w.day = 5
		w.fetch("Name,N")
		w.wantRows("")
	})
}

func TestTableAppendsEveryExtractOnce(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.configure("keep_days = 30", "table = 't'\nmode = 'append'")
		w.fetch("Name,N / a,1 / b,2")
		w.fetch("Name,N / a,1")
		w.wantSent(1, 0)
		w.check(w.tryOn(1, "Name,N / b,3"))
		w.wantSent(1, 2)
		w.wantRows("a,1,2 / b,3,1")
		w.fetch("N,More,Name / 4.5,x,c")
		w.fetch("N,More,Name / 5,y,d")
		w.delete(3)
		w.wantQuery(`SELECT "Name", "N", "More", _extract FROM t`, "a,1,,2 / b,3,,1 / d,5,y,4")

		// Pruned extracts stay in the table, also when it is sent all that is left.
		w.project.Now = func() time.Time { return time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC) }
		_, err := backlog.Prune(w.Context(), w.project, false)
		w.check(err)
		if _, err := w.project.Extract("ads@2"); err == nil {
			w.Fatal("ads@2 is not pruned")
		}
		w.exec(`ALTER TABLE t DROP COLUMN "More"`)
		w.fetch("N,More,Name / 6,z,e")
		w.wantQuery(`SELECT "Name", "More" FROM t`, "a, / b, / d,y / e,z")

		w.configure("", "table = 't'")
		w.wantError(w.again(), "other mode", "adopt")
		w.configure(`history = "append"`, "table = 'u'\nmode = 'append'")
		w.wantError(w.again(), "is a history")
	})
}

func TestTableGetsTheDaysThatChanged(t *testing.T) {
	for name, day := range map[string]func(string) string{
		"dates":   func(d string) string { return "2026-01-0" + d },
		"German":  func(d string) string { return "0" + d + ".01.2026" },
		"numbers": func(d string) string { return "2026010" + d },
		"times":   func(d string) string { return "2026-01-0" + d + " 23:30:00" },
		"offsets": func(d string) string { return "2026-01-0" + d + "T00:30:00+01:00" },
	} {
		spell := strings.NewReplacer("d1", day("1"), "d2", day("2"), "d3", day("3"), "d4", day("4"), "d5", day("5")).Replace
		t.Run(name, func(t *testing.T) {
			inEachDatabase(t, byDate, func(w *warehouse) {
				const rows = `SELECT "Ad", "N" FROM t`
				w.fetch(spell("Date,Ad,N / d1,a,1 / d2,b,2 / d2,c,3 / d3,d,4 / d4,e,5"))
				// The second day is restated, the third has vanished, the fourth is as it was and the fifth is new.
				w.fetch(spell("Date,Ad,N / d2,b,20 / d4,e,5 / d5,g,6"))
				w.wantSent(2, 3)
				w.wantQuery(rows, "a,1 / b,20 / e,5 / g,6")
				w.delete(2)
				w.wantSent(3, 2)
				w.wantQuery(rows, "a,1 / b,2 / c,3 / d,4 / e,5")

				// Rows that are not as recorded make it send all.
				w.exec(`DELETE FROM t WHERE "Ad" IN ('a', 'e')`)
				w.fetch(spell("Date,Ad,N / d4,e,50"))
				w.wantQuery(rows, "a,1 / b,2 / c,3 / d,4 / e,50")
			})
		})
	}
}

func TestTableGetsTheKeysThatChanged(t *testing.T) {
	inEachDatabase(t, `history = { keys = ["Shop", "Order"] }`, func(w *warehouse) {
		w.fetch("Shop,Order,N / x,1,1 / x,2,2 / x,2,3 / X,2,4 / y,1,5")
		w.fetch("Shop,Order,N / x,2,20 / y,2,6")
		w.wantSent(2, 2)
		w.wantRows("X,2,4 / x,1,1 / x,2,20 / y,1,5 / y,2,6")
		w.check(w.tryOn(0, "Shop,Order,N / x,1,0 / z,1,7"))
		w.wantRows("X,2,4 / x,1,1 / x,2,20 / y,1,5 / y,2,6 / z,1,7")
		w.delete(2)
		w.wantRows("X,2,4 / x,1,1 / x,2,2 / x,2,3 / y,1,5 / z,1,7")

		w.configure(`history = "append"`, "table = 't'")
		w.fetch("Shop,Order,N / x,1,8")
		w.fetch("Shop,Order,N / x,1,9")
		w.wantSent(1, 0)
		w.wantQuery("SELECT count(*) FROM t", "9")
	})
}

func TestTableKeepsEveryValue(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		const long, fine = "99999999999999999999999999999999999999", "-1234567890123456789012345678.0123456789"
		w.fetch("ID,Code,Long,Fine,Small,Money,Day,Time,Zoned,Nanos,Flag / " +
			"120200000000000001,007," + long + "," + fine + `,0.0001,"$1,234.50",31.01.2026,2026-01-05T06:00:00.123456,` +
			"2026-01-05T06:00:00+01:00,2026-01-05T06:00:00.123456789,true / " +
			"-9223372036854775808,+43,1,0.5,1.5e-3,n/a,0001-01-01,9999-12-31,1969-12-31T23:59:59Z,,FALSE")
		w.wantQuery(`SELECT "ID", "Code", "Long", "Fine", "Small", "Money", "Day", "Time", "Nanos", "Flag" FROM t`,
			"-9223372036854775808,+43,1,0.5,0.0015,,0001-01-01,9999-12-31 00:00:00,,0 / "+
				"120200000000000001,007,"+long+","+fine+",0.0001,1234.5,2026-01-31,2026-01-05 06:00:00.123456,2026-01-05T06:00:00.123456789,1")
		utc := ""
		if w.kind != database.MySQL {
			utc = "+00:00"
		}
		w.wantQuery(`SELECT count(*) FROM t WHERE "Zoned" IN ('2026-01-05 05:00:00`+utc+`', '1969-12-31 23:59:59`+utc+`')`, "2")
		w.wantQuery(`SELECT count(*) FROM t WHERE "Nanos" IS NULL AND "Money" IS NULL`, "1")
	})
}

func TestTableTakesNamesAndCellsForText(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.configure("", `table = "x\"; DROP TABLE y; --?"`)
		w.exec("CREATE TABLE y (n int)")
		cells := []string{"'); DROP TABLE y; --", `\N`, `\.`, "NULL", "a\tb\\", "two\nlines\r\nthree", `"`, " 🎉 Größe ", "$1 ? %s", strings.Repeat("long ", 600_000)}
		name := "a\"` $1 ? %d); größe --"
		quote := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
		csv := quote(name) + ",select"
		for i, cell := range cells {
			csv += " / " + quote(cell) + "," + string(rune('0'+i))
		}
		w.fetch(csv)
		for i, cell := range cells {
			got := w.query(`SELECT ` + quote(name) + ` FROM "x""; DROP TABLE y; --?" WHERE "select" = ` + string(rune('0'+i)))
			if got != cell {
				w.Errorf("got %.50q, want %.50q", got, cell)
			}
		}
		w.wantQuery("SELECT count(*) FROM y", "0")

		w.configure("", `table = "t"`)
		if err := w.try("A,a / 1,2"); w.kind != database.Postgres {
			w.wantError(err, `cannot tell the columns "A" and "a" apart`)
		}
		if err := w.try("A," + strings.Repeat("n", 65) + " / 1,2"); w.kind == database.Postgres || w.kind == database.MySQL {
			w.wantError(err, "shorten it")
		}
	})
}

func TestTableKeepsAByteOrderMarkInItsFirstCell(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.fetch("Name,N / \uFEFFa,1")
		w.wantRows("\uFEFFa,1")
	})
}

func TestTableTakesManyColumns(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		names := make([]string, 150)
		for i := range names {
			names[i] = "c" + strconv.Itoa(i)
		}
		w.fetch(strings.Join(names, ",") + strings.Repeat(" / "+strings.Repeat("1.5,text,", 74)+"7,", 2500))
		w.wantQuery("SELECT count(*), sum(c0), sum(c148) FROM t", "2500,3750,17500")
	})
}

func TestTableLiesInASchema(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		schema, table := "test", "test.test.daily" // DuckDB's file has that name too
		switch w.kind {
		case database.MySQL:
			schema = w.query("SELECT database()")
			table = schema + ".daily"
		case database.Postgres:
			table = "test.daily"
		case database.SQLite:
			table = `"test.daily"`
		}
		w.configure("", "table = '"+schema+".daily'")
		w.fetch("Name,N / a,1")
		w.fetch("Name,N / b,2")
		w.wantQuery("SELECT * FROM "+table, "b,2")
	})
}

func TestTableGainsColumnsAndWidensTypes(t *testing.T) {
	inEachDatabase(t, byDate, func(w *warehouse) {
		w.fetch("Date,N,Seen,Later / 2026-01-01,1,2026-01-01,")
		w.exec(`CREATE VIEW v AS SELECT "N" FROM t`)
		w.fetch("Date,N,Seen,Later,New / 2026-01-02,2.5,2026-01-02 10:00:00,10,x")
		w.fetch("Date,N,Seen,Later,New / 2026-01-03,0.123456789012,2026-01-03,9,7")
		w.fetch("Date,N,Seen,Later,New / 2026-01-04,12345678901234567890123,n/a,n/a,")
		w.wantRows("2026-01-01,1,2026-01-01 00:00:00,, / 2026-01-02,2.5,2026-01-02 10:00:00,10,x / " +
			"2026-01-03,0.123456789012,2026-01-03 00:00:00,9,7 / 2026-01-04,12345678901234567890123,,,")
		w.wantQuery(`SELECT max("Later") FROM t`, "10")
		w.wantQuery("SELECT count(*) FROM v", "4")
	})
}

func TestTableRefusesACellThatDoesNotFit(t *testing.T) {
	inEachDatabase(t, byDate, func(w *warehouse) {
		const header, before = "Date,N,Cost,Seen / ", "2026-01-01,1,5,2026-01-01"
		w.fetch(header + "2026-01-01,1,$5,2026-01-01")
		for row, want := range map[string][]string{
			"2026-01-01,007,$5,":                   {`"N"`, `"007"`, "schema"},
			"2026-01-01,2,$5, / 2026-01-02,oops,,": {`"N"`, `"oops"`, "schema"},
			"2026-01-01,2,€5,":                     {`"Cost"`, `"€5"`, "in $"},
			"2026-01-01,2,$5,2026-01-01T10:00:00Z": {`"Seen"`, "10:00:00Z"},
		} {
			w.wantError(w.tryOn(2, header+row), want...)
			w.wantRows(before)
			if state := w.state(); !state.Due || !strings.Contains(state.Error, want[1]) {
				w.Errorf("the state is %+v", state)
			}
		}

		// The message's advice works.
		w.write("s.weft", `schema({N} = "text", extra = "keep")`)
		w.configure(byDate+"\nscripts = ['s.weft']", "table = 't'")
		w.check(w.tryOn(2, header+"2026-01-02,007,$6,"))
		w.wantRows(before + " / 2026-01-02,007,6,")
		if state := w.state(); state.Due || state.Error != "" {
			w.Errorf("the state is %+v", state)
		}
	})
}

func TestTableHasTheTypesOfASchema(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.write("s.weft", `schema({ID} = "text", {N} = "integer", {Cost} = "decimal(2)", {At} = "time", {On} = "boolean")`)
		w.configure("scripts = ['s.weft']", "table = 't'")
		w.fetch("ID,N,Cost,At,On / 12,,,,")
		w.fetch("ID,N,Cost,At,On / 12,-3,1.5,2026-01-05,yes / 9,70000,10,,no")
		w.wantRows("12,-3,1.5,2026-01-05 00:00:00,1 / 9,70000,10,,0")
		w.wantQuery(`SELECT max("ID") FROM t`, "9")
		if w.kind != database.SQLite {
			w.wantQuery(`SELECT concat('=', max("Cost")) FROM t`, "=10.00")
		}
	})
}

func TestPostgresExplainsAViewInTheWay(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.fetch("Name,Seen,Later / a,2026-01-01,")
		w.exec("CREATE VIEW v AS SELECT * FROM t")
		w.fetch("Name,Seen,Later / a,2026-01-01,5")
		w.wantQuery("SELECT * FROM v", "a,2026-01-01,5")
		if err := w.try("Name,Seen,Later / a,2026-01-01 10:00,5"); w.kind == database.Postgres {
			w.wantError(err, `"Seen"`, "10:00", "schema", "view")
			w.wantRows("a,2026-01-01,5")
		} else {
			w.check(err)
		}
	})
}

func TestTableBelongsToOneStreamOfOneStore(t *testing.T) {
	inEachDatabase(t, byDate, func(w *warehouse) {
		w.exec(`CREATE TABLE t ("Date" date, "Ad" varchar(3), "Cost" decimal(6,2), "N" int, "Note" text)`,
			`INSERT INTO t VALUES ('2026-01-01', 'old', 1, 1, 'x'), ('2026-01-02', 'old', 2, 2, 'y')`)
		const header, old = "Date,Ad,Cost,N / ", "2026-01-01,old,1,1,x / 2026-01-02,old,2,2,y"
		rows := `SELECT CAST("Date" AS char(10)), "Ad", "Cost", "N", "Note" FROM t`
		w.wantError(w.try(header+"2026-01-02,b,2.25,-2"), "weft has not made it", "adopt = true")
		w.configure(byDate, "table = 't'\nadopt = true")
		w.wantError(w.again(), "1 row", "that the stream lacks")
		if w.kind == database.Postgres || w.kind == database.MySQL {
			w.wantError(w.tryOn(2, header+"2026-01-01,abc ,1,1"), `"Ad"`, `"abc "`)
		}
		w.wantQuery(rows, old)
		w.day = 2
		w.check(w.tryOn(2, header+"2026-01-01,a,1.1255,1"))
		const adopted = "2026-01-01,a,1.1255,1, / 2026-01-02,b,2.25,-2,"
		w.wantQuery(rows, adopted)
		w.configure(byDate, "table = 't'")

		// A copy of the project is kept out, and so is a backup in the place of the store.
		store, copied := filepath.Join(w.dir, "data"), filepath.Join(w.dir, "copy")
		w.check(os.CopyFS(copied, os.DirFS(store)))
		w.fetch(header + "2026-01-02,b,2.25,-2")
		settings, err := os.ReadFile(filepath.Join(w.dir, "weft.toml"))
		w.check(err)
		w.write("weft.toml", "store = 'copy'\n"+string(settings))
		w.project, err = project.Open(w.dir)
		w.check(err)
		w.day = 2
		w.wantError(w.again(), `belongs to the stream "ads" of the store in`)
		w.check(os.RemoveAll(store))
		w.check(os.Rename(copied, store))
		w.configure(byDate, "table = 't'")
		w.wantError(w.again(), "later state")
		w.wantQuery(rows, adopted)
	})
}

func TestTableThatTookTheNameIsLeftAlone(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.fetch("Name,N / a,1")
		w.exec("DROP TABLE t", "CREATE TABLE t (other int)", "INSERT INTO t VALUES (7)")
		w.wantError(w.again(), "another table")
		w.wantRows("7")
	})
}

func TestTableThatSkipsOrRefusesRowsIsLeftAsItWas(t *testing.T) {
	inEachDatabase(t, "", func(w *warehouse) {
		w.fetch("Name,N / a,1")
		w.exec(`CREATE UNIQUE INDEX once ON t ("N")`)
		w.wantError(w.try("Name,N / b,2 / c,2"), "cannot load table t")
		w.wantRows("a,1")
	})
}

func TestAFailedTableHoldsUpNoOtherAndShowsNoSecret(t *testing.T) {
	const password = "s3cr3t-Pa55"
	socket := filepath.Join(t.TempDir(), "none")
	t.Setenv("BROKEN", "postgres://user:"+password+"@/db?host="+socket)
	w := &warehouse{T: t, dir: t.TempDir(), address: "${BROKEN}"}
	w.configure("", "table = 't'\n[[streams.ads.export]]\nto = 'mysql://user:"+password+"@localhost/db?socket="+socket+"'\ntable = 't'\n"+
		"[[streams.ads.export]]\nto = 'out/{extract}.csv'\n[[streams.ads.export]]\nto = 'out/ads.sqlite'\ntable = '{stream}'")
	err := w.try("Name,N / a,1")
	w.wantError(err, "cannot load table t of ${BROKEN}", "cannot load table t of mysql://localhost/db")
	w.address = filepath.Join(w.dir, "out/ads.sqlite")
	w.wantQuery("SELECT * FROM ads", "a,1")
	w.check(os.Remove(filepath.Join(w.dir, "out/1.csv")))
	log, _ := os.ReadFile(filepath.Join(w.dir, "data/ads/exports.json"))
	if text := err.Error() + w.state().Error + string(log); strings.Contains(text, password[:6]) || len(log) == 0 {
		t.Error(text)
	}

	// The next fetch tries what has failed, and nothing else.
	t.Setenv("BROKEN", w.address)
	w.wantError(w.again(), "mysql://")
	w.wantRows("a,1")
	if _, err := os.Stat(filepath.Join(w.dir, "out/1.csv")); err == nil || w.state().Due {
		t.Errorf("the file is written again, or the state is %+v", w.state())
	}
}

func TestFileOfAHistoryFollowsALatePull(t *testing.T) {
	w := &warehouse{T: t, dir: t.TempDir(), address: "all.csv"}
	w.configure(byDate, "[[streams.ads.export]]\nto = '{date}.csv'")
	w.check(w.tryOn(5, "Date,N / 2026-01-04,4"))
	w.check(w.tryOn(3, "Date,N / 2026-01-02,2"))
	const both = "Date,N\n2026-01-02,2\n2026-01-04,4\n"
	for name, want := range map[string]string{"all.csv": both, "2026-01-05.csv": both, "2026-01-03.csv": "Date,N\n2026-01-02,2\n"} {
		if got, err := os.ReadFile(filepath.Join(w.dir, name)); string(got) != want {
			t.Errorf("%s has %q, %v", name, got, err)
		}
	}
}
