package matching

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestHashingTellsASCIIAndSingleWords(t *testing.T) {
	isASCII, isWord := regexp.MustCompile(`^[\x00-\x7f]*$`), regexp.MustCompile(`^[A-Za-z][!-\x7f]*$`)
	odd := []string{" ", "\t", "\x00", "!", `"`, "@", "[", "`", "{", "7", "A", "Z", "z", "é"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := strings.Repeat("a", random.IntN(14)) + odd[random.IntN(len(odd))] + strings.Repeat("b", random.IntN(14))
		text = text[:random.IntN(len(text)+1)]
		ascii, words := hashTexts(make([]uint64, 3), make([]uint64, 3), []string{"Brand", text, "CMP-20193455"})
		if ascii != isASCII.MatchString(text) || words != isWord.MatchString(text) {
			t.Fatalf("%q: ASCII is %t and words %t", text, ascii, words)
		}
	}
}
