package engine

import (
	"encoding/binary"
	"strings"

	"github.com/weft/weft/internal/scan"
)

var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true}

// NeedsQuotes reports whether text differs from its encoded form.
func NeedsQuotes(text string) bool {
	// All four bytes come before '-', and a word with no such byte is passed over at once.
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	at := 0
	for ; at < len(text) && len(text) >= 8; at += 8 {
		at = min(at, len(text)-8)
		if word := binary.LittleEndian.Uint64([]byte(text[at : at+8])); (word-'-'*ones)&^word&highs != 0 {
			break
		}
	}
	for ; at < len(text); at++ {
		if needsQuotes[text[at]] {
			return true
		}
	}
	return false
}

// AppendCell appends text in minimal CSV encoding: quoted only if it holds a comma, a quote or a line break.
func AppendCell(dst []byte, text string) []byte {
	if !NeedsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for {
		i := strings.IndexByte(text, '"')
		if i < 0 {
			return append(append(dst, text...), '"')
		}
		dst = append(append(dst, text[:i+1]...), '"')
		text = text[i+1:]
	}
}

// DecodeLine returns the cells of one string of [Batch.Encoded]. It suits messages, not loops.
func DecodeLine(line string) (cells []string) {
	start, inside := 0, false
	for i := 0; i <= len(line); i++ {
		if i == len(line) || line[i] == ',' && !inside {
			cell := line[start:i]
			if isQuoted(cell) {
				cell = strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
			}
			cells, start = append(cells, cell), i+1
		} else if line[i] == '"' {
			inside = !inside
		}
	}
	return cells
}

// Encode returns text as a cell in minimal CSV encoding.
func (t *Builder) Encode(text string) string {
	if !NeedsQuotes(text) {
		return text
	}
	t.Bytes = AppendCell(t.Bytes, text)
	return t.Done()
}

// Decode returns the text of an encoded cell.
func (t *Builder) Decode(cell string) string {
	if !isQuoted(cell) {
		return cell
	}
	cell = cell[1 : len(cell)-1]
	if strings.IndexByte(cell, '"') < 0 {
		return cell
	}
	room := len(cell) + scan.HalvingRoom
	if cap(t.Bytes)-len(t.Bytes) < room {
		t.Bytes = append(t.arena.Bytes(len(t.Bytes) + room + builderPiece)[:0], t.Bytes...)
	}
	t.Bytes = t.Bytes[:len(t.Bytes)+scan.HalveQuotes(t.Bytes[len(t.Bytes):][:room], cell)]
	return t.Done()
}
