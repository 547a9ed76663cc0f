package secret

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
)

// Expand replaces each ${NAME} with that environment variable, and adds its value. An unset or empty one is an error.
func (s *Set) Expand(text string) (string, error) {
	return s.ExpandWith(text, func(_, value string) string { return value })
}

// ExpandWith is [Set.Expand] for a text in which values must be escaped. Escape also gets the variable's name.
func (s *Set) ExpandWith(text string, escape func(name, value string) string) (string, error) {
	before, rest, opened := strings.Cut(text, "${")
	name, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return text, nil
	}
	value := os.Getenv(name)
	if value == "" {
		return "", fmt.Errorf("needs the environment variable %s; set it", name)
	}
	s.Add(value)
	escaped := escape(name, value)
	s.add(escaped)
	after, err := s.ExpandWith(after, escape)
	return before + escaped + after, err
}

// ExpandAddress is [Set.Expand] for the address of a server, and adds its password however that is given. A variable
// in the place of the password is escaped, so that it may hold any character.
func (s *Set) ExpandAddress(text string) (string, error) {
	before, password, after := cutPassword(text)
	password, err := s.ExpandWith(password, func(_, value string) string {
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if err != nil {
		return "", err
	}
	address, err := s.Expand(before + password + after)
	_, password, _ = cutPassword(address)
	s.Add(password)
	return address, err
}

// Redact returns an address without its password.
func Redact(address string) string {
	before, _, after := cutPassword(address)
	return strings.TrimSuffix(before, ":") + after
}

// cutPassword splits scheme://user:password@rest around the password. If there is none, before is all of the address.
func cutPassword(address string) (before, password, after string) {
	scheme, rest, _ := strings.Cut(address, "://")
	user, _, hasColon := strings.Cut(rest, ":")
	start, end := len(scheme+"://"+user+":"), strings.LastIndexByte(address, '@')
	if !hasColon || strings.Contains(user, "/") || end < start {
		return address, "", ""
	}
	// A later @ belongs to the path. Without one before the path, the password has a slash that should be escaped.
	if authority, _, _ := strings.Cut(address[start:], "/"); strings.Contains(authority, "@") {
		end = start + strings.LastIndexByte(authority, '@')
	}
	return address[:start], address[start:end], address[end:]
}

// Fill puts one value in place of every ${NAME}, so that the rest of a text can be checked without them.
func Fill(text, value string) string { return variable().ReplaceAllLiteralString(text, value) }

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}`) })
