//go:build cgo

package sql_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// datedRow has days that lie close together, with gaps and repeats, around the end of February.
var datedRow = rapid.Custom(func(t *rapid.T) []string {
	row := anyRow.Draw(t, "row")
	row[1] = rapid.StringMatching(`2026-02-[12][0-8]|2026-03-0[1-9]|2026-03-1[0-2]|`).Draw(t, "day")
	return row
})

// windowJob pairs a call of window with the same columns in SQL, where w is the window.
func windowJob(options, window string, columns ...[2]string) [2]string {
	var formulas, values []string
	for i, column := range columns {
		formulas, values = append(formulas, fmt.Sprintf("{c%d} = %s", i, column[0])), append(values, column[1])
	}
	return [2]string{
		fmt.Sprintf("window(%s %s)", options, strings.Join(formulas, ", ")),
		fmt.Sprintf("SELECT *, %s FROM t WINDOW w AS (%s) ORDER BY row", strings.Join(values, ", "), window),
	}
}

// aggregatesJob is a windowJob of every aggregate. Order is that of its rows, and filter says which are in any frame.
func aggregatesJob(options, window, order, filter string) [2]string {
	var columns [][2]string
	for _, pair := range [][2]string{
		{"sum({money})", "sum(money)"}, {"sum({id})", "sum(id)"}, {"count()", "count(*)"}, {"count({money})", "count(money)"},
		{"min({money})", "min(money)"}, {"max({id})", "max(id)"}, {"max({day})", "max(day)"}, {"median({money})", "median(money)"},
		{"count_distinct({id})", "count(DISTINCT id)"}, {"list({id})", "string_agg(id::VARCHAR, ', ' ORDER BY place)"},
		{"first({money})", "arg_min(money, place)"},
		{"last({id})", "arg_max(id, place)"},
	} {
		columns = append(columns, [2]string{pair[0], pair[1] + " FILTER (" + filter + ") OVER w"})
	}
	job := windowJob(options, window, append(columns, [2]string{"avg({money}) * count({money}) - sum({money}) < 0.000001",
		"count(money) FILTER (" + filter + ") OVER w > 0"})...)
	job[1] = "WITH t AS (SELECT *, row_number() OVER (ORDER BY " + order + ") AS place FROM main.t) " +
		strings.Replace(job[1], "*", "* EXCLUDE (place)", 1)
	return job
}

func TestWindowAgreesWithDuckDB(t *testing.T) {
	const byDay, backwards, dated = "day NULLS LAST, row", "day DESC NULLS LAST, row", "day IS NOT NULL"
	const oneADay = "distinct(['word', 'day'])\n"
	shiftedDays := windowJob(`by = "word", order = "day", reverse = true,`, "",
		[2]string{`lag({money}, "3d")`, "(SELECT money FROM t o WHERE o.word IS NOT DISTINCT FROM t.word AND o.day = t.day - 3)"},
		[2]string{`lead({id}, "1d")`, "(SELECT id FROM t o WHERE o.word IS NOT DISTINCT FROM t.word AND o.day = t.day + 1)"})
	agreeWithPeer(t, datedRow, [][2]string{
		aggregatesJob(``, "", "row", "true"),
		aggregatesJob(`by = "word", order = "day", reverse = true,`, "PARTITION BY word", backwards, "true"),
		aggregatesJob(`by = "word", order = "day", last = 3,`, "PARTITION BY word ORDER BY "+byDay+" ROWS 2 PRECEDING", byDay, "true"),
		aggregatesJob(`last = 40,`, "ORDER BY row ROWS 39 PRECEDING", "row", "true"),
		aggregatesJob(`by = "word", order = "day", last = "7d",`,
			"PARTITION BY word ORDER BY day RANGE INTERVAL 6 DAY PRECEDING", byDay, dated),
		aggregatesJob(`order = "day", reverse = true, last = "2d",`, "ORDER BY day RANGE INTERVAL 1 DAY PRECEDING", backwards, dated),
		windowJob(`by = "word", order = ["day", "money"], reverse = [false, true],`,
			"PARTITION BY word ORDER BY day NULLS LAST, money DESC NULLS LAST",
			[2]string{"rank()", "rank() OVER w"}, [2]string{"dense_rank()", "dense_rank() OVER w"}),
		windowJob(`by = ["word", "id"], order = "money",`, "PARTITION BY word, id ORDER BY money NULLS LAST, row",
			[2]string{"row_number()", "row_number() OVER w"}, [2]string{"lag({word})", "lag(word) OVER w"},
			[2]string{"lead({day}, 2)", "lead(day, 2) OVER w"}, [2]string{"{money} - lag({money}) - {c0}", "money - lag(money) OVER w - row_number() OVER w"},
			[2]string{"sum({money})", "sum(money) OVER (PARTITION BY word, id)"}),
		windowJob(``, "ORDER BY row", [2]string{"lag({id}, 30)", "lag(id, 30) OVER w"}, [2]string{"lead({id}, 50)", "lead(id, 50) OVER w"}),
		{oneADay + shiftedDays[0], "WITH t AS (FROM main.t QUALIFY row = min(row) OVER (PARTITION BY word, day)) " + shiftedDays[1]},
	})
}

func TestFilldatesAgreesWithDuckDB(t *testing.T) {
	fill := func(options, groups, first, last string) [2]string {
		return [2]string{
			`filldates("day", ` + options + ` {money} = 0.5, {id} = day({day}))`,
			`WITH g AS (` + groups + `), days AS (SELECT unnest(generate_series(` + first + `, ` + last + `, INTERVAL 1 DAY))::DATE AS day),
			known AS (SELECT t.*, start FROM t JOIN g ON g.key IS NOT DISTINCT FROM t.word OR g.whole)
			SELECT * EXCLUDE (start) FROM (FROM known UNION ALL SELECT key, day, 0.5, day(day), NULL, start FROM g, days
				WHERE NOT EXISTS (FROM known WHERE known.start = g.start AND known.day = days.day))
			ORDER BY start, day NULLS LAST, row`,
		}
	}
	const (
		byWord, whole = "SELECT word AS key, min(row) AS start, false AS whole FROM t GROUP BY word", "SELECT NULL::VARCHAR AS key, 0 AS start, true AS whole"
		first, last   = "(SELECT min(day) FROM t)", "(SELECT max(day) FROM t)"
	)
	agreeWithPeer(t, datedRow, [][2]string{
		fill(`by = "word",`, byWord, first, last),
		fill(`by = "word", start = "2026-02-20", stop = "2026-03-20",`, byWord, "DATE '2026-02-20'", "DATE '2026-03-20'"),
		fill(`by = "word", stop = "2026-02-15",`, byWord, first, "DATE '2026-02-15'"),
		fill(``, whole, first, last),
		fill(`start = "2026-02-01", stop = "2026-03-02",`, whole, "DATE '2026-02-01'", "DATE '2026-03-02'"),
	})
}
