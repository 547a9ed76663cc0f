// Package jsontext finds the parts of a JSON value that is in a cell, without building a tree or copying.
//
// A raw value is the JSON text of one value, with no space around it. Check a text with [Valid] first: the other
// functions give no meaningful result for what is not JSON, though they never panic.
package jsontext

import (
	"encoding/json"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Valid reports whether text is one JSON value.
func Valid(text string) bool {
	for rest, ok := text, IsArray(text); ok; ok = has(rest, 0, ',') { // an array of flat objects, as most are
		if rest, _ = CutFlat(rest, nil, nil); rest == "]" {
			return true
		}
	}
	// encoding/json limits nesting, where the faster gjson would run out of stack.
	if len(text) > 10_000 {
		return json.Valid([]byte(text))
	}
	return gjson.Valid(text)
}

// Trim returns a valid text as a raw value.
func Trim(text string) string {
	for text = text[skipSpace(text, 0):]; text != "" && text[len(text)-1] <= ' '; {
		text = text[:len(text)-1]
	}
	return text
}

// IsArray reports whether a raw value is an array.
func IsArray(raw string) bool { return raw != "" && raw[0] == '[' }

// IsObject reports whether a raw value is an object.
func IsObject(raw string) bool { return raw != "" && raw[0] == '{' }

// IsNull reports whether a raw value is null, or is missing.
func IsNull(raw string) bool { return raw == "" || raw == "null" }

// Text returns a raw value as a cell holds it: a string without quotes and escapes, null as "", all else as it is.
func Text(raw string) string {
	switch {
	case IsNull(raw):
		return ""
	case raw[0] != '"' || len(raw) < 2:
		return raw
	case strings.IndexByte(raw, '\\') >= 0:
		return gjson.Parse(raw).Str
	}
	return raw[1 : len(raw)-1]
}

// Cut returns the first raw item of an array and what follows it, which can be cut in turn. At the end, item is "".
func Cut(array string) (item, rest string) {
	// Only an opening bracket or a comma is followed by an item.
	start := skipSpace(array, 0)
	if start == len(array) || array[start] == ']' {
		return "", ""
	}
	start = skipSpace(array, start+1)
	end := skipValue(array, start)
	return array[start:end], array[end:]
}

// Items yields the raw items of an array.
func Items(array string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for item, rest := Cut(array); item != "" && yield(item); {
			item, rest = Cut(rest)
		}
	}
}

// Members yields the keys of an object, as text, with their raw values.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(key, raw string) bool) {
		for at := skipSpace(object, 0); at < len(object) && object[at] != '}'; {
			key := skipSpace(object, at+1)
			if key == len(object) || object[key] != '"' {
				return
			}
			colon := skipString(object, key)
			start := skipSpace(object, skipSpace(object, colon)+1)
			end := skipValue(object, start)
			if !yield(Text(object[key:colon]), object[start:end]) {
				return
			}
			at = skipSpace(object, end)
		}
	}
}

// Member returns the raw value of an object's first member with this key, or "" if it has none.
func Member(object, key string) string {
	// Plain strings need no decoding, and most members have nothing else.
	for at := 0; ; {
		colon := plainStringEnd(object, at+1) + 1
		if colon == 0 || !has(object, colon, ':') {
			break
		}
		end := plainStringEnd(object, colon+1) + 1
		if end == 0 {
			break
		}
		if object[at+2:colon-1] == key {
			return object[colon+1 : end]
		}
		at = end
	}
	for found, raw := range Members(object) {
		if found == key {
			return raw
		}
	}
	return ""
}

// Each skip function returns the offset after what it skips, which is never past the end.

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	return min(at, len(text))
}

func skipString(text string, at int) int {
	if end := plainStringEnd(text, at); end >= 0 {
		return end + 1
	}
	for at++; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return len(text)
}

func skipValue(text string, at int) int {
	for depth := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			at = skipString(text, at) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth < 0 {
				return at
			}
		case ',', ' ', '\t', '\r', '\n':
			if depth == 0 {
				return at
			}
		}
	}
	return at
}
