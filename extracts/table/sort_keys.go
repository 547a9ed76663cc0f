package table

import "time"

// Ordering is a column to order rows by.
type Ordering struct {
	Column Column
	// Field names the column in errors. If its type is text, the cells are ordered as text even if they look like
	// numbers or dates.
	Field Field
	// Reverse puts the highest first. Empty cells are last either way.
	Reverse bool
}

// OrderKeys returns one key per row, whose bytes compare as the rows do in the natural order of these columns.
func (b *Batch) OrderKeys(zone *time.Location, by ...Ordering) ([]string, error) {
	columns, texts := *b, MakeDirty[[]string](b.Arena, len(by))
	columns.Columns = MakeDirty[Column](b.Arena, len(by))
	for c := range by {
		columns.Columns[c] = by[c].Column
		texts[c] = columns.Texts(c)
	}
	keys, builder := MakeDirty[string](b.Arena, b.Len), b.Arena.Builder()
	for row := range keys {
		key := builder.Bytes
		for c := range by {
			o, start := &by[c], len(key)
			var err error
			if o.Field.Type == TextType {
				key = AppendTextKey(key, texts[c][row])
			} else if key, err = o.Column.AppendNatural(key, row, texts[c][row], zone); err != nil {
				return nil, columns.CellError(row, c, o.Field.Name, err)
			}
			if o.Reverse && key[start] != EmptyKey {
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

// TextsOf is [Batch.Texts] for a column that has not been added.
func (b *Batch) TextsOf(column Column) []string {
	alone := *b
	alone.Columns = []Column{column}
	return alone.Texts(0)
}

// KeyType returns what the cell with this key was read as: a number, a date, text, or Untyped if it is empty.
func KeyType(key string) Type {
	switch key[0] {
	case EmptyKey:
		return Untyped
	case textKey:
		return TextType
	case dateKey:
		return DateType
	}
	return NumberType
}
