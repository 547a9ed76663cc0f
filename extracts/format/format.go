// Package format is how a Go program reads and writes tables as CSV, TSV, JSON, xlsx and Parquet.
package format

import (
	"io"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/format"
)

type (
	// File is a table that is open for reading.
	File = format.File
	// Settings settle what a file leaves in doubt.
	Settings = format.Settings
)

// Open opens a file and reads as far as its header.
func Open(path string, s Settings) (*File, error) { return format.Open(path, s) }

// Write writes a stream in the format that is named, such as "csv.gz", or in that of a file's name.
func Write(run *table.Run, w io.Writer, nameOrFormat string, s table.Stream) error {
	return format.Write(run, w, nameOrFormat, s)
}
