// Package handle hides the engine's values inside those of the public package table, and gets them out again.
//
// Its types have no names of their own, so that Go assigns them to and from table's types without a conversion, while
// their private fields stay out of reach of other modules.
package handle

import (
	"errors"

	"github.com/weft/weft/internal/engine"
)

// Stream is what a table.Stream is made of.
type Stream = struct {
	Header engine.Header
	rows   engine.Rows
}

// Of returns rows as a table.Stream.
func Of(rows engine.Rows) Stream { return Stream{rows.Header, rows} }

// Rows returns the rows of a table.Stream.
func Rows(s Stream) engine.Rows {
	if s.rows.Each == nil || len(s.Header) != len(s.rows.Header) {
		return Failing(s.Header, errors.New("the stream has no rows to go with its header; make it with table.FromRows or format.Open"))
	}
	s.rows.Header = s.Header
	return s.rows
}

// Failing returns rows that give an error when they are read.
func Failing(header engine.Header, err error) engine.Rows {
	return engine.Rows{Header: header, Each: func(*engine.Run, engine.Visit) error { return err }}
}

// Batch is what a table.Batch is made of.
type Batch = struct {
	Len   int
	batch *engine.Batch
}

// Visit returns a table.Visit as the engine calls it. The batch is taken back after each call, since its memory is
// used again.
func Visit[B ~Batch](visit func(*B) error) engine.Visit {
	return func(b *engine.Batch) error {
		lent := B{b.Len, b}
		defer func() { lent = B{Len: b.Len} }()
		return visit(&lent)
	}
}

// Cells returns the engine's batch of a table.Batch.
func Cells(b Batch) *engine.Batch {
	if b.batch == nil {
		panic("weft: a table.Batch was read after its Visit returned; keep its Rows or Texts instead")
	}
	return b.batch
}
