package destination

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/xlsx"
)

// fileSystem is where files lie: this machine, a bucket or a server. It may be used for several files at once.
type fileSystem interface {
	// put makes a path hold what write produces, whole and synced, or leaves it as it was.
	put(ctx context.Context, path string, write func(io.Writer) error) error
	// get copies a file to w. If there is none, it copies nothing.
	get(ctx context.Context, path string, w io.Writer) error
	// remove removes a file, if there is one.
	remove(ctx context.Context, path string) error
	close()
}

// unlessMissing returns an error, unless it says that there is no such file.
func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// files is the destination of all that is not a table. It is the function that connects to the file system.
type files func(*engine.Run, *Target) (fileSystem, error)

func (connect files) Send(run *engine.Run, to *Target, data Data) (receipt Receipt, err error) {
	if len(data.Rows.Header) == 0 {
		return receipt, errors.New("the result has no columns; keep at least one")
	}
	w := &fileWriter{Target: to, closeInputs: data.CloseInputs}
	if w.system, err = connect(run, to); err != nil {
		return receipt, err
	}
	defer w.system.close()
	if to.SplitBy == "" {
		receipt.Respelled, err = w.write(run, to.file, data.Rows, false)
		return receipt, err
	}
	// How a column is respelled depends on all its cells, so that comes before the split.
	respeller := format.Respell(data.Rows)
	receipt.Split, err = w.split(run, respeller.Rows())
	receipt.Respelled = respeller.Columns()
	return receipt, err
}

// locateFile finds the server, the path and the format of a target that is no table.
func (t *Target) locateFile() (err error) {
	if t.file = t.address; t.Path() == "" {
		if t.server, err = remote.Parse(t.address, &t.secrets); err != nil {
			return err
		}
		if t.file = t.server.Path; strings.Contains(t.file, "?") {
			return errors.New("has a ? in its path; leave out any parameters")
		}
	}
	t.format, err = format.ToWrite(filepath.Base(t.file), t.Format)
	return t.secrets.HideError(err)
}

// fileWriter writes the files of one target.
type fileWriter struct {
	*Target
	system      fileSystem
	closeInputs func()
}

// write writes one file, or one sheet of it, and returns the columns that it has respelled.
func (w *fileWriter) write(run *engine.Run, path string, rows engine.Rows, isRespelled bool) ([]string, error) {
	if w.Sheet != "" {
		respeller := format.Respell(rows)
		if !isRespelled {
			rows = respeller.Rows()
		}
		err := w.withWorkbook(run, path, func(old *xlsx.Existing) error {
			return w.system.put(run.Context(), path, func(out io.Writer) error { return xlsx.WriteSheet(run, out, rows, w.Sheet, old) })
		})
		return respeller.Columns(), err
	}
	writer := format.Writer{AsTyped: isRespelled}
	err := w.system.put(run.Context(), path, func(out io.Writer) error {
		if w.closeInputs != nil {
			defer w.closeInputs()
		}
		return writer.Write(run, out, w.format, rows)
	})
	return writer.Respelled, err
}

// remove removes what [fileWriter.write] has written.
func (w *fileWriter) remove(run *engine.Run, path string) error {
	ctx := run.Context()
	if w.Sheet == "" {
		return w.system.remove(ctx, path)
	}
	return w.withWorkbook(run, path, func(old *xlsx.Existing) error {
		if old == nil {
			return nil
		}
		err := w.system.put(ctx, path, func(out io.Writer) error { return xlsx.RemoveSheet(ctx, out, w.Sheet, old) })
		if errors.Is(err, xlsx.ErrOnlySheet) {
			return w.system.remove(ctx, path)
		}
		return err
	})
}

// withWorkbook calls change with a copy of the workbook at a path, or with nil if there is none. Meanwhile no other
// stream of the store changes that workbook, in any process.
func (w *fileWriter) withWorkbook(run *engine.Run, path string, change func(old *xlsx.Existing) error) error {
	place := w.server.Host + path
	if w.Path() != "" {
		place = durable.FollowLinks(path)
	}
	// Workbooks share 256 locks, or dated names would leave ever more of them.
	name := durable.DigestOf([]byte(strings.ToLower(place))).XXH128[:2]
	unlock, err := durable.OnDisk(w.StateDir).Lock(run.Context(), "locks/"+name)
	if err != nil {
		return err
	}
	defer unlock()
	old := &input.Spool{Dir: run.SpillDir}
	defer old.Close()
	if err := w.system.get(run.Context(), path, old); err != nil {
		return fmt.Errorf("cannot read the workbook's other sheets: %w", err)
	}
	if old.Size() == 0 {
		return change(nil)
	}
	return change(&xlsx.Existing{Name: filepath.Base(path), Bytes: old.Reader()})
}
