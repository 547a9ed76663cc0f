package phrase

import (
	"strconv"
	"strings"
)

// Suggested returns the name that a message offers in the words of [Suggest].
func Suggested(message string) (name string, ok bool) {
	_, offer, _ := strings.Cut(message, "; did you mean ")
	quoted, err := strconv.QuotedPrefix(offer)
	if err == nil {
		name, err = strconv.Unquote(quoted)
	}
	return name, err == nil
}
