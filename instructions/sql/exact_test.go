//go:build cgo

package sql_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestDecimalsKeepTheirPlaces(t *testing.T) {
	const input = "k,a,b,n\nx,10.5,0.0049,1\ny,20.2,1.5449,2\n"
	params := map[string]string{"half": ".5", "share": "12.5%", "tiny": "1e-7", "long": "1,000.005"}
	for text, want := range map[string]string{
		"SELECT coalesce(sum(b), sum(a)) FROM main":                                                   `"COALESCE(sum(b), sum(a))"|1.5498`,
		"SELECT CASE k WHEN 'x' THEN sum(a) * 1.19 ELSE sum(a) END v FROM main GROUP BY k ORDER BY k": "v|12.495|20.2",
		"WITH t AS (SELECT sum(a) v FROM main) FROM t UNION ALL SELECT sum(b) FROM main":              "v|30.7|1.5498",
		"SELECT sum(a) IN (30.74, 0) v FROM main":                                                     "v|false",
		"SELECT sum(a) BETWEEN 30.74 AND 31 v FROM main":                                              "v|false",
		"SELECT greatest(sum(a) OVER (ORDER BY k), 10.54) v FROM main":                                "v|10.54|30.7",
		"SELECT least(a * a, b * b * b) v FROM main GROUP BY a * a, b ORDER BY 1":                     "v|0.000000117649|3.687237563849",
		"SELECT least(a::DECIMAL(38, 1), b) v FROM main":                                              "v|0.0049|1.5449",
		"SELECT unnest([sum(a), sum(b)]) v FROM main":                                                 "v|30.7|1.5498",
		"SELECT least(sum(n) * 1.5, sum(b) FILTER (k = 'x')) v FROM main":                             "v|0.0049",
		"SELECT b::DECIMAL(38, 2) v, CAST(a AS INT) w, b::DECIMAL(9, 1) z FROM main WHERE n = 2":      "v,w,z|1.54,20,1.5",
		"SELECT median(a) v, quantile_cont(a, 0.5) w FROM main":                                       "v,w|15.35,15.35",
		"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) v FROM main":                           "v|15.35",
		"SELECT n + $half v, coalesce($tiny, sum(a)) w FROM main WHERE n > $half * 2 GROUP BY n":      "v,w|2.5,0.0000001",
		"SELECT n * $share v, least($long, 2000) w FROM main WHERE n = 1":                             "v,w|0.125,1000.005",
		"SELECT k FROM main WHERE a > '10.50'":                                                        "k|y",
	} {
		trial{script: query(text), input: input, params: params}.gives(t, strings.ReplaceAll(want, "|", "\n")+"\n")
	}
	for _, text := range []string{
		"SELECT k FROM main WHERE a = '10.54'",
		"SELECT k FROM main WHERE n = '1.4'",
		"SELECT lag(a, 1, 0.25) OVER () FROM main",
		"SELECT lag(n, 1, 0.5) OVER () FROM main",
		"WITH RECURSIVE t(v) AS (SELECT 10.5 UNION ALL SELECT v * 1.19 FROM t WHERE v < 11) FROM t",
	} {
		trial{script: query(text), input: input}.fails(t, "would round")
	}
}

// Reading the plan must not stand in the way of a query that rounds nothing.
func TestPlansOfAllKindsCanBeRead(t *testing.T) {
	for _, text := range []string{
		"PIVOT main ON k IN ('x', 'y') USING sum(a)",
		"UNPIVOT main ON a, b",
		"FROM main m ASOF JOIN main o ON m.a >= o.b",
		"FROM main m FULL JOIN main o USING (a) POSITIONAL JOIN main",
		"FROM main m WHERE a > (SELECT avg(b) FROM main WHERE k = m.k) AND EXISTS (FROM main) AND a IN (SELECT b FROM main)",
		"SELECT k, sum(a), grouping(k), string_agg(k ORDER BY a), mode(a), arg_max(k, a), histogram(n) FROM main GROUP BY ROLLUP (k)",
		"SELECT DISTINCT ON (k) * FROM main QUALIFY rank() OVER (ORDER BY a RANGE 1.5 PRECEDING) = 1 LIMIT 10%",
		"SELECT list_transform([a], lambda x: x * 2), {'a': a}, MAP {k: b}, to_json(a), list_sum([a, b]) FROM main",
		"SELECT round(a), round_even(b, 2), floor(b), a // 2, a % b, fdiv(a, b), nullif(a, b), printf('%.2f', a) FROM main",
		"SELECT DATE '2026-01-05' + INTERVAL (n) DAY, strftime(DATE '2026-01-05', '%Y'), regexp_extract(k, 'x') FROM main",
		"SELECT approx_quantile(a, 0.5), quantile_disc(a, [0.1, 0.9]), stddev(a), median(DATE '2026-01-05') FROM main",
		"FROM main, range(2), json_each('[1]'), LATERAL (SELECT a + 1) EXCEPT FROM main, range(1), json_each('[1]'), (VALUES (1))",
		"WITH RECURSIVE t(v) AS (SELECT 1 UNION ALL SELECT v + 1 FROM t WHERE v < 3) FROM t",
		"SUMMARIZE main", "DESCRIBE main", "SELECT sum(COLUMNS('a|b')) FROM main", "VALUES (1.5), (0.25)",
	} {
		if _, err := (trial{script: query(text), input: "k,a,b,n\nx,10.5,0.0049,1\n"}).run(t.Context(), t); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestRepeatedClockHourIsTheFirst(t *testing.T) {
	vienna, err := time.LoadLocation("Europe/Vienna")
	if err != nil {
		t.Fatal(err)
	}
	const input = "t\n2026-10-25 01:30:00\n2026-10-25 02:30:00\n2026-10-25 03:00:00\n2026-03-29 02:30:00\n2026-03-29 03:30:00\n"
	want, err := trial{script: `convert({t} = to_zone(assume_zone({t}, "Europe/Vienna"), "Europe/Vienna"))`, input: input}.run(t.Context(), t)
	if err != nil || !strings.Contains(want, "02:30:00+02:00") {
		t.Fatal(want, err)
	}
	for _, value := range []string{
		"t::TIMESTAMPTZ", "CAST(t::VARCHAR AS TIMESTAMP WITH TIME ZONE)", "t AT TIME ZONE 'Europe/Vienna'", "timezone('Europe/Vienna', t)",
	} {
		trial{script: query("SELECT " + value + " AS t FROM main"), input: input, zone: vienna}.gives(t, want)
	}
	const both = "t\n2026-10-25T02:30:00+02:00\n2026-10-25T02:30:00+01:00\n"
	for _, text := range []string{
		"SELECT t::VARCHAR::TIMESTAMPTZ AS t FROM main",
		"FROM main WHERE t >= TIMESTAMPTZ '2026-10-25 02:30:00'",
		"FROM main WHERE t > '2026-10-25' AND t > TIMESTAMP '2026-10-25 01:00:00' AND t > DATE '2026-10-01'",
	} {
		trial{script: query(text), input: both, zone: vienna}.gives(t, both)
	}
	trial{script: query("FROM main WHERE t >= '2026-10-25 02:30:00'"), input: both, zone: vienna}.fails(t, "AT TIME ZONE")
	trial{script: query("FROM main WHERE t > to_timestamp(0)"), input: input, zone: vienna}.fails(t, "AT TIME ZONE")
}

// term is an expression in SQL, and its exact value in each row.
type term struct {
	sql    string
	values []*big.Rat
}

func combine(format string, f func(v ...*big.Rat) *big.Rat, terms ...term) term {
	texts, values := make([]any, len(terms)), make([]*big.Rat, len(terms[0].values))
	for row := range values {
		operands := make([]*big.Rat, len(terms))
		for i, t := range terms {
			texts[i], operands[i] = t.sql, t.values[row]
		}
		values[row] = f(operands...)
	}
	return term{fmt.Sprintf(format, texts...), values}
}

func either(first bool, a, b *big.Rat) *big.Rat {
	if first {
		return a
	}
	return b
}

func drawTerm(r *rand.Rand, leaves []term, depth int) term {
	if depth == 0 {
		return leaves[r.IntN(len(leaves))]
	}
	next := func() term { return drawTerm(r, leaves, r.IntN(depth)) }
	type rat = *big.Rat
	switch r.IntN(9) {
	case 0:
		return combine("(%s + %s)", func(v ...rat) rat { return new(big.Rat).Add(v[0], v[1]) }, next(), next())
	case 1:
		return combine("(%s - %s)", func(v ...rat) rat { return new(big.Rat).Sub(v[0], v[1]) }, next(), next())
	case 2, 3:
		return combine("(%s * %s)", func(v ...rat) rat { return new(big.Rat).Mul(v[0], v[1]) }, next(), leaves[r.IntN(3)])
	case 4:
		return combine("greatest(%s, %s)", func(v ...rat) rat { return slices.MaxFunc(v, rat.Cmp) }, next(), next())
	case 5:
		return combine("coalesce(%s, %s)", func(v ...rat) rat { return v[0] }, next(), next())
	case 6:
		return combine("CASE WHEN %s > 0 THEN %s ELSE %s END",
			func(v ...rat) rat { return either(v[0].Sign() > 0, v[1], v[2]) }, next(), next(), next())
	case 7:
		return combine("CASE WHEN %[1]s IN (%[1]s + 0.00001, %s) THEN %s ELSE %s END",
			func(v ...rat) rat { return either(v[0].Cmp(v[1]) == 0, v[2], v[3]) }, next(), next(), next(), next())
	}
	return combine("[%s, %s][2]", func(v ...rat) rat { return v[1] }, next(), next())
}

func TestQueriesAgreeWithExactArithmetic(t *testing.T) {
	const rows = 4
	r := rand.New(rand.NewPCG(1, 2))
	for range 15 {
		draw := func(places int) (string, *big.Rat) {
			n := big.NewRat(r.Int64N(2e5)-1e5, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil).Int64())
			return n.FloatString(places), n
		}
		lines := []string{"i", "0", "1", "2", "3"}
		var leaves, sums []term
		for _, name := range []string{"a", "b", "c"} {
			column, running, total := term{sql: name}, term{sql: "sum(" + name + ") OVER (ORDER BY i)"}, new(big.Rat)
			lines[0] += "," + name
			places := 1 + r.IntN(5)
			for row := range rows {
				text, n := draw([]int{places, places, 1, 2}[row])
				lines[row+1] += "," + text
				total = new(big.Rat).Add(total, n)
				column.values, running.values = append(column.values, n), append(running.values, total)
			}
			leaves, sums = append(leaves, column), append(sums, running)
		}
		param, n := draw(4)
		leaves = append(append(leaves, sums...), term{"$p", slices.Repeat([]*big.Rat{n}, rows)})

		var selects []string
		var want []*big.Rat
		for range 3 {
			t := drawTerm(r, leaves, 3)
			selects, want = append(selects, "SELECT "+t.sql+" AS v FROM main"), append(want, t.values...)
		}
		text, input := strings.Join(selects, " UNION ALL "), strings.Join(lines, "\n")+"\n"
		out, err := trial{script: query("FROM (" + text + ") ORDER BY v"), input: input, params: map[string]string{"p": param}}.run(t.Context(), t)
		slices.SortFunc(want, (*big.Rat).Cmp)
		if err != nil || !slices.EqualFunc(strings.Fields(out)[1:], want, func(cell string, n *big.Rat) bool {
			got, ok := new(big.Rat).SetString(cell)
			return ok && got.Cmp(n) == 0
		}) {
			t.Fatalf("%s\non\n%swith $p = %s gives\n%s%v\nwant %v", text, input, param, out, err, want)
		}
	}
}
