// Package secret keeps passwords and tokens out of text that another program, a server or a library wrote.
package secret

import (
	"encoding/base64"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// hidden stands in for a secret.
const hidden = "[hidden]"

// Set is the secrets that one operation has used. The zero value is empty.
type Set struct{ texts []string }

// partPatterns find, in their first group, the parts of a value that are secrets of their own.
var partPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		// The password of a URL, or of user:password.
		regexp.MustCompile(`://[^\s:/]*:(\S+)@`),
		regexp.MustCompile(`^[^\s:/]+:([^\s/]{4,})$`),
		// What follows an HTTP scheme or a telling name, as in "Bearer X", "password=X" or "token": "X".
		regexp.MustCompile(`(?i)\b(?:bearer|basic|token)\s+([^\s"',;]{4,})`),
		regexp.MustCompile(`(?i)(?:key|token|secret|pass|pwd|auth|sig)[\w-]*["']?\s*[=:]\s*["']?([^\s"'&;]{4,})`),
	}
})

// Add adds a value, and each part of it that looks like a password or a token.
func (s *Set) Add(value string) {
	s.add(value)
	for _, pattern := range partPatterns() {
		for _, match := range pattern.FindAllStringSubmatch(value, -1) {
			s.add(match[1])
		}
	}
	// Any other piece counts unless it could be a word, so that messages stay readable.
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(" \t\r\n\\/:@?&=,;\"'", r) }) {
		if len(piece) >= 20 || len(piece) >= 8 && strings.ContainsAny(piece, "0123456789") {
			s.add(piece)
		}
	}
	if _, encoded, ok := strings.Cut(value, "Basic "); ok {
		if login, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			s.Add(string(login))
		}
	}
}

// add adds a text in each spelling that it can have in a URL.
func (s *Set) add(text string) {
	decoded, _ := url.PathUnescape(text)
	for _, spelling := range []string{text, decoded, url.QueryEscape(text), url.PathEscape(text)} {
		if strings.TrimSpace(spelling) != "" {
			s.texts = append(s.texts, spelling)
		}
	}
}

// Hide replaces each secret in a text with [hidden]. Secrets that overlap are hidden together.
func (s *Set) Hide(text string) string {
	covered := make([]bool, len(text))
	for _, secret := range s.texts {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			from += at
			for i := range len(secret) {
				covered[from+i] = true
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !covered[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			shown.WriteString(hidden)
		}
	}
	return shown.String()
}

// HideError is [Set.Hide] for an error. It leaves one that holds no secret as it is, also nil.
func (s *Set) HideError(err error) error {
	if err != nil {
		if shown := s.Hide(err.Error()); shown != err.Error() {
			return errors.New(shown)
		}
	}
	return err
}
