package extracts

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"path/filepath"

	"github.com/go-git/go-billy/v5"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// Extract is one revision of an extract, ready to be read. Its Entry is up to date, tags included.
type Extract struct {
	Manifest
	// Name is STREAM@N.
	Name string

	streamDir
	line *record
	data *blocks.Table
}

func (v *View) open(r *record) (*Extract, error) {
	x := &Extract{Name: Name(v.knownAs, r.Number), streamDir: v.streamDir, line: r}
	x.Number, x.Revision = r.Number, r.Revision
	name := x.path(manifestFile)
	data, err := x.readFile(name)
	if err != nil {
		return nil, err
	}
	malformed := json.Unmarshal(data, &x.Manifest)
	if err := checkVersion(x.Name, x.FormatVersion); err != nil {
		return nil, err
	}
	if malformed != nil || durable.DigestOf(data) != r.Manifest {
		return nil, x.mismatch(name)
	}
	x.Entry = r.Entry
	x.data = &blocks.Table{
		Name: x.Name, Columns: x.Columns, Rows: x.Rows, Count: x.Blocks, Bytes: x.Data.Bytes,
		ReadIndex: x.readIndex,
		OpenData:  func() (billy.File, error) { return x.openFile(x.path(dataFile)) },
		Damaged:   func(problem string) error { return &DamageError{x.Name, x.path(dataFile), problem} },
	}
	return x, nil
}

// Table returns the extract's rows. Each block or part is checked as it is read.
func (x *Extract) Table() engine.Rows {
	if x.Layout == nil {
		return x.data.Stream()
	}
	return engine.Rows{Header: x.Header(), Repeatable: true, Bytes: x.Data.Bytes, Each: func(run *engine.Run, visit engine.Visit) error {
		t, err := x.ownTable()
		if err != nil {
			return err
		}
		return t.Rows(t.Pieces, false).Each(run, visit)
	}}
}

// Page returns up to count rows from offset on, and reads only their blocks or parts.
func (x *Extract) Page(ctx context.Context, offset int64, count int) ([][]string, error) {
	alone, err := x.Alone()
	if err != nil {
		return nil, err
	}
	run := engine.NewRun(ctx, engine.Limits{Workers: 1})
	defer run.Close()
	return alone.Page(run, offset, count, false)
}

func (x *Extract) path(file string) string {
	return path.Join(folder(x.stream, x.Number, x.Revision), file)
}

// KnownAs returns the extract's stream as its reader calls it, which for a mounted one is MOUNT/STREAM.
func (x *Extract) KnownAs() string { return x.knownAs }

// Folder returns where the revision's files are.
func (x *Extract) Folder() string { return filepath.Join(x.store.dir, x.path("")) }

func (x *Extract) mismatch(file string) error {
	return &DamageError{x.Name, file, durable.ChecksumDiffers}
}

func (x *Extract) openFile(name string) (billy.File, error) {
	file, err := x.store.fs.Open(name)
	return file, x.explainMissing(x.Number, name, err)
}

func (x *Extract) readFile(name string) ([]byte, error) {
	data, err := x.store.fs.ReadFile(name)
	return data, x.explainMissing(x.Number, name, err)
}

func (x *Extract) readIndex() ([]byte, error) {
	if err := x.CheckCompleted(); err != nil {
		return nil, err
	}
	data, err := x.readFile(x.path(indexFile))
	if err == nil && durable.DigestOf(data) != x.Index {
		err = x.mismatch(x.path(indexFile))
	}
	return data, err
}

// CheckCompleted returns an error if the extract has no data.
func (x *Extract) CheckCompleted() error {
	if x.Status != Completed {
		return fmt.Errorf("%s %w", x.Name, ErrNoData)
	}
	return nil
}

// OpenReceived returns the file that the extract was made from, once it has matched its checksum.
func (x *Extract) OpenReceived() (io.ReadSeekCloser, error) {
	if x.Received.Kept == "" {
		return nil, fmt.Errorf("%s was computed from another stream, so it has no file of its own", x.Name)
	}
	if x.Received.Packed {
		return x.openPacked()
	}
	if err := x.checkReceived(); err != nil {
		return nil, err
	}
	return x.openFile(x.receivedPath())
}

// OpenFile is [Extract.OpenReceived] for reading the file as a table.
func (x *Extract) OpenFile(ctx context.Context, settings format.Settings, limits engine.Limits) (*format.File, error) {
	kept, err := x.OpenReceived()
	if err != nil {
		return nil, err
	}
	return format.OpenOwned(ctx, x.Received.Name, kept, settings, limits)
}

func (x *Extract) receivedPath() string { return path.Join(x.stream, x.Received.Kept) }

func (x *Extract) checkReceived() error {
	if x.Received.Packed {
		return x.unpackReceived(io.Discard)
	}
	return x.checkFile(x.receivedPath(), x.Received.Digest)
}

func (x *Extract) checkFile(name string, want Digest) error {
	file, err := x.openFile(name)
	if err != nil {
		return err
	}
	defer file.Close()
	got, err := durable.ReadDigest(file)
	if err == nil && got != want {
		return x.mismatch(name)
	}
	return err
}
