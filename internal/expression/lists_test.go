package expression_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"github.com/weft/weft/internal/scalar"
)

func TestListsAndJSON(t *testing.T) {
	const actions = `[{"t": "a", "v": "12"}, {"t": "b", "v": 2.50, "l": [1, 2]}];[];;null`
	checkAll(t, []example{
		{`find(fromJSON({a}), .t == "b")?.v`, actions, "2.50;;;"},
		{`find(fromJSON({a}), .t == {b})?.v ?? 0`, `[{"t": "a", "v": 0.1}]|a;[{"t": "a"}]|b`, "0.1;0"},
		{`find(fromJSON({a}), .id > 0).id + 1`, `[{"id": 120200002733322171}]`, "120200002733322172"},
		{`join(map(fromJSON({a}), .v * 2), "+")`, actions, "24+5;;;"},
		{`filter(fromJSON({a}), .v > 2)[-1].l?.[1]`, actions, "2;;;"},
		{`toJSON(map(fromJSON({a}), [.t, len(.l)]))`, actions, `[["a",0],["b",2]];[];[];[]`},
		{`len(fromJSON({a}) ?? [1])`, actions, "2;0;1;1"},
		{`(find(fromJSON({a}), .t == "x") ?? get(fromJSON({a}), 0)).t`, actions, "a;;;"},
		{`try(fromJSON({a}), None).v`, `{"v": 1};{`, "1;"},
		{`try(find(fromJSON({a}), .v == 1).v, "bad")`, `[{"v": 1}, 2] ;[{"v": 1}, tru];[{"v": 1}]];[2, {"v": 1}];[null, {"\u0076": 1}];[`, "1;bad;bad;bad;1;bad"},
		{`join(map(fromJSON({a}), let o = it; join(map(.l, num(o.v) + .v), " ")), "/")`, `[{"v": 1, "l": [{"v": 10}, {"v": 20}]}, {"l": [{"v": 5}], "v": 2}]`, "11 21/7"},
		{`"ab" in fromJSON({a})`, `["abc"];["ab"];"abc";{"ab": null};`, "false;true;true;true;false"},
		{`2 in fromJSON({a})`, `[12];[2.0]`, "false;true"},
		{`fromJSON({a})[1:]`, `[1, "b"];"abc"`, `["b"];bc`},
		{`fromJSON({a})[{b}]`, `[1, "b"]|1;{"k": 2}|k;"abc"|0`, `b;2;a`},
		{`join(sort(fromJSON({a})), " ")`, `[10, null, "9", 1.5]`, "1.5 9 10 "},
		{`sort(map(split({a}), num(it)))[0] + 1`, `10 9`, "10"},
		{`toJSON([{a}, num({b}), {c}, true])`, `007|1.50`, `["007",1.5,null,true]`},
		{`join(filter([{a}, {b}, {c}], it != ""), "_")`, `x||z;||`, "x_z;"},
		{`any(["x", "y"], it in {a})`, `axe;no`, "true;false"},
		{`any([1, 2], let n = it; all([3, 4], it > n + {a}))`, `1;2`, "true;false"},
		{`toJSON(map([1, 2], let n = it; map([10, 20], it + n)))`, ``, "[[11,21],[12,22]]"},
		// Only the items up to the first that settles the result are read, and try is about one item.
		{`any(split({a}), num(it) > 1)`, `2 x;0 1`, "true;false"},
		{`join(map(split({a}), try(num(it), 0)), " ")`, `x 2;3 y`, "0 2;3 0"},
	})
	checkAll(t, []example{
		{`find(map(split({a}), num(it)), it > 0)`, `1.234 1,5`, "1234"},
		{`num(find(map(split({a}), trim(it)), true))`, `1.234`, "1234"},
		{`find(fromJSON({a}), true) * 1`, `[1.234]`, "1.234"},
	}, notations(scalar.Comma, scalar.DayFirst, 3)...)
	if got := outcome(t, `any([{a}, {b}], num(it) > 5)`, abc, cells("1|1.234")); !strings.Contains(got, "several columns") {
		t.Errorf("a doubtful cell of an unknown column gave %s", got)
	}
}

// The expressions are well typed for expr, where the item is #. Their results are compared as JSON.
func TestListFunctionsAgreeWithExpr(t *testing.T) {
	rules := map[string][]string{
		"RESULT": {"NUMBERS", "TEXTS", "OBJECTS", "any( NUMBERS , ofNUMBER )", "all( TEXTS , ofTEXT )", "all( OBJECTS , ofOBJECT )",
			"find( OBJECTS , ofOBJECT )?.n ?? -1", "find( NUMBERS , ofNUMBER )", "len( TEXTS )", "2 in NUMBERS", `"b" in TEXTS`},
		"OBJECTS": {"fromJSON($a)", "filter( OBJECTS , ofOBJECT )"},
		"NUMBERS": {"[3, 1, 3]", "map( OBJECTS , .n)", "map( NUMBERS , # * 2 - 1)", "map( TEXTS , len(#))", "filter( NUMBERS , ofNUMBER )",
			"uniq( NUMBERS )", "sort( NUMBERS )", `sort( NUMBERS , "desc")`, "(find( OBJECTS , ofOBJECT )?.l ?? [])"},
		"TEXTS":    {`split($b, "_")`, "map( OBJECTS , .t)", "map( TEXTS , upper(#))", "filter( TEXTS , ofTEXT )", "uniq( TEXTS )", "sort( TEXTS )"},
		"ofNUMBER": {"# > 1", "# == 2", "# < len($b)", "# in NUMBERS"},
		"ofTEXT":   {`# startsWith "a"`, `# != "b"`, "$b contains #"},
		"ofOBJECT": {".n > 1", `.t == "ab"`, "any(.l, ofNUMBER )", "len(.l) > 1 and .n != 2"},
	}
	var expand func(t *rapid.T, words string, depth int) string
	expand = func(t *rapid.T, words string, depth int) (text string) {
		for word := range strings.FieldsSeq(words) {
			if choices := rules[word]; depth > 4 && choices != nil {
				word = expand(t, choices[0], depth)
			} else if choices != nil {
				word = expand(t, rapid.SampledFrom(choices).Draw(t, word), depth+1)
			}
			text += word + " "
		}
		return text
	}
	number, word := rapid.IntRange(-2, 12), rapid.SampledFrom([]string{"a", "b", "ab", "é\"", "Z"})
	object := rapid.Custom(func(t *rapid.T) any {
		return map[string]any{"n": number.Draw(t, "n"), "t": word.Draw(t, "t"), "l": append([]int{}, rapid.SliceOfN(number, 0, 3).Draw(t, "l")...)}
	})
	row := rapid.Custom(func(t *rapid.T) []string {
		objects, _ := json.MarshalIndent(append([]any{}, rapid.SliceOfN(object, 0, 4).Draw(t, "objects")...), "", " ")
		return []string{string(objects), strings.Join(rapid.SliceOfN(word, 1, 4).Draw(t, "words"), "_"), ""}
	})
	ours, theirs := strings.NewReplacer("#", "it", "$a", "{a}", "$b", "{b}"), strings.NewReplacer("$a", "a", "$b", "b")
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			source, rows := "toJSON("+expand(t, "RESULT", 0)+")", rapid.SliceOfN(row, 1, 4).Draw(t, "rows")
			results := strings.Split(outcome(t, ours.Replace(source), abc, rows), ";")
			for i, row := range rows {
				result, err := expr.Eval(theirs.Replace(source), map[string]any{"a": row[0], "b": row[1]})
				var got, want any
				if err != nil || json.Unmarshal(fmt.Append(nil, result), &want) != nil || json.Unmarshal([]byte(results[i]), &got) != nil ||
					!reflect.DeepEqual(got, want) {
					t.Fatalf("%s on %q:\n got %s\nwant %v (%v)", source, row, results[i], result, err)
				}
			}
		}
	})
}
