// Package jsonrows reads and writes tables as JSON Lines, or as one array of objects.
//
// The columns are all the names that any object has, so they are known only at the end of the file. It is therefore
// parsed when it is opened, on every core, into blocks of CSV in a spool, and each pass over the rows reads those.
package jsonrows

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/scalar"
)

// Objects that share few names make a table far larger than their file. Past both limits it is refused.
const (
	maxSparseCells  = 100_000_000
	maxCellsPerByte = 20
)

// ErrNoRecords is wrapped by the error for an empty array.
var ErrNoRecords = errors.New("the array of records is empty, so the columns are not known")

// Table is the objects of one file.
type Table struct {
	name    string
	columns []column
	spool   input.Spool
	bytes   int64

	mu     sync.Mutex
	rows   int64
	blocks []block
	known  map[string]int
}

// block is some rows in the spool: their CSV, and then how many lines each is past the one before.
type block struct {
	order   [2]int // the piece, and the block within it
	at      input.Extent
	csvSize int
	columns []int // the table's column for each of its own
}

// Open reads text that is UTF-8 without a byte-order mark.
func Open(name string, open input.Opener, ahead *input.Lookahead) (*Table, error) {
	text, err := open()
	if err != nil {
		return nil, err
	}
	defer text.Close()
	t := &Table{name: name, known: map[string]int{}}
	var pieces *splitter
	err = ahead.Do(func(run *engine.Run) error {
		// JSON takes about twice the room of the same rows in CSV.
		pieces = &splitter{name: name, r: input.Until(run.Context(), text), size: 2 * run.BatchBytes, line: 1}
		return t.load(run, pieces)
	})
	if err == nil && t.rows == 0 && pieces.array != nil {
		err = input.ErrorAt(name, 1, "%w", ErrNoRecords)
	}
	if cells := t.rows * int64(len(t.columns)); err == nil && cells > max(maxSparseCells, maxCellsPerByte*t.bytes) {
		err = fmt.Errorf("%s: its %d objects have %d different names, so the table would be nearly all empty cells, "+
			"which is past the limit; write each row as one object whose names are the columns", name, t.rows, len(t.columns))
	}
	if err == nil && len(t.columns) == 0 {
		err = input.ErrorAt(name, 1, "the file is empty; it needs at least one object with a name")
	}
	if err != nil {
		_ = t.Close()
		return nil, err
	}
	t.putInOrder()
	return t, nil
}

func (t *Table) load(run *engine.Run, s *splitter) error {
	pieces := 0
	return run.Produce(nil, func(a *engine.Arena) (engine.Task, error) {
		text, err := s.next(a)
		if len(text.text) == 0 {
			return nil, err
		}
		pieces, t.bytes = pieces+1, t.bytes+int64(len(text.text))
		order := [2]int{pieces, 0}
		return func() (*engine.Batch, error) {
			return nil, parse(t.name, text, func(p *parser) error {
				order[1]++
				return t.add(order, p)
			})
		}, nil
	})
}

func (t *Table) add(order [2]int, p *parser) (err error) {
	data, previous := p.padded(), int64(0)
	k := block{order: order, csvSize: len(data)}
	for _, r := range p.rows {
		data, previous = binary.AppendVarint(data, r.line-previous), r.line
	}
	if k.at, err = t.spool.Append(data); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range p.columns {
		i, ok := t.known[c.name]
		if !ok {
			i = len(t.columns)
			if i == input.MaxColumns {
				return tooManyNames(t.name)
			}
			t.known[c.name], t.columns = i, append(t.columns, column{name: c.name})
		}
		t.columns[i].kinds |= c.kinds
		k.columns = append(k.columns, i)
	}
	t.blocks, t.rows = append(t.blocks, k), t.rows+int64(len(p.rows))
	return nil
}

// putInOrder undoes the order in which the cores happened to finish: columns go by their first appearance.
func (t *Table) putInOrder() {
	slices.SortFunc(t.blocks, func(a, b block) int { return cmp.Or(a.order[0]-b.order[0], a.order[1]-b.order[1]) })
	var columns []column
	moved := slices.Repeat([]int{-1}, len(t.columns))
	for _, k := range t.blocks {
		for own, i := range k.columns {
			if moved[i] < 0 {
				moved[i], columns = len(columns), append(columns, t.columns[i])
			}
			k.columns[own] = moved[i]
		}
	}
	t.columns, t.known = columns, nil
}

// Header returns the columns.
func (t *Table) Header() engine.Header {
	header := make(engine.Header, len(t.columns))
	for i, c := range t.columns {
		header[i].Name = c.name
		switch c.kinds &^ thousandths {
		case numbers:
			header[i].Native = engine.NumberType
		case booleans:
			header[i].Native = engine.BoolType
		}
	}
	return header
}

// HoldsNumbers reports whether a column has a bare number such as 1.234, whose point no text beside it can outvote.
func (t *Table) HoldsNumbers(column int) bool { return t.columns[column].kinds&thousandths != 0 }

// Each makes a pass over the rows.
func (t *Table) Each(run *engine.Run, source *engine.Source, visit engine.Visit) error {
	return run.ProduceN(visit, len(t.blocks), func(a *engine.Arena, i int) (*engine.Batch, error) {
		k := t.blocks[i]
		data, err := t.spool.Load(a, k.at)
		if err != nil {
			return nil, err
		}
		b, err := delimited.ParseBlock(a, data[:k.csvSize], len(k.columns)+1)
		if err != nil {
			return nil, err
		}
		own := &engine.Source{Name: source.Name, Notations: slices.Repeat([]*scalar.Notation{scalar.PlainNotation}, len(k.columns)+1)}
		columns := slices.Repeat(b.Columns[len(k.columns):], len(t.columns))
		for from, to := range k.columns {
			columns[to], own.Notations[from] = b.Columns[from], source.Notations[to]
		}
		b.FromLines(own, readLines(a, data[k.csvSize:], b.Len))
		b.Columns = columns
		return b, nil
	})
}

func readLines(a *engine.Arena, steps []byte, rows int) []int64 {
	lines, line := engine.MakeDirty[int64](a, rows), int64(0)
	for i := range lines {
		step, size := binary.Varint(steps)
		line, steps = line+step, steps[size:]
		lines[i] = line
	}
	return lines
}

// Close removes the spool.
func (t *Table) Close() error { return t.spool.Close() }
