package rules

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }

var anyPattern = rapid.Custom(func(t *rapid.T) string {
	parts := rapid.SampledFrom([]string{
		"a", "b", "ab", "K", "ſ", "É", ".", ".*", "a?", "b+", "(ab|b)", "(a|)", "(a.b|ba)", "[ab]", "[^a]", "[a-k]", "a{2}", "(ab){0,2}",
		"|", "^", "$", "(?i)", "(?i:k)", `\b`, "(a|b)*",
	})
	return strings.Join(rapid.SliceOfN(parts, 0, 4).Draw(t, "parts"), "")
})

func TestFirstIsTheFirstThatMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(rapid.SliceOfN(anyPattern, 2, 2), 0, 6).Draw(t, "rules")
		var set Set
		for _, patterns := range all {
			if _, err := set.Add(patterns); err != nil {
				t.Fatal(err)
			}
		}
		set.Index()
		matcher := set.Matcher()
		for range 30 {
			cells := rapid.SliceOfN(rapid.StringMatching(`[aabbAkK\x{212A}sſéÉ ]{0,6}`), 2, 2).Draw(t, "cells")
			want := slices.IndexFunc(all, func(p []string) bool {
				return regexp.MustCompile(p[0]).MatchString(cells[0]) && regexp.MustCompile(p[1]).MatchString(cells[1])
			})
			if got := matcher.First(cells); int(got) != want {
				t.Fatalf("%q: got rule %d, want %d", cells, got, want)
			}
		}
	})
}

func TestWildcardsAgreeWithPathMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wild := rapid.StringMatching(`[a.*?é]{1,5}`).Draw(t, "pattern")
		for range 30 {
			text := rapid.StringMatching(`[a.\né]{0,5}`).Draw(t, "text")
			// path.Match lets * end inside a character.
			want, _ := path.Match(strings.ReplaceAll(wild, "é", "e"), strings.ReplaceAll(text, "é", "e"))
			if regexp.MustCompile(FromWildcards(wild)).MatchString(text) != want {
				t.Fatalf("%q on %q: want %t", wild, text, want)
			}
		}
	})
}

func TestFewRulesAreTried(t *testing.T) {
	var set Set
	for i := range 1000 {
		_, _ = set.Add([]string{fmt.Sprintf("(?i)^campaign_.*_(x%dy|z%[1]d)_", i)})
	}
	set.Index()
	matcher := set.Matcher()
	if got := matcher.First([]string{"Campaign_brand_x617y_"}); got != 617 || len(matcher.candidates) != 1 {
		t.Errorf("got rule %d of %d candidates", got, len(matcher.candidates))
	}
}
