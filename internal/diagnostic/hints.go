package diagnostic

import "strings"

// Hints says what to write for the words of other languages. Each entry is some words, set apart by spaces, and the
// advice for them.
type Hints [][2]string

// For returns the advice for a word, or "".
func (h Hints) For(word string) string {
	for _, hint := range h {
		for known := range strings.FieldsSeq(hint[0]) {
			if known == word {
				return hint[1]
			}
		}
	}
	return ""
}
