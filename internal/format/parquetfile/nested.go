package parquetfile

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/format/input"
)

var errUneven = errors.New("the parts of a list or a map do not fit together")

// isNested reports whether a column is a list, a map or a variant, whose cells are put together from its leaves.
func isNested(c *parquet.Column) bool { return c.Repeated() || isList(c) || isMap(c) || isVariant(c) }

func isList(c *parquet.Column) bool {
	_, annotated := logicalType(c.Type()).(*format.ListType)
	return annotated && wrapsRepeated(c)
}

// isMap goes by the names where the annotation is missing, since the library drops the one that old writers use.
func isMap(c *parquet.Column) bool {
	if !wrapsRepeated(c) || isList(c) {
		return false
	}
	_, annotated := logicalType(c.Type()).(*format.MapType)
	pair := c.Columns()[0]
	return annotated || len(pair.Columns()) == 2 && (pair.Name() == "map" || pair.Name() == "key_value")
}

func wrapsRepeated(c *parquet.Column) bool { return len(c.Columns()) == 1 && c.Columns()[0].Repeated() }

// assembler makes one row group's cells of a nested column as JSON, by following the levels of its leaves.
type assembler struct {
	root    *parquet.Column
	cursors map[*parquet.Column]*cursor
	memory  account // of the latest pages of JSON
	charged int     // the size that the page being made has been charged up to
	err     error   // the first; from then on every leaf seems to have ended
}

const nestedPageBytes = 256 << 10

func (p *pass) newAssembler(root *parquet.Column, group *rowGroup) *assembler {
	a := &assembler{root: root, cursors: map[*parquet.Column]*cursor{}, memory: account{budget: &p.budget}}
	eachLeaf(root, func(leaf *parquet.Column) {
		a.cursors[leaf] = &cursor{column: p.scalarColumn(leaf), chunk: p.openChunk(group, leaf)}
	})
	return a
}

func (a *assembler) close() {
	for _, c := range a.cursors {
		parquet.Release(c.page)
		c.chunk.close()
	}
	a.memory.close()
}

func (a *assembler) next() (page, error) {
	data, offsets := []byte(nil), []uint32{0}
	a.memory.turnPage()
	a.charged = 0
	for len(data)+len(offsets) < nestedPageBytes && a.peek(a.root) != nil {
		start := len(data)
		switch data = a.field(data, a.root); {
		case string(data[start:]) == "null":
			data = data[:start]
		case len(data) > start && data[start] == '"':
			// A variant that is text or a date needs no quotes in a cell of its own.
			text, err := jsontext.AppendUnquote(nil, data[start:])
			data = append(data[:start], text...)
			a.fail(err)
		}
		a.checkSize(data)
		offsets = append(offsets, uint32(len(data)))
	}
	rows := len(offsets) - 1
	if rows == 0 || a.err != nil {
		return page{}, cmp.Or(a.err, io.EOF)
	}
	values := encoding.ByteArrayValues(data, offsets)
	return page{pageStats: &pageStats{cellSize: len(data)/rows + 1, longest: longestOf(offsets)}, values: values, cells: rows}, nil
}

func (a *assembler) fail(err error) { a.err = cmp.Or(a.err, err) }

// checkSize stops a page of JSON that grows too large. A few bytes of levels can stand for millions of items.
func (a *assembler) checkSize(data []byte) {
	switch {
	case len(data) > input.MaxRecordBytes+nestedPageBytes:
		a.fail(errLongCell)
	case len(data) > a.charged+nestedPageBytes:
		a.fail(a.memory.charge(int64(len(data) - a.charged)))
		a.charged = len(data)
	}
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
	// A repeated column is never null itself, but a struct around it can be.
	if next := a.peek(c); c.Repeated() && next != nil && next.DefinitionLevel() >= c.MaxDefinitionLevel()-1 {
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
		dst, err := a.cursors[c].appendJSON(dst, a.take(c))
		a.fail(err)
		a.checkSize(dst)
		return dst
	case isVariant(c):
		return a.variant(dst, c)
	case isMap(c) && len(c.Columns()[0].Columns()) == 2:
		return append(a.items(append(dst, '{'), c.Columns()[0], a.pair), '}')
	case isList(c) || isMap(c):
		return a.list(dst, c.Columns()[0])
	}
	dst = append(dst, '{')
	for _, child := range c.Columns() {
		dst = a.field(appendKey(dst, child.Name()), child)
	}
	return append(dst, '}')
}

// list appends a list without the group that Parquet wraps each of its items in. Old writers leave that group out,
// which the format's rules tell by the shape and the name of the repeated column.
func (a *assembler) list(dst []byte, item *parquet.Column) []byte {
	parts := item.Columns()
	if len(parts) != 1 || parts[0].Repeated() || item.Name() == "array" || strings.HasSuffix(item.Name(), "_tuple") {
		return a.field(dst, item)
	}
	element := func(dst []byte, _ *parquet.Column) []byte { return a.field(dst, parts[0]) }
	return append(a.items(append(dst, '['), item, element), ']')
}

func (a *assembler) pair(dst []byte, item *parquet.Column) []byte {
	key := a.field(nil, item.Columns()[0])
	if len(key) == 0 || key[0] != '"' {
		key = appendQuoted(nil, string(key))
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
		a.checkSize(dst)
		if next := a.peek(c); next == nil || next.RepetitionLevel() < c.MaxRepetitionLevel() {
			return dst
		}
		dst = append(dst, ',')
	}
}

// skipsAbsent moves past a column that is null or has no items, for which each of its leaves has one entry.
func (a *assembler) skipsAbsent(c *parquet.Column) bool {
	if next := a.peek(c); next != nil && next.DefinitionLevel() >= c.MaxDefinitionLevel() {
		return false
	}
	eachLeaf(c, func(leaf *parquet.Column) { a.take(leaf) })
	return true
}

// take moves past a leaf's next value, which lasts until the leaf is looked at again.
func (a *assembler) take(leaf *parquet.Column) *parquet.Value {
	next := a.peek(leaf)
	if next == nil {
		a.fail(errUneven)
		return new(parquet.Value)
	}
	c := a.cursors[leaf]
	c.values = c.values[1:]
	return next
}

// peek returns the next value of a column's first leaf, or nil at its end.
func (a *assembler) peek(c *parquet.Column) *parquet.Value {
	for !c.Leaf() {
		c = c.Columns()[0]
	}
	cur := a.cursors[c]
	for len(cur.values) == 0 && a.err == nil {
		err := cur.fill()
		if errors.Is(err, io.EOF) {
			return nil
		}
		a.err = err
	}
	if a.err != nil {
		return nil
	}
	return &cur.values[0]
}
