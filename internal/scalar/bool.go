package scalar

import (
	"errors"
	"strings"
)

// ErrNotBool is the error for a cell in none of the spellings of [ParseBool].
var ErrNotBool = errors.New("not true or false")

// ParseBool reads true, yes or 1, and false, no, 0 or nothing, in any letter case.
func ParseBool(text string) (bool, error) {
	switch text = TrimSpace(text); {
	case text == "1" || strings.EqualFold(text, "true") || strings.EqualFold(text, "yes"):
		return true, nil
	case text == "0" || text == "" || strings.EqualFold(text, "false") || strings.EqualFold(text, "no"):
		return false, nil
	}
	return false, ErrNotBool
}
