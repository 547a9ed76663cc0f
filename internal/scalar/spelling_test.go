package scalar

import (
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func TestKeysThatMatchShareAPlaceInRanges(t *testing.T) {
	var previous string
	for _, alike := range [][]string{
		{"", " ", "--"}, {"-1"}, {"7", "007", " 7.0"}, {"20260105", "2026-01-05", "05.01.2026", "Jan 5, 2026"},
		{"2026-01-05T10:00:00"}, {"Größe", "GRÖSSE", "gro\u0308ße "},
	} {
		first, _ := AppendRangeKey(nil, alike[0])
		for _, text := range alike {
			if key, ok := AppendRangeKey(nil, text); !ok || string(key) != string(first) || string(key) <= previous {
				t.Errorf("%q has the place %q, and %q has %q", text, key, alike[0], first)
			}
		}
		previous = string(first)
	}
	for _, text := range []string{"1.234", "01/05/2026", "2026-01-05T10:00:00Z"} {
		if _, ok := AppendRangeKey(nil, text); ok {
			t.Errorf("%q has a place, though its meaning is open", text)
		}
	}
}

func TestFoldingAgreesWithTheLibraries(t *testing.T) {
	letters := rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune("aZßΐİǅЖﬃ春ド\u3099\u0308𐐀😀")))
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(letters).Draw(t, "text")
		normal, want := norm.NFC.String(text), "="
		for _, r := range normal {
			want += cases.Fold().String(string(r))
		}
		for range 2 { // before and after its runes are known
			if got, composed := AppendFolded([]byte("="), text); string(got) != want || composed != (normal == text) {
				t.Fatalf("%q gives %q and %t, want %q", text, got, composed, want)
			}
		}
	})
}
