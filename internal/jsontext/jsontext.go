// Package jsontext finds the parts of a JSON value that is in a cell, without building a tree or copying.
//
// A raw value is the JSON text of one value, with no space around it. [Raw], [End] and [Cut] check what they pass
// over. The other functions give no meaningful result for what is not JSON, though they never panic.
package jsontext

import (
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Raw returns text as a raw value, or "" if it is not one JSON value.
func Raw(text string) string {
	start := SkipSpace(text, 0)
	end := End(text, start)
	if SkipSpace(text, end) != len(text) {
		return ""
	}
	return text[start:end]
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

// Cut returns the first raw item of an array, and the rest from its comma on, which can be cut in turn. The rest is ""
// after the last item. If the array is not JSON this far, item is "" and the rest is not. fields may be nil.
func Cut(array string, fields *Fields) (item, rest string) {
	if fields != nil {
		for i := range fields.Keys {
			fields.Raws[i] = ""
		}
	}
	start := SkipSpace(array, 1)
	end := start
	if !IsArray(array) || !has(array, start, ']') {
		end = valueEnd(array, start, 1, fields)
	}
	switch next := SkipSpace(array, end); {
	case has(array, next, ','):
		return array[start:end], array[next:]
	case has(array, next, ']') && SkipSpace(array, next+1) == len(array):
		return array[start:end], ""
	}
	return "", array
}

// Items yields the raw items of an array.
func Items(array string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for item, rest := Cut(array, nil); item != "" && yield(item); {
			item, rest = Cut(rest, nil)
		}
	}
}

// Members yields the keys of an object, as text, with their raw values.
func Members(object string) iter.Seq2[string, string] {
	return func(yield func(key, raw string) bool) {
		for at := 0; at < len(object) && object[at] != '}'; {
			at = SkipSpace(object, at+1)
			colon, escaped := stringEnd(object, at)
			if colon < 0 {
				return
			}
			key, start := object[at+1:colon-1], SkipSpace(object, SkipSpace(object, colon)+1)
			if escaped {
				key = Text(object[at:colon])
			}
			end := End(object, start)
			if end < 0 || !yield(key, object[start:end]) {
				return
			}
			at = SkipSpace(object, end)
		}
	}
}

// Member returns the raw value of an object's first member with this key, or "" if it has none.
func Member(object, key string) string {
	for found, raw := range Members(object) {
		if found == key {
			return raw
		}
	}
	return ""
}
