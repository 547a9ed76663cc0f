//go:build cgo

package sql

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

func addNotations(s *scalar.NotationSet, b *engine.Batch, column int) {
	c := b.Columns[column]
	if notation, sole := c.SoleNotation(); sole {
		s.Add(notation)
		return
	}
	for row, text := range b.Texts(column) {
		if text != "" {
			s.Add(c.Notation(row))
		}
	}
}

// resultNotation returns how to read a text column of the result, whose cells may have passed through unchanged: as the
// inputs' columns of that name are read. If there is none, its numbers may come from any text column.
func resultNotation(inputs []*input, name string) *scalar.Notation {
	var named, texts scalar.NotationSet
	for _, in := range inputs {
		for column, field := range in.rows.Header {
			if sqlName(field.Name) == sqlName(name) {
				named.Add(in.notations[column]...)
			} else if in.types[column].kind == textKind {
				texts = append(texts, in.notations[column]...)
			}
		}
	}
	if named != nil {
		texts = named
	}
	return &scalar.Notation{Decimal: texts.Agreed().Decimal, Order: named.Agreed().Order}
}
