package expression_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"
)

// sharedGrammar is the part of the language that means the same in expr: small whole numbers N, ASCII text T and
// conditions B. The first two of each end the recursion. Few have brackets, so that precedence is tested too.
var sharedGrammar = map[rune][]string{
	'N': {
		"int({a})", "3", "int({b})", "N + N", "N - N", "(N) * 2", "- N", "(abs(N) % 5)", "(B ? N : N)", "len(T)",
		"indexOf(T, T)",
	},
	'T': {
		"string({c})", `"ab"`, "T + T", "upper(T)", "lower(T)", "trim(T)", `trim(T, "a")`, `replace(T, "a", T)`,
		"(B ? T : T)", "repeat(T, 2)", `split(T, "b")[0]`, `split(T, " ", 2)[-1]`,
		`join(splitAfter(T, "a"), "-")`, "(T)[1:3]", "(T)[-2:]", `trimPrefix(T, "a")`, "toBase64(T)",
	},
	'B': {
		"{a} > 0", "true", "N < N", "N >= N", "N == N", "N <= N < N", "T != T", "B and B", "B || B", "not (B)",
		"N in [1, 3, N]", "N not in 0..4", `T in ["a", "ab"]`, "T contains T", "T startsWith T",
		"T not endsWith T", `T matches "a+b$"`, "(B) == (B)",
	},
}

// drawExpression expands the symbols of a grammar: capitals that are no part of a word.
func drawExpression(t *rapid.T, grammar map[rune][]string, symbol rune, depth int) string {
	rules := grammar[symbol]
	if depth <= 0 && slices.ContainsFunc(rules, grammarSymbol.MatchString) {
		rules = rules[:2]
	}
	rule := rapid.SampledFrom(rules).Draw(t, "rule")
	return grammarSymbol.ReplaceAllStringFunc(rule, func(next string) string {
		return drawExpression(t, grammar, rune(next[0]), depth-1)
	})
}

var grammarSymbol = regexp.MustCompile(`\b[A-Z]\b`)

func TestAgreesWithExprsOwnMachine(t *testing.T) {
	for _, symbol := range "NTB" {
		rapid.Check(t, func(t *rapid.T) {
			source := drawExpression(t, sharedGrammar, symbol, 4)
			oracle, err := expr.Compile(strings.NewReplacer("{", "", "}", "").Replace(source))
			if err != nil {
				t.Fatal(err)
			}
			var rows [][]string
			var want []string
			for range 8 {
				a, b := rapid.IntRange(-4, 4).Draw(t, "a"), rapid.IntRange(-99, 99).Draw(t, "b")
				c := rapid.StringMatching(`[abA, "]{0,5}`).Draw(t, "c")
				result, err := expr.Run(oracle, map[string]any{"a": a, "b": b, "c": c})
				if err != nil {
					t.Fatal(err)
				}
				rows, want = append(rows, []string{strconv.Itoa(a), strconv.Itoa(b), c}), append(want, fmt.Sprint(result))
			}
			p, err := bind(source, abc)
			if err != nil {
				t.Fatalf("%s: %v", source, err)
			}
			if got, err := evaluate(p, rows, rapid.IntRange(1, 8).Draw(t, "size")); !slices.Equal(got, want) {
				t.Fatalf("%s on %q:\n got %q, %v\nwant %q", source, rows, got, err, want)
			}
		})
	}
}

func TestShortCutsAgreeWithTheStandardLibrary(t *testing.T) {
	pieces := []string{"a", "K", "é", `\d`, "[^a]", "(?i)", "(b)", "(a|1)", ".", "^", "$", `\b`, "|", "a*", `\d+`, "b?"}
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 4).Draw(t, "pattern"), "")
		text := rapid.StringMatching("[abkK1 \u212aé]{1,12}|[ -~]{1,30}").Draw(t, "text")
		compiled := regexp.MustCompile(pattern)
		for source, want := range map[string]string{
			"{a} matches {b}":                     strconv.FormatBool(compiled.MatchString(text)),
			"regex_extract({a}, {b}, 0)":          compiled.FindString(text),
			"regex_replace({a}, {b}, `<\\g<0>>`)": compiled.ReplaceAllString(text, "<$0>"),
			"lower({a}) + upper({a})":             strings.ToLower(text) + strings.ToUpper(text),
		} {
			p, _ := bind(source, abc)
			if got, err := evaluate(p, [][]string{{text, pattern, ""}}, 1); err != nil || got[0] != want {
				t.Fatalf("%s: got %q, %v; want %q", source, got, err, want)
			}
		}
	})
}
