// Package table is how a Go program hands rows to weft and takes them back. Every string and slice that it returns
// is the caller's to keep.
package table

import (
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
)

type (
	// Header lists the columns of a table. Names returns their names, and Find the position of one.
	Header = engine.Header
	// Field is one column: its Name, and its Type if a script has computed it.
	Field = engine.Field
	// Limits are the resources of a run: Memory in bytes, Workers, and SpillDir. The zero value has the defaults.
	Limits = engine.Limits
	// DataError is a bad cell, with its file, line and column.
	DataError = engine.DataError
)

// NewHeader returns the header of columns with these names.
func NewHeader(names ...string) Header { return engine.NewHeader(names...) }

// Run is one execution of some streams, with the memory and the temporary files that it holds.
type Run engine.Run

// NewRun returns a run that stops when ctx ends. Close it.
func NewRun(ctx context.Context, limits Limits) *Run { return (*Run)(engine.NewRun(ctx, limits)) }

// Close removes the run's temporary files.
func (r *Run) Close() { (*engine.Run)(r).Close() }

// Stream is a table that is made as it is read. Its field Header has the columns.
type Stream handle.Stream

// FromRows returns a stream of these rows, which must not change while it is in use. In errors, the first row is
// line 2 of name. Reading it fails if a row does not have one cell of UTF-8 for each column.
func FromRows(name string, header Header, rows [][]string) Stream {
	for i, row := range rows {
		if len(row) != len(header) || slices.ContainsFunc(row, func(cell string) bool { return !utf8.ValidString(cell) }) {
			err := fmt.Errorf("%s:%d: the row must have %d cells of UTF-8, one for each column", name, i+2, len(header))
			return handle.Of(handle.Failing(header, err))
		}
	}
	return handle.Of(engine.FromRows(name, header, rows))
}

// Each calls visit with the rows, on several cores at once and in no set order unless visit comes from [InOrder].
func (s Stream) Each(run *Run, visit Visit) error {
	return handle.Rows(s).Each((*engine.Run)(run), handle.Visit(visit))
}

// Respell returns a stream with its numbers and dates as weft writes them: 2.206 from a German file becomes 2206.
func Respell(s Stream) Stream { return handle.Of(format.Respell(handle.Rows(s)).Rows()) }

// Collect returns all rows of a stream, respelled. They do not count towards the run's memory.
func Collect(run *Run, s Stream) ([][]string, error) {
	return engine.Collect((*engine.Run)(run), handle.Rows(Respell(s)))
}

// Visit receives a stream's batches. No batch is empty.
type Visit func(*Batch) error

// InOrder makes visit see one batch at a time, in row order.
func InOrder(visit Visit) Visit {
	turn := new(engine.Turn)
	return func(b *Batch) error { return turn.Do(handle.Cells(*b), func() error { return visit(b) }) }
}

// Batch is some consecutive rows of a stream. Its field Len says how many. Call its methods before the [Visit] returns.
type Batch handle.Batch

// Rows returns the cells, row by row.
func (b *Batch) Rows() [][]string { return handle.Cells(*b).Rows() }

// Texts returns the cells of one column.
func (b *Batch) Texts(column int) []string { return handle.Cells(*b).CopyTexts(column) }
