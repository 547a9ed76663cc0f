package engine

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"
)

func TestFinderAgreesWithFind(t *testing.T) {
	name := rapid.StringMatching(`[abAB]{1,5} ?`)
	rapid.Check(t, func(t *rapid.T) {
		all, finder := NewHeader(rapid.SliceOfN(name, 70, 90).Draw(t, "header")...), Finder{}
		for i, asked := range rapid.SliceOfN(name, 100, 100).Draw(t, "asked") {
			h := all[:min(i/4+64, len(all))-i%7/6]
			if got, want := fmt.Sprint(finder.Find(h, asked)), fmt.Sprint(h.Find(asked)); got != want {
				t.Fatalf("%q: got %s, want %s", asked, got, want)
			}
		}
	})
}
