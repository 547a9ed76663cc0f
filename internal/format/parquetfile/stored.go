package parquetfile

import (
	"math"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// storedCells is one column of a batch, as the file has it. It is an [engine.Stored].
type storedCells struct {
	form
	values []int64
	levels []byte // 1 for a value and 0 for null

	// texts and the room for their bytes are set aside with the batch, since a step's own memory may not last as long.
	texts   []string
	room    []byte
	spelled bool
}

// storedCellsOf returns nil unless all of a page's values have the column's form.
func (c *column) storedCellsOf(a *engine.Arena, p *page) *storedCells {
	const longestTime = 32
	if c.form.kind == asText {
		return nil
	}
	values, filled := engine.MakeDirty[int64](a, p.cells), p.filled()
	switch {
	case filled == 0:
	case p.integers != nil:
		for i, position := range p.values.Int32()[p.first:][:filled] {
			values[i] = p.integers[position]
		}
	case p.dictionary != nil || !readIntegers(values[:filled], p.values, p.first):
		return nil
	}
	spread(values, filled, p.levels, p.full)
	levels := a.Bytes(p.cells)
	for i := range levels {
		if levels[i] = 1; p.levels != nil && p.levels[i] != p.full {
			levels[i] = 0
		}
	}
	return &storedCells{form: c.form, values: values, levels: levels, room: a.Bytes(longestTime * p.cells)[:0]}
}

// readIntegers fills dst with a page's values from one on, and reports whether they fit.
func readIntegers(dst []int64, values encoding.Values, first int) (fit bool) {
	switch values.Kind() {
	case encoding.Int32:
		for i, value := range values.Int32()[first:][:len(dst)] {
			dst[i] = int64(value)
		}
	case encoding.Int64:
		copy(dst, values.Int64()[first:][:len(dst)])
	case encoding.Double:
		for i, value := range values.Double()[first:][:len(dst)] {
			dst[i] = int64(math.Float64bits(value))
		}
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
	for i := 0; i < len(s.values) && !s.spelled; i++ {
		var text []byte
		if s.levels[i] != 0 {
			text = s.spell(s.room, s.values[i])
			s.room = text[len(text):]
		}
		s.texts[i] = mem.View(text)
	}
	s.spelled = true
	return s.texts
}
