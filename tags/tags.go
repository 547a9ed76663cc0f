// Package tags names the labels on extracts, and decides which extracts a choice of tags admits.
package tags

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxLength = 100

// Check returns an error unless each name can be a tag. Letter case matters in tags.
func Check(names ...string) error {
	for _, name := range names {
		if !valid(name) {
			return fmt.Errorf("%.*q cannot be a tag; start with a letter or digit, and go on with letters, digits, "+
				"inner spaces or any of - _ . : = up to %d characters", maxLength, name, maxLength)
		}
	}
	return nil
}

func valid(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	foreign := func(r rune) bool { return !alphanumeric(r) && !unicode.IsMark(r) && !strings.ContainsRune(" -_.:=", r) }
	return alphanumeric(first) && !strings.ContainsFunc(name, foreign) && !strings.HasSuffix(name, " ") &&
		utf8.RuneCountInString(name) <= maxLength
}

func alphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Set is tags in sorted order, each once. Its methods leave it as it is.
type Set []string

// NewSet returns the set of these names.
func NewSet(names ...string) Set { return Set(nil).With(names...) }

// With returns the set with these names added.
func (s Set) With(names ...string) Set {
	all := slices.Concat(s, names)
	slices.Sort(all)
	return slices.Compact(all)
}

// Without returns the set with these names removed.
func (s Set) Without(names ...string) Set {
	return slices.DeleteFunc(slices.Clone(s), func(tag string) bool { return slices.Contains(names, tag) })
}

// Any returns the first of the names that the set holds.
func (s Set) Any(names []string) (name string, ok bool) {
	for _, name := range names {
		if slices.Contains(s, name) {
			return name, true
		}
	}
	return "", false
}

func (s Set) String() string { return strings.Join(s, ", ") }

// Passes reports whether the set has no excluded tag and, if any are included, one of those. It also returns the tag
// that decided, if one did.
func (s Set) Passes(include, exclude []string) (decisive string, ok bool) {
	if tag, excluded := s.Any(exclude); excluded {
		return tag, false
	}
	if len(include) == 0 {
		return "", true
	}
	return s.Any(include)
}
