// Package parquetfile reads and writes tables as Parquet.
package parquetfile

import (
	"fmt"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
)

// Table is an open file. The fields of a struct are columns of their own, such as "address.city".
// Lists and maps are JSON text.
type Table struct {
	name    string
	file    *parquet.File
	columns []column
}

type column struct {
	engine.Field
	node  *parquet.Column // a leaf, a list or a map
	spell speller         // nil for text
}

// Open reads the file's description.
func Open(source *input.Source) (_ *Table, err error) {
	t := &Table{name: source.Name}
	defer t.contain(&err)
	bytes, err := source.Whole()
	if err != nil {
		return nil, err
	}
	t.file, err = parquet.OpenFile(bytes, bytes.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.ReadBufferSize(64<<10))
	if err != nil {
		return nil, t.damaged(err)
	}
	if !rowsAddUp(t.file) {
		return nil, t.damaged(errRowCount)
	}
	t.addColumns(t.file.Root())
	if len(t.columns) == 0 || len(t.columns) > input.MaxColumns {
		return nil, fmt.Errorf("%s has %d columns; write it again with 1 to %d", t.name, len(t.columns), input.MaxColumns)
	}
	return t, nil
}

func rowsAddUp(file *parquet.File) bool {
	left := file.NumRows()
	for _, group := range file.RowGroups() {
		if group.NumRows() < 0 || group.NumRows() > left {
			return false
		}
		left -= group.NumRows()
	}
	return left == 0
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
		case isCollection(node):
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
	native, spell := spellerOf(leaf.Type(), strings.HasPrefix(t.file.Metadata().CreatedBy, creator+" "))
	return column{engine.Field{Native: native}, leaf, spell}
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
	p := &pass{Table: t, wanted: wanted, groups: t.file.RowGroups(), stop: make(chan struct{})}
	defer p.close()
	return run.Produce(visit, func(a *engine.Arena) (_ engine.Task, err error) {
		defer t.contain(&err)
		first := p.done + 1
		pages, rows, err := p.next(a, run.BatchBytes)
		if rows == 0 {
			return nil, err
		}
		return func() (*engine.Batch, error) {
			b := engine.NewBatch(a, int(rows))
			if err := p.addCells(b, pages); err != nil {
				return nil, err
			}
			b.From(source, first)
			return b, nil
		}, nil
	})
}
