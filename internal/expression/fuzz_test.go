package expression_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
)

// checkSound checks that nothing panics, that errors lie in the source, that text stays UTF-8, and that the outcome
// does not depend on the size of a batch.
func checkSound(t rapid.TB, source, cell string) {
	rows := [][]string{{cell, "1", ""}, {"", cell, "2026-01-05"}, {"1.234", "", cell}}
	for _, header := range []engine.Header{abc, typed} {
		got := outcome(t, source, header, rows, mixedNotations...)
		var offset int
		if _, err := fmt.Sscanf(got, "script error: %d", &offset); err == nil && offset > len(source) {
			t.Errorf("%s: the error lies outside the source: %s", source, got)
		}
		if !utf8.ValidString(got) || strings.HasPrefix(got, "script error: no offset") {
			t.Errorf("%s: got %q", source, got)
		}
	}
	if e, err := parse(source); err == nil {
		if c, err := expression.Constant(e, testScope()); err == nil && !utf8.ValidString(fmt.Sprint(c)) {
			t.Errorf("%s: got %q", source, c)
		}
		_, _ = expression.NewGrouping(abc, abc[:1], testScope()).Bind(e)
	}
}

func FuzzExpression(f *testing.F) {
	for _, doc := range expression.Functions() {
		f.Add(doc.Example, "1")
		f.Add(doc.Name+"({a}, {b})", "é")
	}
	f.Add(`let x = {a}[1:]; try(x * 2, 0) if not {b} in (1, "x") else -{c} // 3`, "1.234")
	f.Fuzz(func(t *testing.T, source, cell string) {
		if utf8.ValidString(cell) {
			checkSound(t, source, cell)
		}
	})
}

// Random bytes seldom parse, so this test builds expressions that do, with no regard for types.
func TestAnyMixOfTypesIsSound(t *testing.T) {
	grammar := map[rune][]string{
		'X': {"V", "V", "V", "(X O X)", "(X if X else X)", "(X ?? X)", "(not X)", "(-X)", "X[X]", "X[X:X]", "[X, X]",
			"try(X, X)", "F(X)", "F(X, X)", "F(X, X, X)", "(X in X..X)", "(let x = X; X)"},
		'V': {"{a}", "{b}", "{c}", "1", "(-1)", "None", `""`, `"é"`, `"day"`, `"2026-01-05"`, "True", "[]", `["x"]`,
			"meta.date", "params.market", "(1 / 0)",
			`num("x")`, "({a} > 1)", "num({b})", "date({c})", `split({a}, ".")`, "str({a})"},
		'O': strings.Fields("+ - * / // % ** == != < >= and or in contains matches"),
		'F': {"sum", "min", "list", "count", "col"},
	}
	for _, doc := range expression.Functions() {
		grammar['F'] = append(grammar['F'], doc.Name)
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			source := drawExpression(t, grammar, 'X', rapid.IntRange(1, 3).Draw(t, "depth"))
			checkSound(t, source, rapid.SampledFrom([]string{"0", "-1", "é", "--", "01/02/2026"}).Draw(t, "cell"))
		}
	})
}
