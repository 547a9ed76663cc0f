package explore

import (
	"bytes"
	"encoding/binary"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// search keeps the rows that have a text in some cell, in any letter case and Unicode form.
type search struct {
	folded []byte
	// width leaves out any columns after the table's own.
	width int
	// byCell is for a text that whole lines of CSV would give a wrong answer for: one with a comma or a quote.
	byCell bool
}

func newSearch(text string, width int) *search {
	folded, _ := scalar.AppendFolded(nil, text)
	return &search{folded, width, engine.NeedsQuotes(text)}
}

func (s *search) keep(b *engine.Batch) error {
	own := *b
	own.Columns = b.Columns[:s.width]
	var pieces [][]string
	if s.byCell {
		for c := range own.Columns {
			pieces = append(pieces, own.Texts(c))
		}
	} else {
		pieces = own.Segments()
	}
	found := engine.Make[bool](b.Arena, b.Len)
	var folded []byte
	for _, texts := range pieces {
		for row, text := range texts {
			if !found[row] {
				folded = fold(folded, text)
				found[row] = bytes.Contains(folded, s.folded)
			}
		}
	}
	b.Filter(found, true)
	return nil
}

// fold is [scalar.AppendFolded] into a buffer that it overwrites. It takes ASCII eight bytes at a time and in place,
// without which a search takes 1.8 times as long.
func fold(buffer []byte, text string) []byte {
	buffer = append(append(buffer[:0], text...), 0, 0, 0, 0, 0, 0, 0)
	var all uint64
	for rest := buffer; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		capitals := (word + (0x80-'A')*mem.Ones) &^ (word + (0x7F-'Z')*mem.Ones) & mem.Highs
		binary.LittleEndian.PutUint64(rest, word|capitals>>2)
		all |= word
	}
	if all&mem.Highs != 0 {
		buffer, _ = scalar.AppendFolded(buffer[:0], text)
		return buffer
	}
	return buffer[:len(text)]
}
