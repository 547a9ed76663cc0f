package expression_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/expression"
)

func TestEveryFunctionsExample(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range expression.Functions() {
		if f.Family == expression.Aggregates || f.Family == expression.WindowFunctions {
			continue
		}
		if seen[f.Name] || !strings.Contains(strings.ToLower(f.Example), strings.ToLower(f.Name)) {
			t.Errorf("%s is declared twice, or its example does not use it", f.Name)
		}
		seen[f.Name] = true
		checkAll(t, []example{{f.Example, "", f.Result}})
	}
}

func TestNumberFunctions(t *testing.T) {
	checkAll(t, []example{
		{`round({a})`, "2.5;-2.5;0.49;", "3;-3;0;"},
		{`round({a}, {b})`, "1250|-2;1.005|2;1.5|;1.5|999999", "1300;1.01;;1.5"},
		{`int({a})`, "2.9;-2.9;12%;", "2;-2;0;"},
		{`int({a} > 1) + float({b})`, "2|0.1;0|0.1", "1.1;0.1"},
		{`fixed({a}, 2)`, "1;-0.005;", "1.00;-0.01;"},
		{`least({a}, {b}, 5)`, "10|9;|2;|", "5;2;5"},
		{`greatest({a}, {b})`, "9|10;05.01.2026|2026-01-04;--|1;|x;a|b;|", "10;05.01.2026;1;x;b;"},
		{`greatest({a}, "2026-01-05")`, "20260106;1 Jan 2026", "2026-01-06;2026-01-05"},
		{`coalesce({a}, {b}, 0)`, "--|2;|;01|", "2;0;1"},
		{`coalesce({a}, {b}, {c})`, "||007", "007"},
	})
}

func TestTextFunctions(t *testing.T) {
	checkAll(t, []example{
		{`{a}.lower()`, "ABC@[Z;ΟΔΟΣ;İ;", "abc@[z;οδος;i̇;"},
		{`{a}.upper()`, "abc`{z;ﬁn", "ABC`{Z;FIN"},
		{`{a}.title()`, "they're 1st;éCOLE-ÉTÉ;ßa 東京x", "They'Re 1St;École-Été;Ssa 東京X"},
		{`"<" + {a}.strip() + {a}.lstrip(None) + {a}.rstrip() + ">"`, " x\u00a0", "<xx\u00a0 x>"},
		{`{a}.strip("é")`, "étè;é", "tè;"},
		{`{a}.replace("a", "", 2)`, "aaab;xaaa;aa;b;", "ab;xa;;b;"},
		{`{a}.replace("", "-")`, "é!;", "-é-!-;"},
		{`{a}.zfill(4)`, "-7;é;12345;", "-007;000é;12345;"},
		{`repeat({a}, {b})`, "ab|0;ab|-1;ab|", ";;"},
		{`join({a}.split(), "+")`, " a  b ;;x", "a+b;;x"},
		{`join({a}.split(None, 1), "+")`, " a  b c ", "a+b c "},
		{`join({a}.split("_", 1), "+") + str(len({a}.split("_")))`, "a_b_;_", "a+b_3;+2"},
		{`join([{a}, 1.50, True], "/")`, "x", "x/1.5/true"},
		{`len({a})`, "東京;", "2;0"},
		{`{a}?.endswith(("x", {b}))`, "ax|y;ay|y;az|y", "true;true;false"},
		{`str({a} * 1).zfill(3)`, "7.0", "007"},
		{`sha256({a}) == "" and md5({a}) == ""`, ";x", "true;false"},
	})
}

func TestPatterns(t *testing.T) {
	checkAll(t, []example{
		{"{a} matches {b}", "abc|b+;abc|^b;abc|", "true;false;false"},
		{"regex_extract({a}, `\\d+`)", "ab12c3;x;", "12;;"},
		{"regex_extract({a}, `(?P<n>\\d)(x)?`, 2) + regex_extract({a}, `(?P<n>\\d)`, 'n')", "a1;1x", "1;x1"},
		{"regex_replace({a}, `(?P<d>\\d)`, `$5\\g<d>\\\\\\$1`)", "a1;b;", `a$51\$1;b;`},
		{"regex_replace({a}, `x*`, {b})", "éx|-", "-é-"},
		{"regex_replace({a}, `^a|\\bb`, '-')", "aab b", "-ab -"},
	})
}

func TestDates(t *testing.T) {
	checkAll(t, []example{
		{`date({a})`, "20260105;5 Jan 2026;2026-01-05 10:30;--", "2026-01-05;2026-01-05;2026-01-05T10:30:00;"},
		{`date({a} * 1)`, "20260105", "2026-01-05"},
		{`date({a}, "%-d/%-m/%y")`, "1/3/26; 29/02/24 ;-", "2026-03-01;2024-02-29;"},
		{`date({a}, "%F %H%z")`, "2026-01-05 10-0330", "2026-01-05T10:00:00-03:30"},
		{`try(date({a}, "%d.%m.%Y"), None)`, "31.02.2026;31.04.2026;03.03.2026;01.01.0000", ";;2026-03-03;"},
		{`try(date({a}, "%Y-%j"), None)`, "2026-366;2024-366;2026-032", ";2024-12-31;2026-02-01"},
		{`try(date({a}, "%G-W%V"), None)`, "2025-W53;2026-W53;2026-W01", ";2026-12-28;2025-12-29"},
		{`format_date({a}, "%H:%M")`, "2026-03-29 02:30;2026-01-01T10:00:00+05:00;", "02:30;10:00;"},
		{`format_date({a}, "%H:%M%:z")`, "2026-07-01 02:30", "02:30+02:00"},
		{`date_trunc({a}, {b})`, "2026-01-04|week;2026-01-05|weeks;2026-12-31|YEAR;2026-02-03|hour;|day",
			"2025-12-29;2026-01-05;2026-01-01;2026-02-03;"},
		{`date_trunc({a}, "hour")`, "2026-01-05T10:45:10.5+05:30", "2026-01-05T10:00:00+05:30"},
		{`date_add({a}, {b}, {c})`, "2024-02-29|1|year;2026-03-31|-1|month;2026-01-01|-1|hour;2026-01-01T10:00:00Z|2|week",
			"2025-02-28;2026-02-28;2025-12-31T23:00:00;2026-01-15T10:00:00Z"},
		{`date_diff({a}, {b}, {c})`, "2026-03-29|2026-03-30|day;2026-01-31|2026-02-28|month;2026-03-14|2025-03-15|year;" +
			"2026-01-01|2026-01-01T00:00:00Z|hour;0001-01-01|9999-12-31|day;2026-01-02|2026-01-01|day",
			"1;1;0;1;3652058;-1"},
		{`to_zone({a}, {b})`, "2026-01-05 00:30|UTC;2026-01-05T00:00:00Z|-03:00;2026-01-05|",
			"2026-01-04T23:30:00Z;2026-01-04T21:00:00-03:00;"},
		{`from_unix({a})`, "-0.25;", "1969-12-31T23:59:59.75Z;"},
		{`date_trunc(meta.date, "day") == {a}`, "2026-02-01", "true"},
	})
}

func TestURLs(t *testing.T) {
	checkAll(t, []example{
		{`url_scheme({a}) + " " + url_host({a}) + " " + url_path({a})`,
			"https://me:pw@[::1]:80/a b?x=/y;//cdn.example;www.example.com/{id}/50%;/go/http://x.y;(not set);../up;localhost:80/x;tel:+1",
			"https ::1 /a b; cdn.example ; www.example.com /{id}/50%;  /go/http://x.y;  (not set);  ../up; localhost /x;  tel:+1"},
		{`url_param({a}, "q")`, "?aq=1&q=2&q=3;?%71=a%2Bb;/#?q=1;?q=M%E4rz;?q=5%;?q;", "2;a+b;;M%E4rz;5%;;"},
	})
}

func TestJSON(t *testing.T) {
	checkAll(t, []example{
		{`json({a}, "v")`, `{"v": 1.50};{"v": 1e400};{"v": "a\u00e9\ud800"};{"v": null};{"v": [1, true]};{};[];`,
			"1.50;1e400;aé\ufffd;;[1, true];;;"},
		{`json({a}, "$.v[1]") * 2`, `{"v": [1, 1.234]};{"v": [1, "3"]}`, "2.468;6"},
		{`json({a}, {b})`, `{"a.b": 1}|["a.b"];{"a*": 1}|["a*"];{"@this": 2}|@this;[[5]]|[0][0];{"a": [7]}|a.0`, "1;1;2;5;7"},
		{`try(json({a}, "[0]"), "deep")`, strings.Repeat("[", 1<<20), "deep"},
	})
}
