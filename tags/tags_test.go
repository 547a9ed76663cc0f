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

func TestPasses(t *testing.T) {
	set := tags.NewSet("a", "b")
	for _, c := range []struct {
		include, exclude []string
		decisive         string
		ok               bool
	}{
		{nil, nil, "", true},
		{[]string{"x", "b"}, nil, "b", true},
		{[]string{"x"}, nil, "", false},
		{[]string{"a"}, []string{"b"}, "b", false},
	} {
		if decisive, ok := set.Passes(c.include, c.exclude); decisive != c.decisive || ok != c.ok {
			t.Errorf("%+v: got %q, %v", c, decisive, ok)
		}
	}
}
