package scalar

import (
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"
)

func TestGlancesAgreeWithPlainCode(t *testing.T) {
	digits, dayShape := regexp.MustCompile(`^[0-9]*$`), regexp.MustCompile(`^[0-9]{4}-[0-9]{2}-[0-9]{2}$`)
	texts := rapid.OneOf(
		rapid.StringMatching(`[0-9]{0,12}[/:é ]?[0-9]{0,12}`),
		rapid.StringMatching(`[/:é°a]{0,12}[09]?[/:é°a]{0,4}`),
		rapid.StringMatching(`[0-2][09/][0-9][0-9:]-[01][0-9a]-[0-3][0-9:]`),
	)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(texts, 30, 30).Draw(t, "texts") {
			if AllDigits(text) != digits.MatchString(text) || HasDayShape(text) != dayShape.MatchString(text) {
				t.Fatalf("%q: AllDigits is %t and HasDayShape %t", text, AllDigits(text), HasDayShape(text))
			}
			if HasDigit(text) != strings.ContainsAny(text, "0123456789") {
				t.Fatalf("%q: HasDigit is %t", text, HasDigit(text))
			}
			want, err := time.Parse(time.DateOnly, text)
			day, isDay := ParsePlainDay(text)
			number, hasNumber := PlainDayNumber(text)
			if isDay != (err == nil && want.Year() > 0) || hasNumber != isDay ||
				isDay && (day != DayOf(want) || EightDigitDay(NewNumber(number, 0)) != day && want.Year() > 999) {
				t.Fatalf("%q gives %v, %t and %d, %t", text, day, isDay, number, hasNumber)
			}
		}
	})
}

func TestEverySpaceIsTrimmedAndBlank(t *testing.T) {
	for r := range rune(0x4000) {
		for _, text := range []string{string(r), string(r) + "a", "ab" + string(r), "é" + string(r)} {
			if got, want := TrimSpace(text), strings.TrimSpace(text); got != want {
				t.Errorf("TrimSpace(%q) = %q, want %q", text, got, want)
			}
		}
		if IsBlank(string(r)) != (unicode.IsSpace(r) || strings.ContainsRune("-–—−", r)) {
			t.Errorf("IsBlank is wrong about %q", r)
		}
	}
}
