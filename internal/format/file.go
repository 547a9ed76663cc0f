// Package format reads and writes tables as CSV, TSV, JSON, xlsx and Parquet.
//
// A file is read as it was downloaded or saved: its separator, titles, total rows and footer are worked out, and
// whatever is truly ambiguous is an error that names the setting that settles it. Nothing is decided on a sample.
// An ambiguous row or cell starts another pass over the whole source, and a clean file never pays for one.
package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/jsonrows"
	"github.com/weft/weft/internal/format/typedcsv"
)

// ErrNoRecords is wrapped by the error for JSON that rightly has no rows, and so names no columns.
var ErrNoRecords = jsonrows.ErrNoRecords

// File is a table that is open for reading.
type File struct {
	header  engine.Header
	source  *engine.Source
	reader  reader
	given   *input.Source
	bytes   *input.Source // those of given, or of its member if it is an archive
	ahead   *input.Lookahead
	closers []io.Closer
}

// Open opens a file and reads as far as its header.
func Open(path string, s Settings) (*File, error) {
	return OpenContext(context.Background(), path, s, engine.Limits{})
}

// OpenContext is [Open] within a context and limits, which matter because JSON and xlsx are parsed whole to find
// their columns. Neither applies once the file is open.
func OpenContext(ctx context.Context, path string, s Settings, limits engine.Limits) (*File, error) {
	file, err := os.Open(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot read %s: %w; check the path", path, failed.Err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		_ = file.Close()
		return nil, fmt.Errorf("cannot read %s: it is a folder; name a file in it", path)
	}
	return OpenOwned(ctx, path, file, s, limits)
}

// OpenOwned is [OpenReaderContext] for a reader that is closed with the result, or at once after an error.
func OpenOwned(ctx context.Context, name string, file io.ReadCloser, s Settings, limits engine.Limits) (*File, error) {
	f, err := OpenReaderContext(ctx, name, file, s, limits)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	f.closers = append(f.closers, file)
	return f, nil
}

// OpenReader is [Open] for bytes that go by a name, whose extension gives the format. [File.Close] does not close r.
//
// JSON, xlsx, and any r without ReadAt and Seek are copied to a private file as they are read. A [File] is opened
// before any run and may serve several, so the copy is in the system's temporary folder, and not in a run's SpillDir.
func OpenReader(name string, r io.Reader, s Settings) (*File, error) {
	return OpenReaderContext(context.Background(), name, r, s, engine.Limits{})
}

// OpenReaderContext is [OpenReader] within a context and limits, as [OpenContext] is.
func OpenReaderContext(ctx context.Context, name string, r io.Reader, s Settings, limits engine.Limits) (*File, error) {
	choices, err := s.parse()
	if err != nil {
		return nil, err
	}
	given := input.New(name, r)
	f := &File{given: given, bytes: given, ahead: new(input.Lookahead), closers: []io.Closer{given}}
	run := engine.NewRun(ctx, limits)
	defer run.Close()
	f.ahead.Follow(run)
	err = f.open(s, choices)
	if err != nil && ctx.Err() == nil {
		err = cmp.Or(checkNotWebPage(f.bytes), err)
	}
	if err != nil {
		err = f.unlessChanged(err)
		_ = f.Close()
		return nil, err
	}
	f.header = withUsableNames(f.reader.Header())
	f.source = &engine.Source{Name: f.bytes.Name, Notations: f.notations(choices)}
	return f, nil
}

func (f *File) open(s Settings, c choices) error {
	named, err := f.unzip(s)
	if err != nil {
		return err
	}
	k := kind{format: format{open: openTyped}}
	if named != typedcsv.Format {
		if k, err = kindOf(f.bytes.Name, named); err != nil {
			return err
		}
	}
	f.reader, err = k.open(opening{c, f.bytes, k.compression, f.ahead})
	if closer, ok := f.reader.(io.Closer); ok && err == nil {
		f.closers = append(f.closers, closer)
	}
	return err
}

// withUsableNames trims names, and makes up those that are missing or repeated.
func withUsableNames(header engine.Header) engine.Header {
	for i := range header {
		header[i].Name = strings.Clone(strings.TrimSpace(header[i].Name))
	}
	return header.Unique()
}

// Stream returns the rows. They can be read any number of times until the file is closed.
func (f *File) Stream() engine.Rows {
	s := engine.Rows{Header: f.header, Repeatable: true, Bytes: f.bytes.Size()}
	s.Each = func(run *engine.Run, visit engine.Visit) error {
		f.ahead.Follow(run)
		return f.pass(run, visit)
	}
	if byColumn, ok := f.reader.(columnar); ok {
		s.Project = func(columns []int) engine.Rows {
			some := s
			some.Project = nil
			some.Each = func(run *engine.Run, visit engine.Visit) error {
				f.ahead.Follow(run)
				return f.unlessChanged(byColumn.EachOf(columns, run, f.source, visit))
			}
			return some
		}
	}
	return s
}

func (f *File) pass(run *engine.Run, visit engine.Visit) error {
	return f.unlessChanged(f.reader.Each(run, f.source, visit))
}

// Skipped is one kind of thing in a file that was not taken for data.
type Skipped = delimited.Skipped

// Skipped returns what was left out. It is complete once the rows have been read.
func (f *File) Skipped() []Skipped {
	if text, ok := f.reader.(laidOut); ok {
		return text.Skipped()
	}
	return nil
}

// unlessChanged reports a file that was written to while it was read, which explains whatever else went wrong.
func (f *File) unlessChanged(err error) error { return cmp.Or(f.given.Verify(), err) }

// Close releases the file, and removes any copy of it.
func (f *File) Close() error {
	var err error
	for _, closer := range f.closers {
		err = errors.Join(err, closer.Close())
	}
	f.closers = nil
	return err
}
