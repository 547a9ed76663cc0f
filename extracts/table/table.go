// Package table is how a Go program hands rows to weft and takes them back.
package table

import (
	"context"

	"github.com/weft/weft/internal/engine"
)

type (
	// Stream is a table that is made as it is read.
	Stream = engine.Rows
	// Header is the columns of a table.
	Header = engine.Header
	// Batch is some consecutive rows of a stream.
	Batch = engine.Batch
	// Visit receives a stream's batches.
	Visit = engine.Visit
	// Run is one execution of some streams.
	Run = engine.Run
	// Limits are the resources of a run.
	Limits = engine.Limits
	// DataError is a bad cell, with its file, line and column.
	DataError = engine.DataError
)

// NewRun returns a run that stops when ctx ends. Close it.
func NewRun(ctx context.Context, limits Limits) *Run { return engine.NewRun(ctx, limits) }

// NewHeader returns the header of untyped columns with these names.
func NewHeader(names ...string) Header { return engine.NewHeader(names...) }

// FromRows returns a stream of these rows. Errors about them give the name.
func FromRows(name string, header Header, rows [][]string) Stream {
	return engine.FromRows(name, header, rows)
}

// Collect returns all rows of a stream.
func Collect(run *Run, s Stream) ([][]string, error) { return engine.Collect(run, s) }

// InOrder makes visit see one batch at a time, in row order.
func InOrder(visit Visit) Visit { return engine.InOrder(visit) }
