//go:build cgo

package sql

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

func notationsOf(b *engine.Batch, column int) (s scalar.NotationSet) {
	c := b.Columns[column]
	if notation, sole := c.SoleNotation(); sole {
		return scalar.NotationSet{notation}
	}
	for row, text := range b.Texts(column) {
		if text != "" {
			s.Add(c.Notation(row))
		}
	}
	return s
}

// resultNotation returns how to read a text column of the result, whose cells may have passed through unchanged: as the
// inputs' columns of that name are read. If there is none, its numbers may come from any text column.
func resultNotation(inputs []*input, name string) *scalar.Notation {
	var named, texts scalar.NotationSet
	for _, in := range inputs {
		for column, field := range in.rows.Header {
			if sqlName(field.Name) == sqlName(name) {
				named.Add(in.notations[column]...)
			} else if in.types[column].Kind == typing.Text {
				texts = append(texts, in.notations[column]...)
			}
		}
	}
	if named != nil {
		texts = named
	}
	return &scalar.Notation{Decimal: texts.Agreed().Decimal, Order: named.Agreed().Order}
}
