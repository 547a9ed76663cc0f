package parquetfile

import (
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/mem"
)

// cursor reads the values of one leaf of a nested column, with the levels that say where in its row each belongs.
type cursor struct {
	column
	chunk  *chunk
	page   parquet.Page
	reader parquet.ValueReader // of page; nil at its end
	room   [64]parquet.Value
	values []parquet.Value // the part of room that has not been taken
}

// fill reads some more values, which may be none. It returns [io.EOF] after the last.
func (c *cursor) fill() (err error) {
	if c.reader == nil {
		parquet.Release(c.page)
		if c.page, err = c.chunk.next(); err != nil {
			return err
		}
		own := c.page
		if dictionary := own.Dictionary(); dictionary != nil {
			own = dictionary.Page()
		}
		if err := checkReadable(own, c.node.Type()); err != nil {
			return err
		}
		c.reader = c.page.Values()
	}
	n, err := c.reader.ReadValues(c.room[:])
	if c.values = c.room[:n]; errors.Is(err, io.EOF) {
		c.reader, err = nil, nil
	}
	if err != nil {
		return err
	}
	return context.Cause(c.chunk.ctx)
}

// appendJSON appends a value of the column. Numbers and booleans are bare, unless JSON lacks them, as it does NaN.
func (c *column) appendJSON(dst []byte, v *parquet.Value) ([]byte, error) {
	switch {
	case v.IsNull():
		return append(dst, "null"...), nil
	case c.spell == nil && len(v.ByteArray()) > input.MaxRecordBytes:
		return dst, errLongCell
	case c.spell == nil && !utf8.Valid(v.ByteArray()):
		return dst, errNotText
	case c.spell == nil:
		return appendQuoted(dst, mem.View(v.ByteArray())), nil
	}
	start := len(dst)
	dst = c.spell(dst, v)
	text := dst[start:]
	if c.Native == engine.BoolType || c.Native == engine.NumberType && text[len(text)-1] <= '9' {
		return dst, nil
	}
	return appendQuoted(dst[:start], string(text)), nil
}

func appendQuoted(dst []byte, text string) []byte {
	// Cells have been checked, and a bad byte in a name becomes U+FFFD, as it does in the header.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}
