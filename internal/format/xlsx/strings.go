package xlsx

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

const (
	maxSharedBytes = 512 << 20
	// bytesPerString is counted for each string beside its text, so that empty ones have a limit too.
	bytesPerString = 16
)

// readStrings reads the texts that cells refer to by number. They are all that is held in memory of a workbook.
func (w *workbook) readStrings(s *scanner) error {
	var text []byte
	for size := 0; s.nextWithin(1); {
		if s.name != "si" {
			continue
		}
		text = appendString(text[:0], s)
		if size += len(text) + bytesPerString; size > maxSharedBytes {
			return limitError(fmt.Sprintf("its texts take over %d MiB", maxSharedBytes>>20))
		}
		w.strings.Append(mem.View(text))
	}
	return nil
}

func (w *workbook) sharedString(number string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || i < 0 || i >= w.strings.Len() {
		return "", fmt.Errorf("a cell refers to the text %s, which is not there", phrase.Quote(number))
	}
	return w.strings.At(i), nil
}

// appendString appends the runs of the shared or inline string that has just started, without phonetic hints.
func appendString(dst []byte, s *scanner) []byte {
	for depth := s.depth(); s.nextWithin(depth); {
		switch s.name {
		case "rPh":
			s.skip()
		case "t":
			dst = unescape(s.appendText(dst), len(dst))
		}
	}
	return dst
}

// unescape replaces, in place and from a position on, the likes of _x000D_. They stand for characters that XML
// cannot hold.
func unescape(text []byte, from int) []byte {
	if !bytes.Contains(text[from:], []byte("_x")) {
		return text
	}
	done, rest := text[:from], text[from:]
	for len(rest) > 0 {
		r, ok := escapedUnit(rest)
		if !ok {
			done, rest = append(done, rest[0]), rest[1:]
			continue
		}
		rest = rest[escapeSize:]
		if second, _ := escapedUnit(rest); utf16.DecodeRune(r, second) != utf8.RuneError {
			r, rest = utf16.DecodeRune(r, second), rest[escapeSize:]
		}
		done = utf8.AppendRune(done, r)
	}
	return done
}

const escapeSize = len("_x000D_")

func escapedUnit(text []byte) (rune, bool) {
	if len(text) < escapeSize || text[0] != '_' || text[1] != 'x' || text[escapeSize-1] != '_' {
		return 0, false
	}
	unit, err := strconv.ParseUint(mem.View(text[2:escapeSize-1]), 16, 16)
	return rune(unit), err == nil
}
