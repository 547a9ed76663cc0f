package expression_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

func Example() {
	header := engine.NewHeader("Spend", "Clicks")
	e, _ := parse(`round({Spend} / {Clicks}, 2) if {Clicks} > 0 else 0`)
	program, _ := expression.Bind(e, header, testScope())

	batch := engine.RowsBatch(new(engine.Arena), len(header), [][]string{{"10.00", "3"}, {"5", "0"}})
	column, err := program.Column(batch)
	fmt.Println(batch.TextsOf(column), err)
	// Output: [3.33 0] <nil>
}

func mustParse(t *testing.T, source string) *syntax.Node {
	t.Helper()
	e, err := parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestConstant(t *testing.T) {
	for source, want := range map[string]any{
		`None`:                       nil,
		`1 / 0`:                      nil,
		`""`:                         "",
		`-1`:                         scalar.NewNumber(-1, 0),
		`params.vat`:                 expression.Cell("1.19"),
		`params["market"].lower()`:   "de",
		`meta.stream + "_" + "2026"`: "ads_2026",
		`not meta.scheduled`:         true,
		`params.unset ?? False`:      false,
		`params.unset ?? ["a"]`:      []any{"a"},
		`meta.tags + [True, []]`:     []any{"daily", "eu", true, []any{}},
		`"a, b".split(", ")`:         []any{"a", "b"},
		`meta.tags[1:]`:              []any{"eu"},
		`[1, 2][:1]`:                 []any{scalar.NewNumber(1, 0)},
		`[1] if 1 > 2 else ["b"]`:    []any{"b"},
	} {
		if got, err := expression.Constant(mustParse(t, source), testScope()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v; want %#v", source, got, err, want)
		}
	}
	for source, want := range map[string]string{
		`[{a}]`:                     `write "a"`,
		`try(num("x"), num("y"))`:   `"y" is not a number`,
		`[num("x")] if True else 1`: `"x" is not a number`,
	} {
		if _, err := expression.Constant(mustParse(t, source), testScope()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestCheckNeedsNoHeader(t *testing.T) {
	if err := expression.Check(mustParse(t, `sum({x}) + {y}`), testScope()); err != nil {
		t.Error(err)
	}
	if err := expression.Check(mustParse(t, `lowr({x})`), testScope()); err == nil {
		t.Error("an unknown function passed")
	}
}

func TestColumnName(t *testing.T) {
	for source, want := range map[string]string{`{ a"#b }`: ` a"#b `, `col("a}b")`: "a}b", `"a"`: "", `{a} + 1`: ""} {
		if got, ok := mustParse(t, source).ColumnName(); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v", source, got, ok)
		}
	}
}

var typed = engine.Header{
	{Name: "a", Type: engine.NumberType}, {Name: "b", Type: engine.BoolType}, {Name: "c", Type: engine.DateType},
}

func TestTypedColumns(t *testing.T) {
	for _, e := range []example{
		{`{a}`, "1.50", "1.50"},
		{`{a} + {a}`, "1.234;", "2.468;"},
		{`{b} ?? True`, "|false;", "false;true"},
		{`{b} == False`, "|false;", "true;false"},
		{`not {b}`, "|true;", "false;true"},
		{`{c} > "5 Jan 2026" and {c}[:4] == "2026"`, "||2026-01-06", "true"},
	} {
		if got := outcome(t, e.source, typed, cells(e.rows), notations(scalar.Comma, scalar.DayFirst, 3)...); got != e.want {
			t.Errorf("%s on %q:\n got %s\nwant %s", e.source, e.rows, got, e.want)
		}
	}
}

func TestResultTypes(t *testing.T) {
	for source, want := range map[string]engine.Type{
		`{a}`: engine.Untyped, `{a} ?? {b}`: engine.Untyped, `None`: engine.Untyped, `json({a}, "v")`: engine.Untyped,
		`str({a})`: engine.TextType, `{a} ?? ""`: engine.TextType, `{a} ?? 0`: engine.NumberType,
		`date({a})`: engine.DateType, `{a} ? True : None`: engine.BoolType,
	} {
		if p, err := bind(source, abc); err != nil || p.Type() != want {
			t.Errorf("%s: got %q, %v; want %q", source, p.Type(), err, want)
		}
	}
}

// Column a is from a German file, and b and c from an American one.
var mixedNotations = append(notations(scalar.Comma, scalar.DayFirst, 1), notations(scalar.Point, scalar.MonthFirst, 2)...)

func TestTextKeepsTheNotationOfItsCell(t *testing.T) {
	checkAll(t, []example{
		{`num(replace({a}, "EUR", ""))`, "1.234EUR", "1234"},
		{`num("-" + {a}.split(" ")[0].strip())`, "1.234 Stück", "-1234"},
		{`num({a} ?? {b} ?? "1.234")`, "1.234|;|1.234;|", "1234;1.234;1.234"},
		{`{c} and ({b} if {a} is None else {a}) > 2`, "1.234||1;|1.234|1;1.234||0", "true;false;false"},
		{`num(try({a}[9], {b}))`, "|;x|1,234", ";1234"},
		{`{a} > {b}`, "1.234|1.235", "true"},
		{`date({a} + " 10:00")`, "01/05/2026", "2026-05-01T10:00:00"},
		{`date({b}[:10])`, "|01/05/2026 to", "2026-01-05"},
		{`num({b} + " " + {a})`, "1.234|EUR", "1234"},
		{`num(str({a}) + {b} + {c})`, "-|1.234|;1.234||;-||1,234", "-1.234;1234;-1234"},
		{`num(replace("x", "x", {a}))`, "1.234", "1234"},
		{`num(replace({a}, "x", {c} / 1000))`, "-x||1234", "-1.234"},
		{`num(replace({b}, "x", {a}))`, "1.234|-x", "-1234"},
		{`date(str({b}) + {a} + " " + {c})`, "01-05-2026||10:00", "2026-05-01T10:00:00"},
		// Here the script has put the mark in itself.
		{`float({a}.replace(".", "").replace(",", "."))`, "1,234;1.234,5", "1.234;1234.5"},
		{`num({a} + "." + {b})`, "1|234", "1.234"},
		{`num({a} + str({c} / 1000))`, "-||1234", "-1.234"},
		{`num({a} + fixed({c}, 3))`, "-||1.2", "-1.2"},
		{`num(replace({a}, "x", zfill({c} / 1000, 5)))`, "-x||1234", "-1.234"},
		{`date({a} + str(year({c})))`, "01/05/||2026-03-04", "2026-05-01"},
		{`json({a}, "v") * 1`, `{"v": 1.234}`, "1.234"},
	}, mixedNotations...)
}

func TestResultsCarryTheirNotations(t *testing.T) {
	for source, want := range map[string]string{`{a} ?? {b}`: "[1234 1.234]", `strip({a})`: "[1234 ]"} {
		b := engine.RowsBatch(new(engine.Arena), 3, cells("1.234|;|1.234"))
		b.From(&engine.Source{Notations: mixedNotations}, 2)
		p, _ := bind(source, abc)
		column, _ := p.Column(b)
		b.Add(column)
		if got, err := b.Numbers(3, "d"); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v; want %s", source, got, err, want)
		}
	}
}

func TestGrouping(t *testing.T) {
	grouping := expression.NewGrouping(abc, abc[2:], testScope())
	if _, err := grouping.Bind(mustParse(t, `list({a}, "; ")`)); err != nil {
		t.Fatal(err)
	}
	p, err := grouping.Bind(mustParse(t, `{C} + str(sum({a} * {b}) / count() - max({b}))`))
	if err != nil {
		t.Fatal(err)
	}
	var described []string
	for _, call := range grouping.Calls {
		described = append(described, call.Function+call.Separator+":"+string(call.Field("").Type))
	}
	if want := []string{"list; :text", "sum:number", "count:number", "max:"}; !slices.Equal(described, want) {
		t.Errorf("got the calls %q, want %q", described, want)
	}
	if got := grouping.Calls[1].Argument.Columns(); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("sum reads the columns %v", got)
	}
	if got, err := evaluate(p, [][]string{{"key", "x; y", "10", "4", "1.0"}}, 1); err != nil || got[0] != "key1.5" {
		t.Errorf("got %q, %v", got, err)
	}
	for source, want := range map[string]string{
		`{a}`:                 "group by it",
		`sum(max({a}))`:       "inside sum",
		`max({a}, {b})`:       "greatest",
		`sum({a} > 1)`:        "int(",
		`count({a} > 1)`:      "sum(int(",
		`count_distinct("a")`: "write {a}",
		`list({a}, {b})`:      "the same for every row",
		`min({a}) + max({a})`: "num(min({a})) + max({a})",
	} {
		_, err := grouping.Bind(mustParse(t, source))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func TestConditionsAndNumbers(t *testing.T) {
	batch := engine.RowsBatch(new(engine.Arena), 3, cells("yes|1.50;|;0|(2)"))
	condition, _ := expression.BindCondition(mustParse(t, `{a}`), abc, testScope())
	if got, err := condition.Holds(batch); !slices.Equal(got, []bool{true, false, false}) {
		t.Errorf("got %v, %v", got, err)
	}
	for source, want := range map[string]string{`{b}`: "[1.5  -2]", `2`: "[2 2 2]"} {
		number, _ := expression.BindNumber(mustParse(t, source), abc, testScope())
		if got, err := number.Numbers(batch); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v", source, got, err)
		}
	}
	if _, err := expression.BindCondition(mustParse(t, `{a} * 2`), abc, testScope()); err == nil {
		t.Error("a number passed as a condition")
	}
	if _, err := expression.BindNumber(mustParse(t, `lower({a})`), abc, testScope()); err == nil {
		t.Error("text passed as a number")
	}
}

func TestOnlyACopyKeepsAFixedType(t *testing.T) {
	fixed := engine.Field{Name: "a", Type: engine.NumberType, Fixed: engine.FixedInteger}
	text := engine.Field{Name: "a", Type: engine.TextType}
	for source, want := range map[string]engine.Field{`{a}`: fixed, `str({a})`: text, `let x = str({a}); [x][0]`: text} {
		p, err := expression.Bind(mustParse(t, source), engine.Header{fixed}, testScope())
		if got := p.Field("a"); err != nil || got != want {
			t.Errorf("%s: got %+v, %v, want %+v", source, got, err, want)
		}
	}
}

func TestAddedFunctions(t *testing.T) {
	scope := &expression.Scope{Functions: map[string]expression.Function{
		"pair": {Arguments: 2, Call: func(args []string) (string, error) {
			if args[0] == "bad" {
				return "", errors.New("no good")
			}
			return strings.ReplaceAll(args[0], "raw", "\xff") + ":" + args[1], nil
		}},
	}}
	for _, e := range []example{
		{`pair({a}, 1.50)`, "x;y", "[x:1.5 y:1.5] <nil>"},
		{`try(pair({a}, {b}), "-")`, "x|1;bad", "[x:1 -] <nil>"},
		{`pair({a}, {b})`, "x;bad", `in.csv:3: column "a": pair: no good`},
		{`pair({a}, {b})`, "raw", "not UTF-8"},
		{`pair({a})`, "", "pair takes 2 arguments"},
		{`pairs({a}, 1)`, "", `did you mean "pair"?`},
	} {
		var results []string
		p, err := expression.Bind(mustParse(t, e.source), abc, scope)
		if err == nil {
			results, err = evaluate(p, cells(e.rows), 2)
		}
		if got := fmt.Sprint(results, " ", err); !strings.Contains(got, e.want) {
			t.Errorf("%s: got %s, want %s", e.source, got, e.want)
		}
	}
}
