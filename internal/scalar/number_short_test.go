package scalar

import (
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

func TestShortNumbersAgreeWithMathBig(t *testing.T) {
	random, plain := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`^-?(\d+|\d*\.\d+)$`)
	for range 50_000 {
		text := make([]byte, 1+random.IntN(8))
		for i := range text {
			const characters = "0000112345678999..-/:\xff"
			text[i] = characters[random.IntN(len(characters))]
		}
		var number [1]Number
		ok := ParsePlainNumbers(number[:], []string{string(text)}, Point) == 1
		if ok != plain.Match(text) {
			t.Fatalf("%q: ok is %v", text, ok)
		}
		if !ok {
			continue
		}
		exact, _ := new(big.Rat).SetString(string(text))
		want := strings.TrimSuffix(strings.TrimRight(exact.FloatString(7), "0"), ".")
		if exact.Sign() == 0 {
			want = "0"
		}
		if got := number[0].Append([]byte("=")); string(got) != "="+want {
			t.Fatalf("%q: got %s, want %s", text, got, want)
		}
	}
}
