package tags_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/tags"
)

func TestCheck(t *testing.T) {
	if err := tags.Check("enriched", "Q1 2026", "größe", "team:ads", "v1.2-final_b"); err != nil {
		t.Error(err)
	}
	for _, name := range []string{"", " a", "a ", "../a", "a/b", `a\b`, "a,b", "-a", "a\n", "\xff", strings.Repeat("a", 101)} {
		if tags.Check(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestSetIsSortedAndUnchangedByItsMethods(t *testing.T) {
	set := tags.NewSet("c", "a", "c")
	changed := set.Without("a").With("b")
	if !slices.Equal(set, tags.Set{"a", "c"}) || !slices.Equal(changed, tags.Set{"b", "c"}) {
		t.Errorf("got %v and %v", set, changed)
	}
}

func TestFilter(t *testing.T) {
	set := tags.NewSet("a", "b")
	for _, c := range []struct {
		filter   tags.Filter
		decisive string
		ok       bool
	}{
		{tags.Filter{}, "", true},
		{tags.Filter{Include: []string{"x", "b"}}, "b", true},
		{tags.Filter{Include: []string{"x"}}, "", false},
		{tags.Filter{Include: []string{"a"}, Exclude: []string{"b"}}, "b", false},
	} {
		if decisive, ok := c.filter.Admits(set); decisive != c.decisive || ok != c.ok {
			t.Errorf("%+v: got %q, %v", c.filter, decisive, ok)
		}
	}
}
