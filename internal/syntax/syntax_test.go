package syntax

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// tree writes all that a file means, and nothing of its layout.
func tree(f *File) string {
	var out strings.Builder
	var write func(n *Node)
	write = func(n *Node) {
		switch {
		case n == nil:
			out.WriteString(" _")
		case n.Kind == Broken:
			fmt.Fprintf(&out, " broken%q", n.Span().Text())
		case n.Kind < Operator:
			fmt.Fprintf(&out, " "+[]string{"%s", "%s", "%q", "{%s}"}[n.Kind], n.Text)
		default:
			out.WriteString(" (" + []string{"", "list", "choice", "call ", "method ", "field ", "index", "slice", "let "}[n.Kind-Operator])
			if n.Kind != List && n.Kind != Choice && n.Kind != Index && n.Kind != Slice {
				out.WriteString(n.Text)
			}
			for _, arg := range n.Args {
				if arg != nil && arg.Shared && n.Args[0] == arg {
					out.WriteString(" same")
				} else {
					write(arg)
				}
			}
			out.WriteString(")")
		}
	}
	for _, s := range f.Statements {
		write(s.Name)
		for _, a := range s.Arguments {
			for _, target := range []*Node{a.Option, a.Column} {
				if target != nil {
					write(target)
					out.WriteString(" =")
				}
			}
			write(a.Value)
		}
		if s.Err != nil {
			out.WriteString(" error")
		}
		out.WriteString(";")
	}
	return strings.TrimSpace(out.String())
}

func TestTrees(t *testing.T) {
	for source, want := range map[string]string{
		`f(1_0, n = "a\tb", {A} = 0x1F, col("a}") = -x)`: `f 10 n = "a\tb" {A} = 31 (call col "a}") = (- x);`,
		`f({M} = let n = {G} / 1.2; n - {C}, 2)`:         `f {M} = (let n (/ {G} 1.2) (- n {C})) 2;`,
		`f(let a = 1; let b = 2; a // b)`:                `f (let a 1 (let b 2 (// a b)));`,
		`f(not a == b && !c, a if b else c ? d : e)`:     `f (and (not (== a b)) (not c)) (choice b a (choice c d e));`,
		`f(1 < a <= b < 4, a is not None, a not in b)`:   `f (and (and (< 1 a) (<= same b)) (< same 4)) (!= a None) (not (in a b));`,
		`f([1, -2, x, (3), 4], (1,), (1), (), (a, b))`:   `f (list 1 (- 2) x 3 4) (list 1) 1 (list) (list a b);`,
		`f(a?.b.c(1)[2][:3], x | g(1))`:                  `f (slice (index (method c (field b a) 1) 2) _ 3) (call g x 1);`,
		"f(1 # one\r + 2\n)\rg()":                        `f (+ 1 2); g;`,

		// What is broken stays, with as much as can be read.
		"f(a +, b = 1)\ng()":       `f broken"a +" b = 1; g;`,
		"f({a}, n = {Cl\ng(1)":     `f {a} n = broken"{Cl" error; g 1;`,
		"f(1, n = )\n{x} = 1\ng()": `f 1 n = broken"" error; _ error; g;`,
		"{x} = 1\ng()":             `_ error; g;`,
	} {
		if got := tree(Parse("s", source)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", source, got, want)
		}
		checkScript(t, source)
	}
}

func TestSpans(t *testing.T) {
	for _, value := range []string{
		`(a + b) * (c)`, `let x = 1; x`, `not a`, `a if b else [c]`, `a.b(1, )`, `a[1:]`, `x | f()`, `(1, 2,)`, `a not in b`, `1 +`,
	} {
		span := Parse("s.weft", "f(\r\n\t{é} = "+value+" # c\n)").Statements[0].Arguments[0].Value.Span()
		if span.Text() != value || span.Place().String() != "s.weft:2:8" {
			t.Errorf("%s: got %q at %s", value, span.Text(), span.Place())
		}
	}
}

// Each script has a ‸ where its one error is reported.
func TestStatementErrors(t *testing.T) {
	for marked, want := range map[string]string{
		"f(a = ‸)":           "missing after =",
		"f(a = ‸, b)":        "missing after =",
		"f(a,‸, b)":          "no value before this comma",
		"f(‸,)":              "no value before this comma",
		"f(a = 1‸ b = 2)":    "comma is missing before b",
		"f(a c‸ {b} = 2)":    "comma is missing before {b}",
		"f(a‸ col = 2)":      "comma is missing before col",
		`f("a"‸ "b")`:        "nothing joins",
		"f()‸;":              "ends with its line",
		"f() ‸g()":           "has ended before",
		"f()‸.g()":           "not chained",
		"f()\n‸)":            "closes nothing",
		"‸f\n(1)":            "needs brackets",
		"‸import pandas":     "every instruction is built in",
		"f‸(1\ng()":          "never closed",
		"f([1‸)":             "the [ at 1:3 is still open",
		"f(‸'a)\ng()":        "add ' where it ends",
		"f(1)\r\rg(\r[1\r‸)": "the [ at 4:1 is still open",
	} {
		errs := Parse("s", strings.Replace(marked, "‸", "", 1)).Errors
		if len(errs) != 1 || int(errs[0].Span.Start) != strings.Index(marked, "‸") || !strings.Contains(errs[0].Message, want) {
			t.Errorf("%q: got %v, want %q", marked, errs, want)
		}
	}
}

// checkScript holds for any text: spans nest, errors are explained, and formatting changes only the layout, once.
func checkScript(t rapid.TB, source string) {
	file := Parse("s", source)
	var within func(n *Node, start, end int32)
	within = func(n *Node, start, end int32) {
		if n == nil {
			return
		}
		if n.At.Source != file.Source || n.start < start || n.At.Start < n.start || n.At.End > n.end || n.end > end {
			t.Fatalf("%q: the node %+v lies outside %d to %d", source, n, start, end)
		}
		for _, arg := range n.Args {
			if arg == nil || !arg.Shared || n.Args[0] != arg {
				within(arg, n.start, n.end)
			}
		}
	}
	for _, s := range file.Statements {
		for _, a := range s.Arguments {
			for _, n := range []*Node{a.Option, a.Column, a.Value} {
				within(n, s.Span.Start, s.Span.End)
			}
		}
	}
	for _, err := range file.Errors {
		if int(err.Span.End) > len(source) || strings.Contains(err.Message, "unexpected token") {
			t.Fatalf("%q: vague or misplaced error %v", source, err)
		}
	}
	if len(file.Errors) > 0 {
		return
	}
	once := file.Format()
	again := Parse("s", once)
	if before, after := tree(file), tree(again); before != after {
		t.Fatalf("%q became %q, and its tree\n%s became\n%s", source, once, before, after)
	}
	if before, after := comments(file), comments(again); before != after {
		t.Fatalf("%q became %q, and its comments %q became %q", source, once, before, after)
	}
	if twice := again.Format(); twice != once {
		t.Fatalf("%q became\n%s\nand then\n%s", source, once, twice)
	}
}

func comments(f *File) (all string) {
	for _, c := range f.Comments {
		all += strings.TrimSpace(c.Text) + "\n"
	}
	return all
}

func FuzzScript(f *testing.F) {
	for _, c := range layouts {
		f.Add(c.in)
	}
	f.Add("a(\nb(]\nc(,)\n{x} = 'y\n")
	f.Add(`f(let x = {a}[1:]; try(x * 2, 0) if not {b} in (1, "x") else -{c} // 3 | g(), 1 < a?.b < [1, 2, 3])`)
	f.Fuzz(func(t *testing.T, source string) { checkScript(t, source) })
}
