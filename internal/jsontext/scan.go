package jsontext

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/mem"
)

// maxDepth is the limit of encoding/json.
const maxDepth = 10_000

// Fields picks members out of an object while it is being checked, which saves a pass over it for each.
type Fields struct {
	Keys []string
	// Raws has the raw value of the first member with each key, or "".
	Raws []string
}

// End returns the offset after the value that starts at an offset, or -1 if that is not JSON.
func End(text string, at int) int { return valueEnd(text, at, 0, nil) }

func valueEnd(text string, at, depth int, fields *Fields) int {
	if at >= len(text) {
		return -1
	}
	opener := text[at]
	if opener != '{' && opener != '[' {
		return scalarEnd(text, at)
	}
	if depth == maxDepth {
		return -1
	}
	closer := opener + '}' - '{'
	if at = SkipSpace(text, at+1); has(text, at, closer) {
		return at + 1
	}
	for {
		var key string
		if opener == '{' {
			end, escaped := stringEnd(text, at)
			if end < 0 {
				return -1
			}
			if key = text[at+1 : end-1]; escaped && fields != nil {
				key = Text(text[at:end])
			}
			if at = SkipSpace(text, end); !has(text, at, ':') {
				return -1
			}
			at = SkipSpace(text, at+1)
		}
		var end int
		if has(text, at, '"') {
			end, _ = stringEnd(text, at)
		} else {
			end = valueEnd(text, at, depth+1, nil)
		}
		if end < 0 {
			return -1
		}
		if fields != nil && opener == '{' {
			for i, wanted := range fields.Keys {
				if key == wanted && fields.Raws[i] == "" {
					fields.Raws[i] = text[at:end]
				}
			}
		}
		if at = SkipSpace(text, end); has(text, at, closer) {
			return at + 1
		}
		if !has(text, at, ',') {
			return -1
		}
		at = SkipSpace(text, at+1)
	}
}

func scalarEnd(text string, at int) int {
	if _, size := numeral.Prefix(text[at:]); size > 0 {
		if at += size; !has(text, at, 'e') && !has(text, at, 'E') {
			return at
		}
		if at++; has(text, at, '+') || has(text, at, '-') {
			at++
		}
		if end := len(text) - len(strings.TrimLeft(text[at:], "0123456789")); end > at {
			return end
		}
		return -1
	}
	for _, word := range [...]string{"null", "true", "false"} {
		if strings.HasPrefix(text[at:], word) {
			return at + len(word)
		}
	}
	end, _ := stringEnd(text, at)
	return end
}

// stringEnd is [End] for a string, and also tells whether it has an escape.
func stringEnd(text string, at int) (end int, escaped bool) {
	if !has(text, at, '"') {
		return -1, false
	}
	for at++; at < len(text); {
		var word uint64
		if at+8 <= len(text) {
			word = mem.Word(text, at)
		} else {
			word = mem.Head(text[at:])
		}
		// Each subtraction sets the high bit of one kind of byte: a quote, a backslash, a control character. A borrow
		// can also mark later bytes, but never an earlier one.
		stops := (((word ^ '"'*mem.Ones) - mem.Ones) | ((word ^ '\\'*mem.Ones) - mem.Ones) | (word - ' '*mem.Ones)) &^ word & mem.Highs
		if stops == 0 {
			at += 8
			continue
		}
		switch at += bits.TrailingZeros64(stops) / 8; {
		case has(text, at, '"'):
			return at + 1, escaped
		case !has(text, at, '\\'):
			return -1, false
		case at+1 < len(text) && shortEscapes[text[at+1]]:
			at, escaped = at+2, true
		case isUnicodeEscape(text[at:]):
			at, escaped = at+len(`\u00e9`), true
		default:
			return -1, false
		}
	}
	return -1, false
}

var shortEscapes = [256]bool{'"': true, '\\': true, '/': true, 'b': true, 'f': true, 'n': true, 'r': true, 't': true}

func isUnicodeEscape(text string) bool {
	if len(text) < len(`\u00e9`) || text[1] != 'u' {
		return false
	}
	_, err := strconv.ParseUint(text[2:6], 16, 16)
	return err == nil
}

func has(text string, at int, c byte) bool { return uint(at) < uint(len(text)) && text[at] == c }

// SkipSpace returns the first offset from this one on that is not JSON's white space.
func SkipSpace(text string, at int) int {
	const spaces = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'
	for uint(at) < uint(len(text)) && text[at] <= ' ' && uint64(spaces)>>text[at]&1 != 0 {
		at++
	}
	return at
}
