package dsl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

// mixes stands for the column of a statement that does not keep days apart.
const mixes = "!"

// byDay has statements on planHeader, and the column that Day comes out as.
var byDay = map[string]string{
	`select({N} > 1)`:                                        "Day",
	`addfield({X} = {N} * 2, index = 0)`:                     "Day",
	`convert({N} = {N} * {M})`:                               "Day",
	`convert({Day} = "x")`:                                   "",
	`convertdates("Day", output = "%Y")`:                     "",
	`convertnumbers("N")`:                                    "Day",
	`rename({D} = {Day})`:                                    "D",
	`rename({Day} = {Key}, {Key} = {Day})`:                   "Key",
	`fieldmap({N} = {N}, {D} = {Day}, {Key} = upper({Key}))`: "D",
	`cut(["N", "Day"])`:                                      "Day",
	`cut(["Key", "N"])`:                                      "",
	`schema({N} = "decimal(1)", {Day} = "text", {Z} = "date", optional = "Z", extra = "drop")`: "Day",
	`schema({Day} = "date", extra = "keep")`:                                                   "",
	`window(["Day", "Key"], "N", {S} = {M} / sum({N}), {L} = lag({M}), {T} = {S} ?? 0)`:        "Day",
	`map("Key", "other", values = "W", wildcards = true)`:                                      "Day",
	"convert({M} = '[{\"a\": ' + str({N}) + '}, {}]')\nexplode('M', ['a', 'b'])":               "Day",
	"convert({Key} = '[1, ' + str({N}) + ']')\nexplode('Key', [])\nreorder('M')":               "Day",
	`cutout("M")`:                            "Day",
	`reorder("M")`:                           "Day",
	`extendmissing("Z")`:                     "Day",
	`expectheader(["Day", "Key", "N", "M"])`: "Day",
	`set_tags("a")`:                          "Day",
	`capture("Key", "(?P<First>.)")`:         "Day",
	`splitfield("Day", "-", ["Y", "Rest"])`:  "Day",
	`splitdown("Day", "-")`:                  "",
	`melt(["Key", "Day"])`:                   "Day",
	`melt(["Key"])`:                          "",
	`map("Key", "other")`:                    "Day",
	`map("Day", "other")`:                    "",
	`map("Key", "other", to = "V")`:          "Day",
	`currency("N", "USD", "EUR", "Day", "other", base = "EUR")`:   "Day",
	`expect({N} > 1, action = "drop")`:                            "Day",
	`aggregate(["Key", "Day"], {N} = sum({N}), {M} = first({M}))`: "Day",
	`distinct(["Day", "Key"], keep = "last")`:                     "Day",
	`distinct()`:                                               "Day",
	`conflicts(["Day", "Key"])`:                                "Day",
	`join("left", "other", "Key")`:                             "Day",
	`join("inner", "other", "Key", left_prefix = "l")`:         "lDay",
	`join("semi", "other", "Key", right_select = {W} > 1)`:     "Day",
	`join("anti", "other", "Key")`:                             "Day",
	`join("left", ["other", "more"], "Key", indicator = "In")`: "Day",
	"load('other', into = 'o')\nsort('W', subtable = 'o')\njoin('left', subtables = 'o', keys = 'Key')": "Day",
	"addfield({D} = {Day})\naggregate('D', {N} = sum({N}))":                                             "D",

	`aggregate("Key", {Day} = first({Day}), {N} = sum({N}))`:        mixes,
	`aggregate({N} = count())`:                                      mixes,
	"convert({Day} = 'x')\ndistinct('Day')":                         mixes,
	"rename({Day} = {Key}, {Key} = {Day})\ndistinct('Day')":         mixes,
	`distinct("Key")`:                                               mixes,
	`conflicts("Key")`:                                              mixes,
	`sumup({Total} = {N})`:                                          mixes,
	`sumup({Total} = {N}, by = "Key")`:                              mixes,
	`head(-2)`:                                                      mixes,
	`window("Key", "Day", last = "2d", {S} = sum({N}))`:             mixes,
	`window({S} = count())`:                                         mixes,
	`filldates("Day", "Key", {N} = len({Key}))`:                     mixes,
	`spread("N", "Day", "Day", true, "D")`:                          mixes,
	`head(3)`:                                                       mixes,
	`sort("M")`:                                                     mixes,
	`addrownumbers()`:                                               mixes,
	`filldown("M")`:                                                 mixes,
	`skipuntil({N} > 2)`:                                            mixes,
	`delta("Key")`:                                                  mixes,
	`delta(field = "N")`:                                            mixes,
	`pivot("Day", "Key", sum({N}))`:                                 mixes,
	`append("other", source_column = "From")`:                       mixes,
	`load("other", into = "main")`:                                  mixes,
	`expect(unique = "Key", action = "drop")`:                       mixes,
	`expect({N} > 0, action = "break")`:                             mixes,
	`expect(unique = "Key", into = "unread")`:                       mixes,
	`join("right", "other", "Key")`:                                 mixes,
	`join("outer", "other", "Key", indicator = "In")`:               mixes,
	`join("left", "other", "Key", prorata = "W", prorata_by = "N")`: mixes,
	`join("left", "other", "Key", prorata = "N", prorata_by = "W", columns = "Value")`: mixes,
	`join("left", "other", "Key", relation = "1:m")`:                                   mixes,
	`join("left", "other", "Key", max_rows = 9)`:                                       mixes,
	`join("interval", "other", left_start = "N", right_start = "W")`:                   mixes,
	`join("semi", subtables = "main", keys = "Key")`:                                   mixes,
	"select({N} > 1, into = 'big')\njoin('left', subtables = 'big', keys = 'Key')":     mixes,
}

var planHeader = table.NewHeader("Day", "Key", "N", "M")

// projecting returns rows that leave the columns that are not asked for empty, as a Parquet file does.
func projecting(header table.Header, rows [][]string) table.Stream {
	all := engine.FromRows("in", header, rows)
	all.Project = func(columns []int) engine.Rows {
		some := all.BlankExcept(columns)
		some.Repeatable = true
		return some
	}
	return handle.Of(all)
}

type otherStreams struct{}

func (otherStreams) Choose(name string, _ extracts.Choice) ([]extracts.Chosen, error) {
	header := table.NewHeader("Key", "W", "Match", "Value", "Date", "Currency", "Rate")
	return []extracts.Chosen{{Used: extracts.Used{Stream: name}, Rows: projecting(header, [][]string{
		{"a", "1", "a", "b", "2026-01-01", "USD", "2"}, {"a", "2", "b", "a", "2026-01-02", "USD", "4"}, {"z", "3", "c", "z", "2026-01-03", "USD", "5"},
	})}}, nil
}

func (otherStreams) Earlier() ([]extracts.Chosen, error) {
	return []extracts.Chosen{{Rows: projecting(planHeader, [][]string{{"2025-12-31", "a", "1", "1"}})}}, nil
}

func keepsApart(sources ...string) (as string, err error) {
	var scripts []*Script
	for _, source := range sources {
		scripts = append(scripts, Parse("s", source))
	}
	p, err := Bind(scripts, planHeader, Env{Catalog: otherStreams{}})
	if err != nil {
		return "", err
	}
	if as, apart := p.KeepsApart("day"); apart {
		return as, nil
	}
	return mixes, nil
}

func TestKeepsApart(t *testing.T) {
	for source, want := range byDay {
		if got, err := keepsApart("select(true)", source, ""); got != want || err != nil {
			t.Errorf("%s: got %q and %v, want %q", source, got, err, want)
		}
	}
	for _, name := range instructions.Names() {
		uses := func(source string) bool { return Parse("s", source).Uses(name) }
		if !slices.ContainsFunc(slices.Collect(maps.Keys(byDay)), uses) {
			t.Errorf("byDay needs a row for %s", name)
		}
	}
	if p, err := Bind([]*Script{Parse("s", "delta()")}, planHeader, Env{}); err != nil {
		t.Error(err)
	} else if _, apart := p.KeepsApart("Day"); apart {
		t.Error("delta passes while there is no earlier extract")
	}
}

// TestPlansTellTheTruth holds what nodes say of themselves against what they do, in random chains of scripts.
func TestPlansTellTheTruth(t *testing.T) {
	statements := slices.Sorted(maps.Keys(byDay))
	rapid.Check(t, func(r *rapid.T) {
		var days [][][]string
		for day := range 3 {
			cell := func(values ...string) string { return rapid.SampledFrom(values).Draw(r, "cell") }
			days = append(days, nil)
			for range rapid.IntRange(1, 5).Draw(r, "rows") {
				days[day] = append(days[day], []string{"2026-01-0" + strconv.Itoa(day+1), cell("a", "b", "c"), cell("1", "2", "3"), cell("", "5")})
			}
		}
		for range 10 {
			sources := rapid.SliceOfN(rapid.SampledFrom(statements), 1, 3).Draw(r, "scripts")
			sources = append(sources, fmt.Sprintf("cut([%d])", rapid.IntRange(-4, 3).Draw(r, "column")))
			as, err := keepsApart(sources...)
			if err != nil {
				continue
			}
			result := func(rows [][]string, env Env) ([][]string, error) {
				env.Catalog = otherStreams{}
				got, _, err := runAll(t, handle.Rows(projecting(planHeader, rows)), env, sources...)
				return got, err
			}
			// An observer looks at every column, so nothing is pruned.
			want, wantErr := result(slices.Concat(days...), Env{Observe: func(*spec.Report, table.Header) table.Visit { return nil }})
			got, err := result(slices.Concat(days...), Env{})
			if fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && fmt.Sprint(got) != fmt.Sprint(want) {
				r.Fatalf("%q pruned gives %v, %v; want %v, %v", sources, got, err, want, wantErr)
			}
			if as == mixes {
				continue
			}
			got, err = nil, nil
			for _, day := range days {
				rows, failed := result(day, Env{})
				got, err = append(got, rows...), errors.Join(err, failed)
				if as != "" && slices.ContainsFunc(rows, func(row []string) bool { return row[0] != day[0][0] }) {
					r.Fatalf("%q: %v are not of %s", sources, rows, day[0][0])
				}
			}
			if (err == nil) != (wantErr == nil) || err == nil && fmt.Sprint(got) != fmt.Sprint(want) {
				r.Fatalf("%q by day gives %v, %v; want %v, %v", sources, got, err, want, wantErr)
			}
		}
	})
}

func TestErrorsAfterAPivotComeBeforeAnyRow(t *testing.T) {
	in := handle.Failing(planHeader, errors.New("the input was read"))
	const pivot = "pivot('Day', 'Key', sum({N}), into = 'wide')\n"
	for _, sources := range [][]string{
		{pivot + "cut('nope')"},
		{pivot + "head('many', subtable = 'wide')"},
		{pivot + "select(nope({a}), subtable = 'wide')"},
		{"pivot('Day', 'Key', sum({N}))", "head('many')"},
	} {
		_, _, err := runAll(t, in, Env{}, sources...)
		if _, ok := errors.AsType[Errors](err); !ok {
			t.Errorf("%q: got %v", sources, err)
		}
	}
}

func TestWaitingStatementSeesTheTablesOfItsPlace(t *testing.T) {
	rows, _, err := runAll(t, counting(t), Env{}, `
select({n} <= 2)
head(1, into = "side")
pivot("n", "word", count(), into = "wide")
join("inner", subtables = "side", keys = "n", subtable = "wide")
head(0, subtable = "side")
append(subtables = ["wide", "side"])`)
	if got := fmt.Sprint(rows); err != nil || got != "[[1 x ] [2 x ] [1 x 1]]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSubtableEndsWithItsScript(t *testing.T) {
	_, _, err := runAll(t, counting(t), Env{}, "head(1, into = 's')", "append(subtables = 's')")
	if !strings.Contains(fmt.Sprint(err), `s2:1:20: there is no subtable "s"`) {
		t.Errorf("got %v", err)
	}
}
