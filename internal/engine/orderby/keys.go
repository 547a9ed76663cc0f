package orderby

import (
	"encoding/binary"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// Order is the natural order of some columns. Empty cells are last, also in reverse.
type Order struct {
	// Header names the columns in errors. Those whose type is text are ordered as text, even if they look like numbers or dates.
	Header  engine.Header
	Columns []int
	// Reverse is nil, or has a flag for each column that puts its highest first.
	Reverse []bool
	Zone    *time.Location
}

// Keys returns one key per row, whose bytes compare as the rows do.
func (o Order) Keys(b *engine.Batch) ([]string, error) {
	texts := engine.MakeDirty[[]string](b.Arena, len(o.Columns))
	for i, column := range o.Columns {
		texts[i] = b.Texts(column)
	}
	keys, builder := engine.MakeDirty[string](b.Arena, b.Len), b.Arena.Builder()
	for row := range keys {
		key := builder.Bytes
		for i, column := range o.Columns {
			// This is Column.AppendNatural taken apart: copying the column for each cell would slow a sort down.
			start, text, plain := len(key), texts[i][row], true
			if o.Header[column].Type == engine.TextType {
				key = scalar.AppendTextKey(key, text)
			} else {
				key, plain = scalar.AppendPlainKey(key, text, o.Zone)
			}
			if !plain {
				var err error
				if key, err = b.Columns[column].Notation(row).AppendKey(key, text, o.Zone); err != nil {
					return nil, b.CellError(row, column, o.Header[column].Name, err)
				}
			}
			if o.Reverse != nil && o.Reverse[i] && key[start] != scalar.EmptyKey {
				for at := start; at < len(key); at++ {
					key[at] = ^key[at]
				}
			}
		}
		builder.Bytes = key
		keys[row] = builder.Done()
	}
	return keys, nil
}

// PositionKeys returns keys that compare as these positions do.
func PositionKeys(a *engine.Arena, positions []uint64) []string {
	keys, bytes := engine.MakeDirty[string](a, len(positions)), a.Bytes(8*len(positions))
	for i, position := range positions {
		binary.BigEndian.PutUint64(bytes[8*i:], position)
		keys[i] = mem.View(bytes[8*i : 8*i+8])
	}
	return keys
}

// KeyType returns what the cell with this key was read as: a number, a date, text, or Untyped if it is empty.
func KeyType(key string) engine.Type {
	switch key[0] {
	case scalar.EmptyKey:
		return engine.Untyped
	case scalar.TextKey:
		return engine.TextType
	case scalar.DateKey:
		return engine.DateType
	}
	return engine.NumberType
}
