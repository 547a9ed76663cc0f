package scan

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDigitMarksMatchAByteLoop(t *testing.T) {
	cell := rapid.StringOf(rapid.SampledFrom([]rune("0123456789990,-./+: 'é\u202f\"")))
	rapid.Check(t, func(t *rapid.T) {
		var line string
		for _, text := range rapid.SliceOf(cell).Draw(t, "cells") {
			if strings.ContainsAny(text, `,"`) {
				text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			}
			line += text + ","
		}
		csv := []byte(strings.TrimSuffix(strings.Repeat(line, rapid.IntRange(1, 200).Draw(t, "copies")), ","))
		var want []int
		inside, points := false, rapid.Bool().Draw(t, "points")
		for i, c := range csv {
			inside = inside != (c == '"')
			digits := func(at, n int) bool {
				return at >= 0 && at+n <= len(csv) && strings.Trim(string(csv[at:at+n]), "0123456789") == ""
			}
			if c == ',' && inside && digits(i+1, 1) || digits(i-1, 1) &&
				(strings.ContainsRune("-./ '", rune(c)) && (points || c != '.') && digits(i+1, 3) || c >= 0x80 && (digits(i+2, 3) || digits(i+3, 3))) {
				want = append(want, i)
			}
		}
		for _, find := range []func([]byte, bool, func(int)){DigitMarks, digitMarksPortable} {
			var got []int
			find(csv, points, func(offset int) { got = append(got, offset) })
			if slices.Sort(got); !slices.Equal(slices.Compact(got), want) {
				t.Fatalf("marks are at %v, want %v", got, want)
			}
		}
	})
}
