package scan

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDigitMarksMatchAByteLoop(t *testing.T) {
	cell := rapid.StringOf(rapid.SampledFrom([]rune("0123456789990,-./+:é\"")))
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
		inside := false
		for i, c := range csv {
			inside = inside != (c == '"')
			if (c == '-' || c == '.' || c == '/' || c == ',' && inside) && i > 0 && i+3 < len(csv) &&
				strings.Trim(string(csv[i-1:i])+string(csv[i+1:i+4]), "0123456789") == "" {
				want = append(want, i)
			}
		}
		for _, find := range []func([]byte, func(int)){DigitMarks, digitMarksPortable} {
			var got []int
			find(csv, func(offset int) { got = append(got, offset) })
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("marks are at %v, want %v", got, want)
			}
		}
	})
}
