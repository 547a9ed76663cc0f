package scan

import "bytes"

// DigitMarks calls visit, in any order, with the offset of each point, slash, dash or quoted comma that has a digit
// before it and three after it. Most numbers and dates have none. csv has quotes only around whole cells.
func DigitMarks(csv []byte, visit func(offset int)) { digitMarks(csv, visit) }

func digitMarksPortable(csv []byte, visit func(int)) {
	search := func(start, end int, mark byte) {
		for at := start; ; at++ {
			next := bytes.IndexByte(csv[at:end], mark)
			if next < 0 {
				return
			}
			if at += next; IsDigit(csv, at+3) && IsDigit(csv, at+2) && IsDigit(csv, at+1) && IsDigit(csv, at-1) {
				visit(at)
			}
		}
	}
	for _, mark := range []byte("./-") {
		search(0, len(csv), mark)
	}
	for at := 0; ; {
		open := bytes.IndexByte(csv[at:], '"')
		if open < 0 {
			return
		}
		open += at + 1
		at = open + max(bytes.IndexByte(csv[open:], '"'), 0)
		search(open, at, ',')
		at = min(at+1, len(csv))
	}
}

// IsDigit reports whether data has a digit at an offset, which may lie outside it.
func IsDigit(data []byte, at int) bool { return uint(at) < uint(len(data)) && data[at]-'0' <= 9 }
