// Package parquetfile reads and writes tables as Parquet.
package parquetfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// maxColumns is the library's limit.
const maxColumns = parquet.MaxColumnIndex + 1

// Table is an open file. The fields of a struct are columns of their own, such as "address.city".
// Lists, maps and variants that hold either are JSON text.
type Table struct {
	name     string
	bytes    *io.SectionReader
	metadata *metadata
	outlines map[format.CompressionCodec]*parquet.File
	columns  []column
}

type column struct {
	engine.Field
	node  *parquet.Column // a leaf, a list, a map or a variant
	spell speller         // nil for text
	form  form
}

// Open reads the file's description.
func Open(source *input.Source) (_ *Table, err error) {
	t := &Table{name: source.Name}
	defer t.contain(&err)
	if t.bytes, err = source.Whole(); err != nil {
		return nil, err
	}
	if t.metadata, err = readMetadata(t.bytes); err != nil {
		return nil, t.damaged(err)
	}
	if n := t.metadata.leaves(); n == 0 || n > maxColumns {
		return nil, fmt.Errorf("%s has %d columns; write it again with 1 to %d", t.name, n, maxColumns)
	}
	if t.outlines, err = t.metadata.outlines(); err != nil {
		return nil, t.damaged(err)
	}
	t.metadata.Schema = nil // each outline has it
	t.addColumns(slices.Collect(maps.Values(t.outlines))[0].Root())
	if len(t.columns) == 0 {
		return nil, t.damaged("its schema has no columns")
	}
	return t, nil
}

// refusal is an error in a file that is sound. It says what to do.
type refusal string

func (r refusal) Error() string { return string(r) }

// explain adds the names of the file and the column to an error.
func (t *Table) explain(c *column, err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		return fmt.Errorf("%s: column %s: %w", t.name, phrase.Quote(c.Name), refused)
	}
	return t.damaged(err)
}

func (t *Table) damaged(cause any) error {
	return fmt.Errorf("%s cannot be read as Parquet: %v; download it again, or set format if it is something else",
		t.name, cause)
}

// contain turns a panic into an error, since the library does not check every number that it finds in a file.
func (t *Table) contain(err *error) {
	if cause := recover(); cause != nil {
		*err = t.damaged(cause)
	}
}

func (t *Table) addColumns(group *parquet.Column) {
	for _, node := range group.Columns() {
		c := column{node: node}
		switch {
		case isNested(node):
		case node.Leaf():
			c = t.scalarColumn(node)
		default:
			t.addColumns(node)
			continue
		}
		c.Name = strings.ToValidUTF8(strings.Join(node.Path(), "."), "\uFFFD")
		t.columns = append(t.columns, c)
	}
}

func (t *Table) scalarColumn(leaf *parquet.Column) column {
	trimmed := strings.HasPrefix(t.metadata.CreatedBy, creator+" ")
	native, spell := spellerOf(leaf.Type(), trimmed)
	float := leaf.Type().Kind() == parquet.Double || leaf.Type().Kind() == parquet.Float
	return column{engine.Field{Native: native, Float: float}, leaf, spell, formOf(leaf.Type(), trimmed)}
}

// Header returns the columns.
func (t *Table) Header() engine.Header {
	header := make(engine.Header, len(t.columns))
	for i, c := range t.columns {
		header[i] = c.Field
	}
	return header
}

// Each makes a pass over the rows. A row's line is its number, counting from 1.
func (t *Table) Each(run *engine.Run, source *engine.Source, visit engine.Visit) error {
	return t.EachOf(engine.Positions(len(t.columns)), run, source, visit)
}

// EachOf is [Table.Each] that unpacks only some columns, and leaves the others empty.
func (t *Table) EachOf(wanted []int, run *engine.Run, source *engine.Source, visit engine.Visit) error {
	if len(wanted) == 0 {
		wanted = []int{0} // so that the rows that the file claims to have are there
	}
	p := newPass(run, t, wanted)
	defer p.close()
	return run.Produce(visit, func(a *engine.Arena) (_ engine.Task, err error) {
		defer t.contain(&err)
		first := p.done + 1
		pages, rows, err := p.next(a, run.BatchBytes)
		if rows == 0 {
			return nil, err
		}
		return func() (*engine.Batch, error) {
			b := engine.NewBatch(a, rows)
			if err := p.addCells(b, pages, first); err != nil {
				return nil, err
			}
			b.From(source, first)
			return b, nil
		}, nil
	})
}
