// Package format is how a Go program reads and writes tables as CSV, TSV, JSON, xlsx and Parquet.
package format

import (
	"context"
	"io"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
)

type (
	// Settings settle what a file leaves in doubt, such as its Delimiter, Sheet, Decimal or DateOrder. The zero value
	// works everything out from the file.
	Settings = format.Settings
	// Skipped is a part of a file that is not in its table, such as a title or a total row.
	Skipped = format.Skipped
	// HeaderRow is the line of a header, or [NoHeader].
	HeaderRow = format.HeaderRow
	// RowCount is a number of rows in digits, for SkipFirst and SkipLast.
	RowCount = format.RowCount
)

// NoHeader is the HeaderRow of a file whose first line is data.
const NoHeader = format.NoHeader

// File is a table that is open for reading.
type File format.File

// Open opens a file and reads as far as its header. Its extension gives the format.
func Open(path string, s Settings) (*File, error) {
	f, err := format.Open(path, s)
	return (*File)(f), err
}

// OpenContext is [Open] within limits, which stops when ctx ends. JSON and xlsx are parsed whole to find their
// columns, so opening them can take a while.
func OpenContext(ctx context.Context, path string, s Settings, limits table.Limits) (*File, error) {
	f, err := format.OpenContext(ctx, path, s, limits)
	return (*File)(f), err
}

// OpenReader is [Open] for bytes that go by a name. Closing the file does not close r.
func OpenReader(name string, r io.Reader, s Settings) (*File, error) {
	f, err := format.OpenReader(name, r, s)
	return (*File)(f), err
}

// Stream returns the rows. They can be read any number of times until the file is closed.
func (f *File) Stream() table.Stream { return handle.Of((*format.File)(f).Stream()) }

// Skipped returns what was left out of the rows that have been read.
func (f *File) Skipped() []Skipped { return (*format.File)(f).Skipped() }

// Close releases the file.
func (f *File) Close() error { return (*format.File)(f).Close() }

// Write writes a stream in the format that is named, such as "csv.gz", or in that of a file's name.
func Write(run *table.Run, w io.Writer, nameOrFormat string, s table.Stream) error {
	return format.Write((*engine.Run)(run), w, nameOrFormat, handle.Rows(s))
}
