package fetch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// export writes an extract's export if that is due. The journal remembers that it is, so a kill cannot lose it.
func (op *operation) export(stream *config.Stream, o *Outcome) {
	if !o.ExportDue || stream.Export == "" {
		return
	}
	ref, path := extracts.Ref{Stream: stream.Name, Number: o.Number}, stream.ExportPath(o.Entry, op.Zone)
	err := op.writeExport(stream, o, path)
	if err == nil {
		err = op.Library.Store.Exported(op.ctx, ref)
	}
	if err != nil {
		op.sideErrors = append(op.sideErrors, &ExportError{ref, path, err})
		return
	}
	o.ExportDue = false
}

// finishExport writes an export that an earlier fetch left undone.
func (op *operation) finishExport(stream *config.Stream, x *extracts.Extract) {
	if x != nil && x.ExportDue && stream.Export != "" {
		op.export(stream, op.noteUnchanged(x))
	}
}

// finishExports writes all exports that earlier fetches left undone, oldest first.
func (f *fetcher) finishExports() error {
	view, err := f.writer.View()
	if err != nil || f.stream.Export == "" {
		return err
	}
	entries, err := view.Entries()
	for _, e := range slices.Backward(entries) {
		if e.ExportDue {
			x, err := view.Extract(e.Number, 0)
			if err != nil {
				return err
			}
			f.finishExport(f.stream, x)
		}
	}
	return err
}

// mayWrite reports whether an extract's export is to be written, given the other extracts whose export has that name.
// Of those, the newest has the file. But two files of a source are not versions of each other, so neither may take the
// other's place under a dated name.
func (op *operation) mayWrite(stream *config.Stream, view *extracts.View, own extracts.Entry, path string) (bool, error) {
	const longestDay = 25 * time.Hour
	others, err := view.Since(own.Date.Add(-longestDay))
	newest := true
	for _, e := range others {
		if e.Number == own.Number || e.Status != extracts.Completed || stream.ExportPath(e, op.Zone) != path {
			continue
		}
		a, b := own.Received.Path, e.Received.Path
		if siblings := a != b && stream.SourceMatches(op.Dir, a) && stream.SourceMatches(op.Dir, b); !siblings || !stream.ExportIsDated() {
			newest = newest && extracts.NewestFirst(own, e) < 0
		} else if !e.ExportDue {
			return false, fmt.Errorf("%s would replace %s in %s; put {extract} in the name of the export",
				own.Received.Name, e.Received.Name, path)
		}
	}
	return newest && err == nil, err
}

// checkNotFetched refuses an export that would replace the file being fetched.
func (op *operation) checkNotFetched(path string) error {
	if export, err := os.Stat(op.Path(path)); err == nil && os.SameFile(export, op.fetched) {
		return errs.Usagef("the export %s would replace the file being fetched; fetch a copy of it, or rename the export", path)
	}
	return nil
}

func (op *operation) writeExport(stream *config.Stream, o *Outcome, path string) error {
	view, err := op.Library.View(stream.Name)
	if err != nil {
		return err
	}
	if write, err := op.mayWrite(stream, view, o.Entry, path); !write {
		return err
	}
	if err := op.checkNotFetched(path); err != nil {
		return err
	}
	x, err := view.Extract(o.Number, 0)
	if err != nil {
		return err
	}
	file := op.Path(path)
	if err := durable.OnDisk(filepath.Dir(file)).MakeFolder("."); err != nil {
		return errors.Unwrap(err) // without the words about the store
	}
	run := engine.NewRun(op.ctx, op.Limits)
	defer run.Close()
	var writer format.Writer
	if err := writer.WriteFile(run, file, "", x.Table()); err != nil {
		return err
	}
	o.Exported, o.Respelled = path, writer.Respelled
	return nil
}
