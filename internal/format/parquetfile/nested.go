package parquetfile

import (
	"errors"
	"io"
	"math"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/weft/weft/internal/engine"
)

var errUneven = errors.New("the parts of a list or a map do not fit together")

// isCollection reports whether a column is a list or a map. Either is read as JSON text.
func isCollection(c *parquet.Column) bool { return c.Repeated() || wrapsRepeated(c) }

func wrapsRepeated(c *parquet.Column) bool { return len(c.Columns()) == 1 && c.Columns()[0].Repeated() }

// entry is a leaf's value as JSON, with the levels that say where in its row it belongs.
type entry struct {
	json                   []byte
	repetition, definition int
}

// cursor reads one leaf's entries in a row group.
type cursor struct {
	column
	pages   parquet.Pages
	entries []entry
}

// assembler puts the rows of a list or a map together again from its leaves.
type assembler struct {
	cursors map[*parquet.Column]*cursor
	err     error // the first; from then on every leaf seems to have ended
}

// decodeCollection sends one row group's cells of a list or a map.
func (t *Table) decodeCollection(c column, group parquet.RowGroup, send func(page) error) error {
	const pageBytes = 256 << 10
	root, a := c.node, assembler{cursors: map[*parquet.Column]*cursor{}}
	eachLeaf(root, func(leaf *parquet.Column) {
		a.cursors[leaf] = &cursor{column: t.scalarColumn(leaf), pages: group.ColumnChunks()[leaf.Index()].Pages()}
	})
	defer eachLeaf(root, func(leaf *parquet.Column) { _ = a.cursors[leaf].pages.Close() })
	for a.peek(root) != nil {
		data, offsets := []byte(nil), []uint32{0}
		for len(data)+len(offsets) < pageBytes && a.peek(root) != nil {
			start := len(data)
			data = a.field(data, root)
			if string(data[start:]) == "null" {
				data = data[:start]
			}
			offsets = append(offsets, uint32(len(data)))
		}
		if a.err != nil {
			break
		}
		if len(data) > math.MaxUint32 {
			return errors.New("a list or a map is too long for a cell")
		}
		rows := len(offsets) - 1
		stored := parquet.ByteArrayType.NewPage(0, rows, encoding.ByteArrayValues(data, offsets))
		if err := send(page{form: &form{cellSize: len(data)/rows + 1}, stored: stored, cells: rows}); err != nil {
			return err
		}
	}
	return a.err
}

func eachLeaf(c *parquet.Column, visit func(*parquet.Column)) {
	if c.Leaf() {
		visit(c)
	}
	for _, child := range c.Columns() {
		eachLeaf(child, visit)
	}
}

// field appends a column's next value, which may be null or repeated.
func (a *assembler) field(dst []byte, c *parquet.Column) []byte {
	if c.Repeated() {
		return append(a.items(append(dst, '['), c, a.value), ']')
	}
	if a.skipsAbsent(c) {
		return append(dst, "null"...)
	}
	return a.value(dst, c)
}

// value appends one occurrence of a column.
func (a *assembler) value(dst []byte, c *parquet.Column) []byte {
	switch {
	case c.Leaf():
		return append(dst, a.take(c)...)
	case wrapsRepeated(c):
		return a.collection(dst, c.Columns()[0])
	}
	dst = append(dst, '{')
	for i, child := range c.Columns() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = a.field(append(append(dst, quoted(child.Name())...), ':'), child)
	}
	return append(dst, '}')
}

// collection appends a list or a map without the group that Parquet wraps each of its items in.
func (a *assembler) collection(dst []byte, item *parquet.Column) []byte {
	switch parts := item.Columns(); {
	case len(parts) == 1:
		element := func(dst []byte, _ *parquet.Column) []byte { return a.field(dst, parts[0]) }
		return append(a.items(append(dst, '['), item, element), ']')
	case len(parts) == 2 && parts[0].Name() == "key" && parts[1].Name() == "value":
		return append(a.items(append(dst, '{'), item, a.pair), '}')
	}
	return a.field(dst, item)
}

func (a *assembler) pair(dst []byte, item *parquet.Column) []byte {
	key := a.field(nil, item.Columns()[0])
	if len(key) == 0 || key[0] != '"' {
		key = quoted(string(key))
	}
	return a.field(append(append(dst, key...), ':'), item.Columns()[1])
}

// items appends each occurrence of a repeated column, with commas between them.
func (a *assembler) items(dst []byte, c *parquet.Column, item func([]byte, *parquet.Column) []byte) []byte {
	if a.skipsAbsent(c) {
		return dst
	}
	for {
		dst = item(dst, c)
		if next := a.peek(c); next == nil || next.repetition < c.MaxRepetitionLevel() {
			return dst
		}
		dst = append(dst, ',')
	}
}

// skipsAbsent moves past a column that is null or has no items, for which each of its leaves has one entry.
func (a *assembler) skipsAbsent(c *parquet.Column) bool {
	if next := a.peek(c); next != nil && next.definition >= c.MaxDefinitionLevel() {
		return false
	}
	eachLeaf(c, func(leaf *parquet.Column) { a.take(leaf) })
	return true
}

func (a *assembler) take(leaf *parquet.Column) []byte {
	next := a.peek(leaf)
	if next == nil {
		if a.err == nil {
			a.err = errUneven
		}
		return nil
	}
	a.cursors[leaf].entries = a.cursors[leaf].entries[1:]
	return next.json
}

// peek returns the next entry of a column's first leaf, or nil at its end.
func (a *assembler) peek(c *parquet.Column) *entry {
	for !c.Leaf() {
		c = c.Columns()[0]
	}
	cur := a.cursors[c]
	for len(cur.entries) == 0 && a.err == nil {
		if a.err = cur.fill(); errors.Is(a.err, io.EOF) {
			a.err = nil
			return nil
		}
	}
	if a.err != nil {
		return nil
	}
	return &cur.entries[0]
}

func (c *cursor) fill() error {
	stored, err := c.pages.ReadPage()
	if err != nil {
		return err
	}
	defer parquet.Release(stored)
	values, err := readValues(stored, make([]parquet.Value, stored.NumValues()))
	for _, v := range values {
		text, err := c.asJSON(v)
		if err != nil {
			return err
		}
		c.entries = append(c.entries, entry{text, v.RepetitionLevel(), v.DefinitionLevel()})
	}
	return err
}

func (c column) asJSON(v parquet.Value) ([]byte, error) {
	switch {
	case v.IsNull():
		return []byte("null"), nil
	case c.spell == nil && !utf8.Valid(v.ByteArray()):
		return nil, errNotText
	case c.spell == nil:
		return quoted(string(v.ByteArray())), nil
	}
	text := c.spell(nil, &v)
	if (c.Native == engine.NumberType || c.Native == engine.BoolType) && jsontext.Value(text).IsValid() {
		return text, nil
	}
	return quoted(string(text)), nil
}

func quoted(text string) []byte {
	// Cells have been checked, and a bad byte in a name becomes U+FFFD, as it does in the header.
	json, _ := jsontext.AppendQuote(nil, text)
	return json
}
