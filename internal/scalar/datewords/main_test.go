package main

import (
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/scalar"
)

func TestLongDatesOfEveryLanguageAreRead(t *testing.T) {
	for _, language := range languages {
		for month := time.January; month <= time.December; month++ {
			day := time.Date(2026, month, 14+int(month), 0, 0, 0, 0, time.UTC)
			for _, text := range []string{language.FmtDateLong(day), language.FmtDateMedium(day)} {
				if strings.Contains(text, "/") {
					continue // It has no words.
				}
				if got, _, err := scalar.ParseDate(text, scalar.UnknownOrder); err != nil || got != scalar.DayOf(day) {
					t.Errorf("%s: %q is read as %s, %v", language.Locale(), text, got, err)
				}
			}
		}
	}
}
