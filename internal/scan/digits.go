package scan

import "unicode/utf8"

// DigitMarks calls visit with the offset of each mark that a number or a date may be spelled with, perhaps twice:
//   - a quoted comma before a digit,
//   - a point, slash, dash, space or apostrophe with a digit before it and three after it,
//   - a byte that is not ASCII, with a digit before it and three that start two or three bytes on.
//
// Most numbers and dates have none. csv has quotes only around whole cells. Points count only if asked for.
func DigitMarks(csv []byte, points bool, visit func(offset int)) { digitMarks(csv, points, visit) }

func digitMarksPortable(csv []byte, points bool, visit func(int)) {
	three := func(at int) bool { return IsDigit(csv, at+2) && IsDigit(csv, at+1) && IsDigit(csv, at) }
	inside := false
	for at, c := range csv {
		if !mayBeMark[c] && c < utf8.RuneSelf {
			continue
		}
		switch {
		case c == '"':
			inside = !inside
		case c == ',':
			if inside && IsDigit(csv, at+1) {
				visit(at)
			}
		case !IsDigit(csv, at-1), c == '.' && !points:
		case c < utf8.RuneSelf && three(at+1), c >= utf8.RuneSelf && (three(at+2) || three(at+3)):
			visit(at)
		}
	}
}

var mayBeMark = [256]bool{'"': true, ',': true, '.': true, '/': true, '-': true, ' ': true, '\'': true}

// IsDigit reports whether data has a digit at an offset, which may lie outside it.
func IsDigit(data []byte, at int) bool { return uint(at) < uint(len(data)) && data[at]-'0' <= 9 }
