package authoring

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func TestProfile(t *testing.T) {
	for cells, want := range map[string]ColumnProfile{
		"10|9| --|9":                     {Kind: "integer", Empty: 1, Distinct: 2, Min: "9", Max: "10"},
		"1.234|2,5|-3":                   {Kind: "number", Distinct: 3, Min: "-3", Max: "1234"},
		"1|2|3|about 4|a lot":            {Kind: "integer", Distinct: 5, Min: "1", Max: "3", Mismatches: 2, Mismatch: "a lot"},
		"007|12":                         {Kind: "identifier", Distinct: 2, Min: "007", Max: "12"},
		"20260105|20251231":              {Kind: "date", Distinct: 2, Min: "2025-12-31", Max: "2026-01-05"},
		"20260105|20269999":              {Kind: "integer", Distinct: 2, Min: "20260105", Max: "20269999"},
		"01/02/2026|25/01/2026":          {Kind: "date", Distinct: 2, Min: "2026-01-25", Max: "2026-02-01"},
		"yes|No|TRUE":                    {Kind: "boolean", Distinct: 3, Min: "No", Max: "yes"},
		"pear|apple|7":                   {Kind: "text", Distinct: 3, Min: "7", Max: "pear"},
		"|":                              {Kind: "empty", Empty: 2},
		"01/02/2026|03/04/2026|1/2/2026": {Kind: "date", Distinct: 3, Ambiguity: "date_order"},
	} {
		text := "k;c\nx;" + strings.ReplaceAll(cells, "|", "\nx;") + "\n"
		file, err := format.OpenReader("in.csv", strings.NewReader(text), format.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		run := engine.NewRun(t.Context(), engine.Limits{BatchBytes: 8, Workers: 3})
		profile, err := ProfileOf(run, file.Stream(), time.UTC)
		if err != nil {
			t.Fatal(err)
		}
		got := profile.Columns[1]
		if want.Name = "c"; want.Ambiguity != "" && strings.Contains(got.Ambiguity, want.Ambiguity) {
			got.Ambiguity = want.Ambiguity
		}
		if got != want {
			t.Errorf("%s:\ngot  %+v\nwant %+v", cells, got, want)
		}
		run.Close()
		file.Close()
	}
}

func TestDistinctCounterIsExactAndThenClose(t *testing.T) {
	const keep = 2000
	for _, n := range []int{0, keep, keep + 1, 100 * keep} {
		counter := newDistinctCounter(keep)
		for i := range 2 * n {
			counter.add([]string{strconv.Itoa(i % n)})
			if len(counter.slots) > 6*keep {
				t.Fatal("it grows without bound")
			}
		}
		got, exact := counter.count()
		if exact != (n <= keep) || exact && got != int64(n) || math.Abs(float64(got)-float64(n)) > 0.07*float64(n) {
			t.Errorf("counted %d as %d, exact: %v", n, got, exact)
		}
	}
}
