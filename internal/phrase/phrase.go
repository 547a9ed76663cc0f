// Package phrase words the parts that many messages share: a quoted value, a list of names, and "did you mean".
package phrase

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
)

const (
	maxListed      = 12
	maxShownRunes  = 80
	maxNearestSize = 200 // edit distance is quadratic
)

// Suggest ends an error about an unknown name: with the nearest known name if one is close, else with the choices.
func Suggest(name string, known []string) string {
	if len(known) == 0 {
		return "there are none to choose from"
	}
	return SuggestOr(name, known, "choose from "+QuoteAll(known, "and"))
}

// SuggestOr is [Suggest] with other advice in place of the choices.
func SuggestOr(name string, known []string, advice string) string {
	if near, ok := Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return advice
}

// Suggested returns the name that a message offers in the words of [Suggest].
func Suggested(message string) (name string, ok bool) {
	_, offer, _ := strings.Cut(message, "; did you mean ")
	quoted, err := strconv.QuotedPrefix(offer)
	if err == nil {
		name, err = strconv.Unquote(quoted)
	}
	return name, err == nil
}

// Nearest returns the known name that name is most likely a misspelling of.
func Nearest(name string, known []string) (nearest string, ok bool) {
	if len(name) > maxNearestSize {
		return "", false
	}
	name = simplified(name)
	best := max(len(name)/3, min(len(name)/2, 2)) + 1
	for _, candidate := range known {
		if len(candidate) > maxNearestSize {
			continue
		}
		if distance := levenshtein.ComputeDistance(name, simplified(candidate)); distance < best {
			nearest, best, ok = candidate, distance, true
		}
	}
	return nearest, ok
}

func simplified(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Quote shows a user's text in a message: quoted, with control characters escaped, and cut if it is long.
func Quote(text string) string {
	if utf8.RuneCountInString(text) > maxShownRunes {
		return fmt.Sprintf("%.*q…", maxShownRunes, text)
	}
	return strconv.Quote(text)
}

// Shorten cuts a text after so many characters, and marks the cut.
func Shorten(text string, runes int) string {
	if start := fmt.Sprintf("%.*s", runes, text); len(start) < len(text) {
		return start + "…"
	}
	return text
}

// QuoteEach returns the texts, each as [Quote] shows it.
func QuoteEach(texts []string) (quoted []string) {
	for _, text := range texts {
		quoted = append(quoted, Quote(text))
	}
	return quoted
}

// QuoteAll lists names in a message, as in `"a", "b" or "c"`.
func QuoteAll(names []string, conjunction string) string {
	quoted := QuoteEach(names[:min(len(names), maxListed)])
	if rest := len(names) - maxListed; rest > 0 {
		quoted = append(quoted, fmt.Sprintf("%d more", rest))
	}
	if last := len(quoted) - 1; last > 0 {
		return strings.Join(quoted[:last], ", ") + " " + conjunction + " " + quoted[last]
	}
	return strings.Join(quoted, "")
}

// QuoteKey shows a key in a message: "a" if it has one part, and else ("a", "b").
func QuoteKey(parts []string) string {
	if len(parts) == 1 {
		return Quote(parts[0])
	}
	return "(" + strings.Join(QuoteEach(parts), ", ") + ")"
}

// Count returns a phrase such as "1 row" or "1,200 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// Span shows a length of time as a script would write it: 36h, 1h30m, 45s.
func Span(d time.Duration) string {
	text := d.Round(time.Second).String()
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
}
