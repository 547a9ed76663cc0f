package engine

import (
	"encoding/binary"
	"strings"

	"github.com/weft/weft/internal/mem"
)

// NeedsQuotes reports whether any of the texts differs from its encoded form.
func NeedsQuotes(texts ...string) bool {
	for _, text := range texts {
		var found uint64
		if n := len(text); n < 8 {
			found = quotable(mem.Head(text))
		} else {
			found = quotable(mem.Word(text, 0)) | quotable(mem.Word(text, n-8))
			for at := 8; at < n-8; at += 8 {
				found |= quotable(mem.Word(text, at))
			}
		}
		if found != 0 {
			return true
		}
	}
	return false
}

// quotable is not 0 if one of the eight bytes is a comma, a quote or a line break. Each term turns one of those into 0,
// and subtracting 1 then sets its top bit.
func quotable(word uint64) uint64 {
	const ones = mem.Ones
	return (((word ^ ','*ones) - ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\n'*ones) - ones) | ((word ^ '\r'*ones) - ones)) &^
		word & mem.Highs
}

// AppendCell appends text in minimal CSV encoding: quoted only if it holds a comma, a quote or a line break.
func AppendCell(dst []byte, text string) []byte {
	if !NeedsQuotes(text) {
		return append(dst, text...)
	}
	return appendQuoted(dst, text)
}

func appendQuoted(dst []byte, text string) []byte {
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

// AppendLine appends a row as [Batch.CSV] writes it.
func AppendLine(dst []byte, cells []string) []byte {
	if len(cells) == 1 && cells[0] == "" {
		dst = append(dst, `""`...)
	}
	return append(appendCells(dst, cells), '\n')
}

func appendCells(dst []byte, cells []string) []byte {
	for i, cell := range cells {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = AppendCell(dst, cell)
	}
	return dst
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
	t.Bytes = appendQuoted(t.Bytes, text)
	return t.Done()
}

// Decode returns the text of an encoded cell.
func (t *Builder) Decode(cell string) string {
	if !isQuoted(cell) {
		return cell
	}
	cell = cell[1 : len(cell)-1]
	i := strings.IndexByte(cell, '"')
	if i < 0 {
		return cell
	}
	// JSON has a quote every few bytes, so this moves eight at a time and makes no call for each quote.
	if cap(t.Bytes)-len(t.Bytes) < len(cell) {
		t.Bytes = append(t.arena.Bytes(len(t.Bytes) + len(cell) + builderPiece)[:0], t.Bytes...)
	}
	text := t.Bytes[len(t.Bytes):][:len(cell)]
	size := copy(text, cell[:i])
	for i+8 <= len(cell) {
		word := mem.Word(cell, i)
		binary.LittleEndian.PutUint64(text[size:], word)
		word ^= '"' * mem.Ones
		if (word-mem.Ones)&^word&mem.Highs == 0 {
			size, i = size+8, i+8
			continue
		}
		// The processor foresees where this loop ends, and so need not wait for the word as it would for a count of bits.
		for cell[i] != '"' {
			size, i = size+1, i+1
		}
		size, i = size+1, i+2
	}
	for ; i < len(cell); i, size = i+1, size+1 {
		if text[size] = cell[i]; cell[i] == '"' {
			i++
		}
	}
	t.Bytes = t.Bytes[:len(t.Bytes)+size]
	return t.Done()
}
