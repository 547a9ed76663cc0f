package orderby

import (
	"encoding/binary"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// Ordering is a column to order rows by.
type Ordering struct {
	Column engine.Column
	// Field names the column in errors. If its type is text, the cells are ordered as text even if they look like
	// numbers or dates.
	Field engine.Field
	// Reverse puts the highest first. Empty cells are last either way.
	Reverse bool
}

// Keys returns one key per row, whose bytes compare as the rows do in the natural order of these columns.
func Keys(b *engine.Batch, zone *time.Location, by ...Ordering) ([]string, error) {
	columns, texts := *b, engine.MakeDirty[[]string](b.Arena, len(by))
	columns.Columns = engine.MakeDirty[engine.Column](b.Arena, len(by))
	for c := range by {
		columns.Columns[c] = by[c].Column
		texts[c] = columns.Texts(c)
	}
	keys, builder := engine.MakeDirty[string](b.Arena, b.Len), b.Arena.Builder()
	for row := range keys {
		key := builder.Bytes
		for c := range by {
			o, start := &by[c], len(key)
			// This is Column.AppendNatural taken apart: copying the column for each cell would slow a sort down.
			text, plain := texts[c][row], true
			if o.Field.Type == engine.TextType {
				key = scalar.AppendTextKey(key, text)
			} else {
				key, plain = scalar.AppendPlainKey(key, text, zone)
			}
			if !plain {
				var err error
				if key, err = o.Column.Notation(row).AppendKey(key, text, zone); err != nil {
					return nil, columns.CellError(row, c, o.Field.Name, err)
				}
			}
			if o.Reverse && key[start] != scalar.EmptyKey {
				for i := start; i < len(key); i++ {
					key[i] = ^key[i]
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
