package jsontext

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/internal/format/numeral"
)

// CutFlat is [Valid], [Cut], [Member] and [Text] in one pass, for the commonest item: an object of plain numbers and of
// strings without escapes. The text starts with the bracket or comma before it, and need not be valid. If it has such an
// item, CutFlat sets the cell of each key and returns what follows. Otherwise the cells may be set in part.
func CutFlat(text string, keys, cells []string) (rest string, ok bool) {
	at := afterSpace(text, 1)
	if len(keys) > 64 || !has(text, at, '{') {
		return "", false
	}
	clear(cells)
	for seen := uint64(0); ; {
		start := afterSpace(text, at+1)
		end := plainStringEnd(text, start)
		if end < 0 || !has(text, end+1, ':') {
			return "", false
		}
		key, value := text[start+1:end], ""
		start = afterSpace(text, end+2)
		if end = plainStringEnd(text, start); end >= 0 {
			value, at = text[start+1:end], end+1
		} else {
			_, size := numeral.Prefix(text[start:])
			value, at = text[start:start+size], start+size
		}
		if at == start {
			return "", false
		}
		for i, wanted := range keys {
			if key == wanted && seen&(1<<i) == 0 {
				cells[i], seen = value, seen|1<<i
			}
		}
		if has(text, at, '}') {
			return text[at+1:], true
		}
		if !has(text, at, ',') {
			return "", false
		}
	}
}

func has(text string, at int, c byte) bool { return at < len(text) && text[at] == c }

func afterSpace(text string, at int) int {
	if has(text, at, ' ') {
		return at + 1
	}
	return at
}

// plainStringEnd returns where the string that starts here has its closing quote, or -1 if there is no string, or it has
// an escape or a control character.
func plainStringEnd(text string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	if !has(text, at, '"') {
		return -1
	}
	for at++; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[at : at+8]))
		if stops := (((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)) &^ word & highs; stops != 0 {
			at += bits.TrailingZeros64(stops) / 8
			break
		}
	}
	for ; at < len(text) && text[at] != '\\' && text[at] >= ' '; at++ {
		if text[at] == '"' {
			return at
		}
	}
	return -1
}
