// Package blocks stores a table as plain CSV, cut into blocks of whole rows, and an index of those blocks.
//
// The index gives each block's checksum, so that a part of the file can be read and trusted alone, its key ranges, so
// that a join can skip it, and the notations of its cells, so that 1.234 reads as it did in the file that it came from.
package blocks

import (
	"bytes"
	"io"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/output"
)

// Column is a stored column, with what it takes to read its cells as they read before they were stored.
type Column struct {
	engine.Field
	// Notations has one entry if all ambiguous cells read alike. If it has more, the index says which holds in each row.
	Notations []Notation `json:"habits,omitempty"`
}

// Header returns the columns' names and types.
func Header(columns []Column) engine.Header {
	header := make(engine.Header, len(columns))
	for i, column := range columns {
		header[i] = column.Field
	}
	return header
}

// Columns is the reverse of [Header].
func Columns(header engine.Header) (columns []Column) {
	for _, field := range header {
		columns = append(columns, Column{Field: field})
	}
	return columns
}

// Written describes a table that has been written.
type Written struct {
	Columns []Column
	Rows    int64
	// Count is the number of blocks.
	Count int
	Index []byte
}

// Write runs a stream into a data file. Each batch becomes a block.
func Write(run *engine.Run, data io.Writer, rows engine.Rows) (Written, error) {
	if _, err := data.Write(HeaderLine(rows.Header)); err != nil {
		return Written{}, err
	}
	index := &indexBuilder{Written: Written{Columns: Columns(rows.Header)}, columns: make([]columnIndex, len(rows.Header))}
	type encoded struct {
		block
		csv    []byte
		ranges []engine.KeyRange
		runs   NotationRuns
	}
	err := output.OrderedFunc(run, rows, func(b *engine.Batch) (encoded, error) {
		csv := b.CSV()
		runs, err := NotationsOf(b, csv)
		return encoded{block{size: len(csv), rows: b.Len, lines: countLines(csv), sum: durable.Checksum(csv)}, csv, b.KeyRanges(), runs}, err
	}, func(e encoded) error {
		index.add(e.block, e.ranges, e.runs)
		_, err := data.Write(e.csv)
		return err
	})
	return index.finish(), err
}

func countLines(data []byte) int { return bytes.Count(data, []byte{'\n'}) }

// HeaderLine returns the first line of a data file.
func HeaderLine(header engine.Header) []byte { return engine.AppendLine(nil, header.Names()) }
