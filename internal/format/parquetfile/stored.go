package parquetfile

import (
	"sync"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// storedCells is one column of a batch, as the file has it. It is an [engine.Stored].
type storedCells struct {
	form
	values []int64
	levels []byte // 1 for a value and 0 for null

	dictionary *storedDictionary // if the values come from one
	positions  []int32           // of those that are not null

	// texts and the room for their bytes are set aside with the batch, since a step's own memory may not last as long.
	texts []string
	room  []byte
}

// storedDictionary is a dictionary whose values all have their column's form.
type storedDictionary struct {
	values []int64
	texts  func() []string
}

// storedDictionaryOf returns nil unless all of a page's values have the column's form.
func (c *column) storedDictionaryOf(p page) *storedDictionary {
	if c.form.kind == asText {
		return nil
	}
	values := make([]int64, p.cells)
	if p.cells > 0 && !readIntegers(values, p.values, 0) {
		return nil
	}
	return &storedDictionary{values, sync.OnceValue(func() []string {
		return compactly(len(values), func(a *engine.Arena, cells []string) {
			copy(cells, (&piece{form: c.form, filled: len(values), values: mem.BytesOf(values)}).cells(a))
		})
	})}
}

// storedCellsOf returns nil unless all of a page's values have the column's form.
func (c *column) storedCellsOf(a *engine.Arena, p *page) *storedCells {
	const longestTime = 32
	if c.form.kind == asText || p.dictionary != nil {
		return nil
	}
	s, filled := &storedCells{form: c.form, values: engine.MakeDirty[int64](a, p.cells), dictionary: p.stored}, p.filled()
	switch {
	case filled == 0:
	case p.stored != nil:
		s.positions = engine.MakeDirty[int32](a, filled)
		for i, position := range p.values.Int32()[p.first:][:filled] {
			s.values[i], s.positions[i] = p.stored.values[position], position
		}
	case !readIntegers(s.values[:filled], p.values, p.first):
		return nil
	}
	s.levels, s.texts = a.Bytes(p.cells), engine.MakeDirty[string](a, p.cells)
	if p.stored == nil {
		s.room = a.Bytes(longestTime * filled)[:0]
	}
	for n := copy(s.levels, "\x01"); n < len(s.levels); {
		n += copy(s.levels[n:], s.levels[:n])
	}
	for i, level := range p.levels {
		s.levels[i] = byte((int(level)-int(p.full))>>8 + 1) // without a branch, as nulls come at random
	}
	spread(s.values, filled, s.levels, 1)
	return s
}

// readIntegers fills dst with a page's values from one on, and reports whether they fit.
func readIntegers(dst []int64, values encoding.Values, first int) (fit bool) {
	switch values.Kind() {
	case encoding.Boolean:
		bits := values.Boolean()
		for i := range dst {
			dst[i] = int64(bits[(first+i)/8] >> ((first + i) % 8) & 1)
		}
	case encoding.Int32:
		for i, value := range values.Int32()[first:][:len(dst)] {
			dst[i] = int64(value)
		}
	case encoding.Int64, encoding.Double:
		data, _ := values.Data()
		copy(mem.BytesOf(dst), data[8*first:][:8*len(dst)])
	default:
		data, size := values.FixedLenByteArray()
		for i := range dst {
			if dst[i], fit = shortInteger(data[(first+i)*size:][:size]); !fit {
				return false
			}
		}
	}
	return true
}

// Texts spells the cells.
func (s *storedCells) Texts() []string {
	if s.dictionary != nil {
		texts := s.dictionary.texts()
		for i, position := range s.positions {
			s.texts[i] = texts[position]
		}
		spread(s.texts, len(s.positions), s.levels, 1)
		return s.texts
	}
	for i, value := range s.values {
		var text []byte
		if s.levels[i] != 0 {
			text = s.spell(s.room, value)
			s.room = text[len(text):]
		}
		s.texts[i] = mem.View(text)
	}
	return s.texts
}

// Numbers gives whole numbers and decimals as their texts would read.
func (s *storedCells) Numbers(a *engine.Arena, n int, rows []int32) []scalar.Number {
	if s.kind != asNumber {
		return nil
	}
	numbers := engine.Make[scalar.Number](a, n)
	for i := range numbers {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		if s.levels[row] == 0 {
			continue
		}
		if numbers[i] = scalar.NewNumber(s.values[row], int(s.places)); s.trimmed && s.places > 0 {
			numbers[i] = numbers[i].Trim()
		}
	}
	return numbers
}
