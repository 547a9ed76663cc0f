package expression_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// Each source has a ‸ where its error is reported.
func TestScriptErrorsShowThePlaceAndTheFix(t *testing.T) {
	for _, test := range [][2]string{
		{`"é" + ‸{Clcks}`, `did you mean "Clicks"?`},
		{`‸Clicks > 1`, "write {Clicks} for a cell"},
		{`{a} ‸+ {b}`, "write num({a}) + {b} to add, or str({a}) + {b} to join"},
		{`{a} ‸+ params.vat`, "num({a}) + params.vat"},
		{`"n" ‸+ 1`, `"n" + str(1)`},
		{`1 ‸+ lower({a})`, "str(1) + b"},
		{`‸lower({a}) - 1`, "write num(...)"},
		{`lower({a}) ‸> 1`, "write num(text)"},
		{`‸date({a}) + 1`, "date_add"},
		{`{a} ? 1 : ‸"x"`, "make them alike"},
		{`{a} > ‸"2026-02-30"`, "not a date"},
		{`{a} * params.‸market`, `"DE" is not a number`},
		{`params.‸markt`, `did you mean "market"?`},
		{`{a} > ‸2026-10-31`, `write "2026-10-31"`},
		{`{a} > ‸2026-10-31T10:00`, `write "2026-10-31"`},
		{`{a} > ‸"01/05/2026"`, "day or the month first"},
		{`not ‸"{a} > 1"`, "without the outer quotes"},
		{`count(distinct ‸{a})`, "count_distinct(x)"},
		{`{a}.‸str.lower()`, "leave it out"},
		{`{a} ‸is null`, "x is None"},
		{`{a} ‸IS NULL`, "x is None"},
		{`CASE ‸WHEN {a} THEN 1 END`, "a if condition else b"},
		{`cast({a} ‸as int)`, "num(x)"},
		{"regex_extract(‸`\\d+`, {a})", "write regex_extract(text, pattern, group?)"},
		{"regex_replace(‸`\\d+`, '', {a})", "comes first"},
		{`date_trunc(‸"month", {a})`, "write date_trunc(date, unit)"},
		{`date_diff(‸"day", {a}, {b})`, "write date_diff(start, end, unit?)"},
		{`params.‸budget`, "give it a value"},
		{`meta.‸straem`, `did you mean "stream"?`},
		{`‸lowr({a})`, `did you mean "lower"?`},
		{`‸round()`, "write round(x, places?)"},
		{`‸split({a}, ",")`, "pick an item"},
		{`‸col({a})`, `write col("Name")`},
		{`{a} ?? 0 ‸> 1`, "(a ?? b) > c"},
		{`{a} / {b} ‸?? 0`, "write (a / b) ?? 0"},
		{`‸(1 + 2`, "add the )"},
		{`1 +‸ # more`, "ends too early"},
		{`1 ‸2`, "put an operator"},
		{`‸007`, `write the text "007"`},
		{`‸1e5000`, "1,000 digits"},
		{`‸9 ** 9999`, "1,000 digits"},
		{`"‸\d"`, "backticks"},
		{"{a} matches ‸`(?=x)`", "RE2"},
		{"regex_extract({a}, `x`, ‸1)", "no group"},
		{"regex_replace({a}, `(x)`, ‸'$1')", "`\\g<1>`"},
		{`date_trunc({a}, ‸"weak")`, `did you mean "week"?`},
		{`to_zone({a}, ‸"Local")`, "Europe/Vienna"},
		{`format_date({a}, ‸"YYYY-MM")`, "strftime"},
		{`format_date({a}, ‸"%Q")`, "%Q means nothing"},
		{`date({a}, ‸"%d.%m.")`, "no year"},
		{`date({a}, ‸"%F %Z")`, "assume_zone"},
		{`date({a}, ‸"%F %I:%M")`, "add %p"},
		{`date({a}, ‸"%Y-%M-%d")`, "write %m"},
		{`date({a}, ‸"%Y-%M")`, "write %m"},
		{`date({a}, ‸"%G-%m")`, "write %Y"},
		{`json({a}, ‸"a[-1]")`, "not a path"},
		{`json({a}, ‸"a.*.b")`, "not a path"},
		{`json({a}, ‸"a.#(type==1).b")`, "not a path"},
		{`json({a}, ‸"/a/b")`, "not a path"},
		{`json({a}, ‸"a->b")`, "not a path"},
		{`any(‸{a}, it == "x")`, "fromJSON({a})"},
		{`‸any([1])`, "which is called it"},
		{`‸.b == 1`, "stand for the item"},
		{`{a}.‸value`, "fromJSON({a}).value"},
		{`utm({a}, ‸"sorce")`, `did you mean "source"?`},
		{`‸sum({a})`, "only in aggregate"},
		{strings.Repeat("(", 100) + "‸(1" + strings.Repeat(")", 101), "100 levels"},
		{strings.Repeat("-", 100) + "‸-1", "100 levels"},
		{strings.Repeat("not ", 100) + "‸not true", "100 levels"},

		// Python that would otherwise mean something else, or nothing.
		{`‸f"{a}"`, "join the parts with +"},
		{`‸r"\d"`, "backticks"},
		{`‸"""a"""`, "backticks"},
		{`"%d" ‸% {a}`, "join the parts with +"},
		{`"{}".‸format({a})`, "join the parts with +"},
		{`"-" ‸* 3`, "repeat("},
		{`[x ‸for x in {a}]`, "no comprehensions"},
		{`‸lambda x: x`, "once per row"},
		{`‸row['a']`, "write a cell as {a}"},
		{`‸meta['date']`, "meta.date"},
		{`‸{"x": 1}`, "map instruction"},
		{`{a} ‸= 1`, "write =="},
		{`({a} > 1) ‸& ({b} > 1)`, "`and`"},
		{`{a} == 1 ‸| {b} == 1`, "`or`"},
		{`‸~{a}`, "`not`"},
		{`2 ‸^ 3`, "write **"},
		{`{a} ‸<> 1`, "write !="},
		{`{a} == {b} ‸== {c}`, "a == b and b == c"},
		{`{a} < {b} ‸in [1]`, "a < b and b in c"},
		{`{a} ‸is "x"`, "write =="},
		{`{a} ‸if {b}`, "no `else`"},
		{`{a} or ‸"none"`, "??"},
		{`{a} or ‸0`, "??"},
		{`{a} ‸AND {b}`, "lower case"},
		{`{a} == ‸NULL`, "write None"},
		{`{a}[:‸:-1]`, "reverse("},
		{`round({a}, ‸ndigits=2)`, "by position"},
		{`‸max({a}, {b})`, "greatest(a, b)"},
		{`‸bool({a})`, "compare instead"},
		{`5 ‸in {a}`, "write str(5)"},
		{`{a}.‸isdigit()`, "matches"},
		{`{a}.‸fillna(0)`, "??"},
		{`{a}.‸lower`, "{a}.lower(...)"},
		{`",".‸join({a})`, "write join(list, separator?)"},
		{`date({a}).‸year`, "write year(date)"},
		{`date({a}).‸weekday()`, "day_of_week"},
		{`‸math.floor({a})`, "need no module"},
		{`‸datetime.now()`, "meta.date"},
		{`‸re.sub("a", "b", {a})`, "regex_replace"},
	} {
		source := strings.Replace(test[0], "‸", "", 1)
		_, err := bind(source, abc.With(engine.Field{Name: "Clicks"}))
		if err == nil {
			t.Errorf("%s: no error", source)
			continue
		}
		place := fmt.Sprintf("%d: ", strings.Index(test[0], "‸"))
		got := located(err)
		if !strings.HasPrefix(got, place) || !strings.Contains(got, test[1]) || strings.Contains(got, "\n") {
			t.Errorf("%s:\n got %s\nwant %s... %s", source, got, place, test[1])
		}
	}
}

func TestAllErrorsComeAtOnce(t *testing.T) {
	for source, want := range map[string]int{
		`{x} * 2 > lowr({y}) and ({a} + {b}).nope()`: 5,
		`{a} = 1 & {b} = 2`:                          3,
		`1 < {x} < 3`:                                1,
	} {
		if _, err := bind(source, abc); strings.Count(located(err), "\n")+1 != want {
			t.Errorf("%s: want %d errors, got\n%s", source, want, located(err))
		}
	}
}

func TestDataErrors(t *testing.T) {
	for _, e := range []example{
		{`{a} / {b}`, "1|2;1|two;one|2", `in.csv:3: column "b": "two" is not a number`},
		{`{a} - {b}`, "2026-01-05|2026-01-01", `is a date, not a number; use date_add or date_diff`},
		{`{a} / {b}`, "one|two", `in.csv:2: column "a": "one"`},
		{`{c} and {a} > 1`, "x||0;2||1;y||1", `in.csv:4: column "a": "y"`},
		{`num({a} ?? {b})`, "1|x;|y", `in.csv:3: column "b": "y"`},
		{`try(num({a}), {b})`, "1|x;x|y", `in.csv:3: column "b": "y"`},
		{`not {a}`, "yes;maybe", `in.csv:3: column "a": "maybe" is not true`},
		{`{a} == {b}`, "1|1.0",
			`"1" and "1.0" differ only in spelling; write num({a}) == {b} to compare values, or str({a}) == {b}`},
		{`{a} != {b}`, "2026-01-05|05.01.2026", "write date({a}) == {b}"},
		{`{a} <= "2026-01-31"`, "2026-01-30 10:00;2026-01-31 00:00;2026-02-01 10:00;;2026-01-31 10:00", `in.csv:6: column "a": the time`},
		{`try({a} > {b}, False)`, "2026-01-31 10:00|31.01.2026", "lies within the day 2026-01-31"},
		{`{a} in ["2026-01-31"]`, "2026-01-30T23:30:00Z", "lies within the day"},
		{`{a} == meta.date`, "2026-02-01", "date_trunc"},
		{`10 ** {b}`, "|2;|5000", `in.csv:3: column "b": the number has more than 1,000 digits`},
		{`{a}[3]`, "abc", `"abc" has no character at [3]`},
		{`{a}[-4]`, "abc", `no character at [-4]`},
		{`{a}.split("_")[2]`, "x_y", `"x" and "y" has no item [2]; write get(list, 2)`},
		{`{a}.split("_")[-3]`, "x_y", `no item [-3]`},
		{`{a}[{b}]`, "abc|1.5", `column "b": 1.5 cannot be used as a count or position`},
		{`repeat({a}, 70000)`, "x", "64 KiB"},
		{`{a}.zfill(999999999)`, "x", "64 KiB"},
		{`{a}.replace("x", repeat("y", 40000))`, "xx", "64 KiB"},
		{`date_add({a}, 8000, "year")`, "2026-01-01", "years 1 to 9999"},
		{`from_unix({a})`, "1767225600000", "years 1 to 9999"},
		{`make_date(2026, {a}, 30)`, "2", "no day 30 in month 2"},
		{`to_zone({a}, {b})`, "2026-01-01|Mars", `column "b": there is no time zone "Mars"`},
		{`json({a}, "v")`, `{"v": 1`, "is not JSON"},
		{`json({a}, "v.w")`, `{"v": [{"w": 1}]}`, "is a list"},
		{`fromJSON({a}).v`, `[{"v": 1}]`, "is a list"},
		{`any(fromJSON({a}), it)`, `{"v": 1}`, "not a JSON array"},
		{`fromBase64({a})`, "/w==", "not UTF-8"},
	} {
		got := outcome(t, e.source, abc, cells(e.rows))
		if !strings.HasPrefix(got, "data error: in.csv:") || !strings.Contains(got, e.want) {
			t.Errorf("%s on %q:\n got %s\nwant %s", e.source, e.rows, got, e.want)
		}
	}
}

func TestClearCasesOfDaysAndFallbacksGoThrough(t *testing.T) {
	checkAll(t, []example{
		{`{a} >= "2026-01-31" and {a} < "2026-02-01"`, "2026-01-31 10:00;2026-02-01 10:00", "true;false"},
		{`least({a}, {b})`, "2026-01-31 10:00|2026-01-31", "2026-01-31"},
		{`({a} / {b}) ?? 0`, "1|;1|0;1|2", "0;0;0.5"},
		{`{a} / ({b} ?? 0)`, "1|;1|2", ";0.5"},
		{`{a} / {b} ?? 1`, "3|", "3"},
	})
}

func TestTryDoesNotHideADoubt(t *testing.T) {
	unsettled := &scalar.Notation{
		Decimal: func() (scalar.DecimalMark, error) { return scalar.UnknownMark, errors.New("set decimal") },
		Order:   scalar.PlainNotation.Order,
	}
	checkAll(t, []example{
		{`try(num({a}), 0)`, "x;2.206", `data error: in.csv:3: column "a": cannot read "2.206": set decimal`},
		{`{a} == {b}`, "2.206|5", "false"},
		{`{a} == {b}`, "2.206|2206", `data error: in.csv:2: column "a": cannot read "2.206": set decimal`},
	}, unsettled, unsettled, unsettled)
}

func TestHugeExpressions(t *testing.T) {
	if testing.Short() {
		t.Skip("builds 64 MiB of text")
	}
	doubling := func(start, double string) string {
		return "let x = " + start + "; " + strings.Repeat("let x = "+double+"; ", 90) + "x"
	}
	for _, e := range []example{
		{"{a} in [" + strings.Repeat("-1, ", 20_000) + "7]", "7", "true"},
		{strings.Repeat("0 if {a} == 1 else ", 500) + "9", "7", "9"},
		{"1" + strings.Repeat(" + {a}", 20_000), "7", "more than 10000 operations"},
		{strings.Repeat("0 < int(", 60) + "{a}" + strings.Repeat(") < 2", 60), "1", "more than 10000 operations"},
		{doubling("num({a})", "x + x"), "7", "more than 10000 operations"},
		{doubling(`"ab"`, "x + x"), "", "64 MiB"},
		{doubling(`[1]`, "[x, x]"), "", "items"},
	} {
		if got := outcome(t, e.source, abc, cells(e.rows)); !strings.Contains(got, e.want) || len(got) > 200 {
			t.Errorf("%.60s:\n got %.300s\nwant %s", e.source, got, e.want)
		}
	}
}
