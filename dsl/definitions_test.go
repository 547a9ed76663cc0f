package dsl_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/dsl"
)

// runWithImports runs a script on two rows, and returns the result or the error.
func runWithImports(t *testing.T, source string, files map[string]string) string {
	t.Helper()
	script := dsl.Parse("s.weft", source, dsl.WithImports(func(name string) (string, error) {
		if text, ok := files[name]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}))
	in, out := filepath.Join(t.TempDir(), "in.csv"), filepath.Join(t.TempDir(), "out.csv")
	if err := os.WriteFile(in, []byte("k,n\na,1\nb,2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := script.RunFiles(context.Background(), dsl.Files{Input: in, Output: out}); err != nil {
		return err.Error()
	}
	text, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", ";")
}

var libraries = map[string]string{
	"lib/a.weft":     "import \"b.weft\"\ndef twice(x) = add(x, x)",
	"lib/b.weft":     "def add(x, y) = num(x) + y",
	"lib/blind.weft": "def blind() = own()",
	"lib/runs.weft":  "head(1)",
	"loop/a.weft":    `import "../loop/b.weft"`,
	"loop/b.weft":    `import "a.weft"`,
}

func TestDefinitionsGiveWhatTheyWouldWrittenOut(t *testing.T) {
	const double = "def double()\n convert({n} = {n} * 2)\nend\n"
	for source, want := range map[string]string{
		"def f(x) = x * 2\nfieldmap({r} = f(f({n} + 1)))":                                     "r;8;12",
		"fieldmap({r} = {n} | f())\ndef f(x, by = 3) =\n x\n * by":                            "r;3;6",
		"def f(x) = let x = x + 1; x * x\nfieldmap({r} = f({n}))":                             "r;4;9",
		"def f(p) = let x = 100; x + p\nfieldmap({r} = let x = {n} * 1; f(x))":                "r;101;102",
		"def within(x) = 1 < x <= 2\nselect(within({n}))":                                     "k,n;b,2",
		"def total(x) = sum(x)\naggregate({r} = total({n}) * 2)":                              "r;6",
		"def f(c, rows = 1)\n convert(col(c) = 0)\n head(rows = rows)\nend\nf({n})\nf(\"k\")": "k,n;0,0",
		"import \"lib/a.weft\"\nimport \"lib/b.weft\"\nfieldmap({r} = add(twice({n}), 1))":    "r;3;5",

		// Each call has subtables of its own, and one that is passed in stays the caller's.
		"def f()\n head(1, subtable = \"s\")\n append(subtables = \"s\")\nend\n" +
			"select({n} == 2, subtable = \"s\")\nf()\nsort(\"n\", reverse = true)\nf()\nappend(subtables = \"s\")": "k,n;b,2;a,1;a,1;b,2;b,2",
		"def f(t)\n head(1, subtable = t)\nend\nf(\"s\")\nappend(subtables = \"s\")": "k,n;a,1;b,2;a,1",

		double + "double(subtable = \"s\")\ndouble(subtable = \"s\")\nappend(subtables = \"s\")":                      "k,n;a,1;b,2;a,4;b,8",
		double + "double(into = \"s\")\ndouble(subtable = \"s\", into = \"main\")":                                    "k,n;a,4;b,8",
		double + "def g()\n double()\n append(subtables = \"main\")\nend\ng(into = \"s\")\nappend(subtables = \"s\")": "k,n;a,1;b,2;a,2;b,4;a,2;b,4",
	} {
		if got := runWithImports(t, source, libraries); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestErrorsOfDefinitions(t *testing.T) {
	for source, want := range map[string]string{
		"def f() = x\nselect(let x = true; f())":                               "s.weft:1:11: unknown name x…s.weft:2:22: in this call of f",
		"def f()\n select({k} > 0)\nend\nf()":                                  "s.weft:2:2: …\"a\"…s.weft:4:1: in this call of f",
		"def f()\n head(1, into = \"s\")\nend\nf()\nappend(subtables = \"s\")": `5:20: there is no subtable "s"`,
		"def f() = g()\ndef g() = f()":                                         "cannot be recursive",
		"def f()\n f()\nend\nf()":                                              "cannot be recursive",
		"def lower(x) = x":                                                     "lower is built in",
		"def head(x) = x":                                                      "head is built in",
		"def f(it) = 1":                                                        "meaning of its own",
		"def f(a, a) = 1":                                                      "two parameters",
		"def f({a}) = 1":                                                       "plain name",
		"def f() = 1\ndef f() = 2":                                             "defined twice",
		"def f(a) = a\nselect(f())":                                            "needs a value for a",
		"def f(a) = a\nselect(f(1, 2))":                                        "no place",
		"def f(a) = a\nf(1)":                                                   "is a function",
		"def market(a) = a\nselect(markte(1))":                                 `did you mean "market"`,
		"def clean(cost)\nend\nclaen(1)":                                       `did you mean "clean"`,
		"def clean(cost)\nend\nclean(cots = 1)":                                `did you mean "cost"`,
		"def clean()\nend\nselect(clean())":                                    "is an instruction",
		"def never(a) = uper(a) + params.x":                                    `did you mean "upper"`,
		"def never(a)\n select(uper(a))\nend":                                  `did you mean "upper"`,
		"def f()\n head(1)":                                                    "has no end",
		"def f(x):\n return x":                                                 "write def f(...) = value",
		"import \"lib/blind.weft\"\ndef own() = true\nselect(blind())":         `lib/blind.weft:1:15: there is no function "own"`,
		`import "loop/a.weft"`:                                                 "loop/a.weft imports loop/b.weft imports loop/a.weft",
		`import "s.weft"`:                                                      "cycle",
		`import "lib/runs.weft"`:                                               "would never run",
		`import "none.weft"`:                                                   `cannot read "none.weft"`,
		`import "in.csv"`:                                                      "path of a .weft file",
	} {
		got := runWithImports(t, source, libraries)
		for part := range strings.SplitSeq(want, "…") {
			if !strings.Contains(got, part) {
				t.Errorf("%s\n got %s\nwant %s", source, got, part)
			}
		}
	}
}

func TestDefinitionsCannotBlowUp(t *testing.T) {
	for _, c := range []struct{ first, next, last, want string }{
		{"def f0(x) = x", "def f%d(x) = f%d(x) + f%[2]d(x)", "select(f60(1) > 0)", "more than 1 MiB"},
		{"def f0(x) = 1", "def f%d(x) = f%d(x + x)", "select(f60(1) > 0)", ""},
		{"def f0(x) = x", "def f%d(x) = f%d(x + x)", `select(f60("a") > 0)`, "more than 1 MiB"},
		{"def f0(x) = -x", "def f%d(x) = f%d(f%[2]d(x))", "select(f60(1) > 0)", "more than"},
		{"def f0()\nend", "def f%d()\nf%d()\nf%[2]d()\nend", "f60()", "more than 1 MiB"},
	} {
		lines := []string{c.first, c.last}
		for i := 1; i <= 60; i++ {
			lines = append(lines, fmt.Sprintf(c.next, i, i-1))
		}
		_, err := dsl.Compile("s.weft", strings.Join(lines, "\n"))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %.300v", c.next, err)
		}
	}
}
