package expression_test

import "testing"

func TestArithmetic(t *testing.T) {
	checkAll(t, []example{
		{`0.1 + 0.2 == 0.3`, "", "true"},
		{`num({a}) + {b}`, "0.1|0.2;|1;99999999999999999999|1;--|1", "0.3;;100000000000000000000;"},
		{`{a} / {b}`, "2|3;1|0;-1|8", "0.666666666667;;-0.125"},
		{`{a} // 2`, "7;-3;7.5", "3;-2;3"},
		{`{a} / {b} ?? 4`, "1|2;1|", "0.5;0.25"},
		{`({a} / {b}) ?? 0`, "1|2;1|", "0.5;0"},
		{`{a} | trim() | replace("x", {b}) | upper() == "AY"`, " ax |y;ax|z", "true;false"},
		{`coalesce(params.unset, {a})`, "x", "x"},
		{`{a} > "31.01.2026"`, "01.02.2026;2026-01-30", "true;false"},
		{`"2026/01/31" < strip({a})`, " 01.02.2026;2026-01-30", "true;false"},
		{`{a} ?? {b} ?? 0`, "--|2;n/a|--;1|x", "2;0;1"},
		{`({a} ?? {b}) + 1`, "--|2;|", "3;"},
		{`date({a} ?? {b})`, "--|20260105", "2026-01-05"},
		{`"on " + date({a}) + ": " + ({b} > 1)`, "05.01.2026|2;|0", "on 2026-01-05: true;on : false"},
		{`{a} % {b}`, "7|3;-7|3;7|-3", "1;2;-2"},
		{`-{a} ** 2`, "3", "-9"},
		{`2 ** 3 ** 2 + 2 ** -1`, "", "512.5"},
		{`1 + 12 // 4 * 2`, "", "7"},
		{`+{a}`, "007;1,234.50", "7;1234.5"},
		{`123456789012345678901234567890 + 1_000 + 0x10 + .5 + 1. + 1e-2 + 1.234`, "",
			"123456789012345678901234568908.744"},
		{`{a} * params.vat`, "100", "119"},
		{`None + 1`, "", ""},
		{"{a} # doubled, isn't it\n * 2", "4", "8"},
		{`let net = {a} / 2; net * net`, "6", "9"},
	})
}

func TestConcatenation(t *testing.T) {
	checkAll(t, []example{
		{`{a} + "-" + {b} + {c}`, `x|y|z;||;a,"b|é`, `x-yz;-;a,"b-é`},
		{`str({a}) + {b}`, "007|1.50", "0071.50"},
		{`"n: " + str({a} * 2) + None`, "1.50;", "n: 3;n: "},
		{"'it\\'s' + \"\\xe9\\n\" + `\\d``` + '\\\"'", "", "it'sé\n\\d`\""},
		{`"{a} # // if" + col("a")`, "!", "{a} # // if!"},
	})
}

func TestComparison(t *testing.T) {
	checkAll(t, []example{
		{`{a} == 1`, "1;1.0;01;2;", "true;true;true;false;false"},
		{`{a} == "1"`, "1;1.0;", "true;false;false"},
		{`{a} != 0`, "0;;1", "false;true;true"},
		{`{a} < 5`, "4;5;;--", "true;false;false;false"},
		{`{a} < "b"`, "a;c;", "true;false;false"},
		{`{a} >= "2026-02-01"`, "31.01.2026;20260201;Feb 2, 2026;", "false;true;true;false"},
		{`{a} == "2026-02-01"`, "2026/02/01;2026-01-31T23:00:00Z", "true;true"},
		{`str({a}) == "2026-02-01"`, "2026/02/01;oops", "false;false"},
		{`{a} >= params.since`, "31.01.2026;02.02.2026;20260131;20260202", "false;true;false;true"},
		{`{a} < {b}`, "9|10;10|2026-01-01;2026-01-01|a;b|a;|1;1|;--|1;1|--",
			"true;true;true;false;false;false;false;false"},
		{`{a} == {b}`, "x|x;1|2;|;|0;1.234|5;--|", "true;false;true;false;false;false"},
		{`{a} == ""`, ";0", "true;false"},
		{`{a} * 1 == ""`, ";0", "true;false"},
		{`{a} * 1 == {b}`, "|;|0;2|2.0", "true;false;true"},
		{`{a} == False`, "no;YES;", "true;false;false"},
		{`{a} is True`, "1;0;", "true;false;false"},
		{`{a} is not None`, "x;", "true;false"},
		{`1 < {a} <= 3`, "1;2;3;4", "false;true;true;false"},
	})
}

func TestMembership(t *testing.T) {
	checkAll(t, []example{
		{`{a} in ["x", "y"]`, "x;z;", "true;false;false"},
		{`{a} not in ("x", "y",)`, "x;z;", "false;true;true"},
		{`{a} in ("xy")`, "x;z", "true;false"},
		{`{a} in ()`, "x", "false"},
		{`{a} in [3, 1, -2]`, "1.0;-2;2;", "true;true;false;false"},
		{`{a} in [1, "many", None]`, "many;1;2;", "true;true;false;true"},
		{`{a} in ["2026-01-05", "2026-01-01"]`, "20260105;2026-01-02", "true;false"},
		{`{a} in [{b}, params.market]`, "DE|x;x|x;y|x", "true;true;false"},
		{`{a} in 1..3`, "0;1;2.5;3;", "false;true;false;true;false"},
		{`"an" in {a}`, "Brand;x;", "true;false;false"},
		{`"b" in split({a}, ",")`, "a,b;ab;", "true;false;false"},
		{`{a} in meta.tags + ["us"]`, "eu;us;e", "true;true;false"},
		{`{a} not contains "x" and {a} startsWith "a" && !({a} endsWith "c")`, "ab;ax;ac", "true;false;false"},
		{`not contains({a}, "x")`, "x;y", "false;true"},
	})
}

func TestPythonPrecedence(t *testing.T) {
	checkAll(t, []example{
		{`not {a} == 7`, "7;8", "false;true"},
		{`not {a} == 7 and not {b} in [1] or {c}`, "8|2;8|1;7|2|yes", "true;false;true"},
		{`not not {a}`, "yes;", "true;false"},
		{`"big" if {a} > 5 else "mid" if {a} > 2 else "small"`, "6;3;1;", "big;mid;small;small"},
		{`1 + 1 if not {a} else 3 + 3`, "0;1", "2;6"},
		{`{a} ? 1 if {b} else 2 : 3`, "1|1;1|0;0|1", "1;2;3"},
		{`len("ab" if {a} else "c") + (0 if {a} else 10)`, "1;0", "2;11"},
		{`not {a} ? "off" : "on"`, "1;0", "on;off"},
		{`{a}[{b} ? 1 : 0 :]`, "xyz|1;xyz|0", "yz;xyz"},
	})
}

func TestIndexesCountCharacters(t *testing.T) {
	checkAll(t, []example{
		{`{a}[0:2].upper()`, "école;;x", "ÉC;;X"},
		{`{a}[-2:] + {a}[:-3] + {a}[3:1] + {a}[:]`, "naïve;é", "venanaïve;éé"},
		{`{a}[{b}]`, "été|0;été|-1;été|-3;|5;x|", "é;é;é;;"},
		{`{a}.split("_")[-1]`, "a_b_é;x;", "é;x;"},
		{`join({a}.split("_")[-2:], "+") + join({a}.split("_")[:-1])`, "a_b_c;x", "b+cab;x"},
		{`[10, 20][-1] + 1`, "", "21"},
		{`join(["x", "y"][num({a}):]) + join(["x", "y"][num(""):]) + join(["x", "y"][:num("")])`, "1;", "y;"},
		{`["x", {b}][{a}]`, "0|y;1|y", "x;y"},
	})
}

func TestUnneededSidesCannotFail(t *testing.T) {
	checkAll(t, []example{
		{`{a} != "none" and {a} > 1`, "none;2;0", "false;true;false"},
		{`{a} == "none" or {a} > 1`, "none;2;0", "true;true;false"},
		{`{b} ? {a} * 2 : 0`, "x|no;2|yes", "0;4"},
		{`num({a}) ?? {b}`, "1|x;|2;--|3", "1;2;3"},
		{`{a} ?? 0`, "007;;--", "7;0;0"},
		{`{a} ?? {b} ?? "none"`, "007|x;|y;|", "007;y;none"},
		{`try({a} * 2, -1)`, "1;x;;3", "2;-1;;6"},
		{`try(try(num({a}), num({b})), 0)`, "1|x;x|2;x|x", "1;2;0"},
		{`{c} and try({a} > 1, {b})`, "x|x|0;x|1|1;2|x|1", "false;true;true"},
		{`params.market == "DE" or params.market > 1`, "", "true"},
		{`0 if params.market == "DE" else params.market * 2`, "", "0"},
		{`try(num(params.market), {a})`, "4", "4"},
		{`{a} * 2 if {b} else ""`, "1|1;x|0", "2;"},
		{`date({a}) ?? "2026-01-31"`, "20260101;", "2026-01-01;2026-01-31"},
		{`params.unset ?? 5`, "", "5"},
		{`({a} > 1 if {b} else None) ?? True`, "0|1;0|0", "false;true"},
	})
}
