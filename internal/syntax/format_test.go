package syntax

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var layouts = []struct{ name, in, want string }{
	{"nothing", " \n\n", ""},
	{"spaces", `select( {a}>1  and{b}!='x' ,complement=true )`, "select({a} > 1 and {b} != 'x', complement = true)\n"},
	{"signs", `f(- 1, a- -b, 2**-x, not(a), ! b, 1e-3)`, "f(-1, a - -b, 2 ** -x, not (a), !b, 1e-3)\n"},
	{"slices", `f({s} [ 1 : -1 ] . upper ( ), c?1:2, x in(1,), l[c?0:1])`, "f({s}[1:-1].upper(), c ? 1 : 2, x in (1,), l[c ? 0 : 1])\n"},
	{"words", `f(a contains("x"), contains (a, "x"), a.contains ("x"))`, "f(a contains (\"x\"), contains(a, \"x\"), a.contains(\"x\"))\n"},
	{"tokens that a space would change", `f(1.e3,1 . e3,1..3,1. if a else 2)`, "f(1.e3, 1 .e3, 1..3, 1. if a else 2)\n"},
	{"values that cannot be read", `f(r"\d",a<>b,x=2026-01-05,1+1)`, "f(r\"\\d\", a<>b, x = 2026-01-05, 1 + 1)\n"},
	{"let", `f({a}=let x=1 ;x)`, "f({a} = let x = 1; x)\n"},
	{"a comment that ends in CR", "f(1 # one\r+2\n)", "f(\n    1  # one\n        + 2,\n)\n"},
	{"fields of the item", `f(any(l,.a>-.c and!.b),[.a])`, "f(any(l, .a > -.c and !.b), [.a])\n"},
	{
		"definitions",
		"import  'a.weft' # why\ndef  f (a,b=1)=a\n+b\n\n\ndef g( )# head\n# first\nh(1)\n\n\n      h(2,)\n# last\n\nend # done\ng()",
		"import 'a.weft'  # why\ndef f(a, b = 1) = a + b\n\ndef g()  # head\n    # first\n    h(1)\n\n    h(\n        2,\n    )\n" +
			"    # last\nend  # done\ng()\n",
	},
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
			file := Parse("s", c.in)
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

// The scripts come from a grammar, so that most values can be read, with any layout between any two tokens.
func TestFormatNeverChangesTheTree(t *testing.T) {
	rules := map[string][]string{
		"ARGUMENTS": {"", "ARGUMENT", "ARGUMENT , ARGUMENTS", "ARGUMENT , ARGUMENT , ARGUMENTS"},
		"ARGUMENT":  {"X", "name = X", "{New} = X", `col ( "a}" ) = X`, "let v = X ; X"},
		"X": {
			"LEAF", "LEAF", "X OPERATOR X", "( X OPERATOR X )", "- X", "! X", "( not X )", "( X if X else X )", "( X ? X : X )",
			"( X is not None )", "( X not in X )", "( 1 < X <= X )", "( X ?? X )", "( X | g ( ) )", "g ( X , X )", "contains ( X , )",
			"[ X , X ]", "[ X , X , ]", "( X , )", "X [ X ]", "X [ X : X ]", "X [ : ]", "X . e3", "X ?. in ( X )", "LEAF LEAF",
		},
		"OPERATOR": strings.Fields("+ - * // ** == .. and or || in contains"),
		"LEAF": {
			"a", ".a", "{Some_rather_long_column_name}", `"#text"`, "`two\r\nlines`", "1", "1.", ".5", "1e-3", "2026", "10", "[ ]",
		},
	}
	gap := rapid.SampledFrom([]string{
		"", "", " ", " ", " ", " ", " ", " ", "\t", "\n", "\r\n\r\n", "\r", " # note\n", "# ends in CR\r", "\n# own line\n",
	})
	var expand func(t *rapid.T, words string, depth int) string
	expand = func(t *rapid.T, words string, depth int) (text string) {
		for word := range strings.SplitSeq(words, " ") {
			if word == "X" && depth > 5 {
				word = "LEAF"
			}
			switch choices := rules[word]; {
			case choices != nil:
				text += expand(t, rapid.SampledFrom(choices).Draw(t, word), depth+1)
			case wordLength(word) > 0 && !startsNumber(word):
				text += " " + word + " " + gap.Draw(t, "gap")
			default:
				text += word + gap.Draw(t, "gap")
			}
		}
		return text
	}
	values, read := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			source := gap.Draw(t, "gap") + "f" + expand(t, "( ARGUMENTS )", 0) + "\ng" + expand(t, "( ARGUMENT )", 0)
			source = rapid.SampledFrom([]string{source, "def d(a)\n" + source + "\nend", source + "\ndef d() =" + expand(t, "X", 0)}).Draw(t, "form")
			checkScript(t, source)
			file := Parse("s", source)
			for _, s := range file.Statements {
				for _, a := range s.Arguments {
					if values++; a.Errors == nil && file.Errors == nil {
						read++
					}
				}
			}
		}
	})
	if read < values/2 {
		t.Errorf("only %d of %d values could be read", read, values)
	}
}
