package syntax

import (
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/participle/v2/lexer"
	"pgregory.net/rapid"
)

var layouts = []struct{ name, in, want string }{
	{"nothing", " \n\n", ""},
	{"spaces", `select( {a}>1  and{b}!='x' ,complement=true )`, "select({a} > 1 and {b} != 'x', complement = true)\n"},
	{"signs", `f(- 1, a- -b, 2**-x, not(a), ! b, 1e-3)`, "f(-1, a - -b, 2 ** -x, not (a), !b, 1e-3)\n"},
	{"slices", `f({s} [ 1 : -1 ] . upper ( ), c?1:2, x in(1,), l[c?0:1])`, "f({s}[1:-1].upper(), c ? 1 : 2, x in (1,), l[c ? 0 : 1])\n"},
	{"words", `f(a contains("x"), contains (a, "x"), a.contains ("x"))`, "f(a contains (\"x\"), contains(a, \"x\"), a.contains(\"x\"))\n"},
	{"tokens that a space would change", `f(r"\d", 1.e3, a<>b, 1..3, 1. if a else 2)`, "f(r\"\\d\", 1.e3, a <> b, 1..3, 1. if a else 2)\n"},
	{"odd column", `f(col( "a}b" )=1,{ a # b }=2)`, "f(col(\"a}b\") = 1, { a # b } = 2)\n"},
	{"joined up", "cut(\n  [\"a\",\n \"b\"]\n)", "cut([\"a\", \"b\"])\n"},
	{"last comma", `cut(["a","b",])`, "cut(\n    [\n        \"a\",\n        \"b\",\n    ],\n)\n"},
	{"blank lines", "\uFEFF\r\n\r\na()\r\n\r\n\r\n# two  \r\n\r\nb()\r\nc()\r\n\r\n", "a()\n\n# two\n\nb()\nc()\n"},
	{"query", "sql(`\n  SELECT 1\n`,streams=['a'])", "sql(`\n  SELECT 1\n`, streams = ['a'])\n"},
	{
		"comments",
		"# top\nf( # open\n# own\na=1 # one\n,b={x}>1 # why\nand {y}\n# last\n) # done\n# end",
		"# top\nf(  # open\n    # own\n    a = 1,  # one\n    b = {x} > 1  # why\n        and {y},\n    # last\n)  # done\n# end\n",
	},
	{
		"long condition",
		`select({Campaign name as it is exported} != "Brand" and {Amount spent in euros} > 100 or {Clicks on the link} is None)`,
		"select(\n    {Campaign name as it is exported} != \"Brand\"\n        and {Amount spent in euros} > 100\n" +
			"        or {Clicks on the link} is None,\n)\n",
	},
}

func TestFormat(t *testing.T) {
	for _, c := range layouts {
		t.Run(c.name, func(t *testing.T) {
			file := Parse(c.in)
			if len(file.Errors) > 0 {
				t.Fatal(file.Errors)
			}
			if got := file.Format(); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
			checkScript(t, c.in)
		})
	}
}

// checkScript holds for any text: errors have a place in it, and formatting changes only the layout, and only once.
func checkScript(t rapid.TB, source string) {
	file := Parse(source)
	for _, err := range file.Errors {
		if err.Offset > len(source) || strings.Contains(err.Message, "cannot be read") {
			t.Fatalf("%q: vague or misplaced error %v", source, err)
		}
	}
	if len(file.Errors) > 0 {
		return
	}
	once := file.Format()
	again := Parse(once)
	if len(again.Errors) > 0 {
		t.Fatalf("%q became %q: %v", source, once, again.Errors)
	}
	if twice := again.Format(); twice != once {
		t.Fatalf("%q became\n%s\nand then\n%s", source, once, twice)
	}
	if before, after := substance(source), substance(once); !slices.Equal(before, after) {
		t.Fatalf("tokens and comments %q became %q", before, after)
	}
}

// substance returns the tokens, without last commas, and then the comments.
func substance(source string) []string {
	script := tokenize(source)
	var values []string
	for i, t := range slices.Concat(script.code, script.comments) {
		if t.Value != "," || !isClose(script.code[i+1]) {
			values = append(values, strings.TrimSpace(t.Value))
		}
	}
	return values
}

func TestFormatRandomScripts(t *testing.T) {
	gap := rapid.SampledFrom([]string{"", "", " ", " ", "\n", "\n\n", " # note\n", "\n# own line\n"})
	atom := rapid.SampledFrom([]string{
		"a", "{Some rather long column name}", `"text"`, "`two\nlines`", "1", "2.5", "-", "+", "*", "!", ":", "?", ".", "==",
		" and ", " or ", " not ", " in ", " else ", " contains ",
	})
	var group func(t *rapid.T, brackets string, depth int) string
	group = func(t *rapid.T, brackets string, depth int) string {
		var items []string
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			item := rapid.SampledFrom([]string{"", "", "name =", "{New} ="}).Draw(t, "target")
			for range rapid.IntRange(1, 4).Draw(t, "terms") {
				if item += gap.Draw(t, "gap"); depth < 3 && rapid.IntRange(0, 4).Draw(t, "nest") == 0 {
					item += group(t, rapid.SampledFrom([]string{"()", "[]"}).Draw(t, "brackets"), depth+1)
				} else {
					item += atom.Draw(t, "atom")
				}
			}
			items = append(items, item+gap.Draw(t, "gap"))
		}
		return brackets[:1] + strings.Join(items, ",") + brackets[1:]
	}
	rapid.Check(t, func(t *rapid.T) {
		checkScript(t, gap.Draw(t, "gap")+"f"+group(t, "()", 0)+gap.Draw(t, "gap")+"\ng"+group(t, "()", 0))
	})
}

func FuzzScript(f *testing.F) {
	for _, c := range layouts {
		f.Add(c.in)
	}
	f.Add("a(\nb(]\nc(,)\n{x} = 'y\n")
	f.Fuzz(func(t *testing.T, source string) { checkScript(t, source) })
}

func TestTokenTypesFollowTheRules(t *testing.T) {
	want := map[string]lexer.TokenType{
		"Space": space, "Comment": comment, "Bracket": bracket, "Name": name, "Number": number,
		"Column": column, "Text": text, "Unclosed": unclosed, "Operator": operator,
	}
	for _, rule := range rules {
		if got := definition().Symbols()[rule.Name]; got != want[rule.Name] {
			t.Errorf("%s is %d, want %d", rule.Name, got, want[rule.Name])
		}
	}
}
