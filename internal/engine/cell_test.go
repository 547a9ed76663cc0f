package engine

import (
	"strings"
	"testing"
)

func TestNeedsQuotesSeesEveryByteInEveryPlace(t *testing.T) {
	for size := 1; size <= 33; size++ {
		for at := range size {
			for c := range 256 {
				text := []byte(strings.Repeat("x", size))
				text[at] = byte(c)
				if got, want := NeedsQuotes("", "a b", string(text)), strings.ContainsAny(string(text), ",\"\r\n"); got != want {
					t.Fatalf("%q: got %t", text, got)
				}
			}
		}
	}
}
