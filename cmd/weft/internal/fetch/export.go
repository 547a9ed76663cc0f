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
func (c *cycle) export(stream *config.Stream, o *Outcome) {
	if !o.ExportDue || stream.Export == "" {
		return
	}
	ref, path := extracts.Ref{Stream: stream.Name, Number: o.Number}, stream.ExportPath(o.Entry, c.Zone)
	err := c.writeExport(stream, o, path)
	if err == nil {
		err = c.Library.Store.Exported(c.ctx, ref)
	}
	if err != nil {
		c.mishaps = append(c.mishaps, &ExportError{ref, path, err})
		return
	}
	o.ExportDue = false
}

// finishExport writes an export that an earlier fetch left undone.
func (c *cycle) finishExport(stream *config.Stream, x *extracts.Extract) {
	if x != nil && x.ExportDue && stream.Export != "" {
		c.export(stream, c.noteUnchanged(x))
	}
}

// finishExports writes all exports that earlier fetches left undone, oldest first.
func (f *fetching) finishExports() error {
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
func (c *cycle) mayWrite(stream *config.Stream, view *extracts.View, own extracts.Entry, path string) (bool, error) {
	const longestDay = 25 * time.Hour
	others, err := view.Since(own.Date.Add(-longestDay))
	newest := true
	for _, e := range others {
		if e.Number == own.Number || e.Status != extracts.Completed || stream.ExportPath(e, c.Zone) != path {
			continue
		}
		a, b := own.Received.Path, e.Received.Path
		if siblings := a != b && stream.SourceMatches(c.Dir, a) && stream.SourceMatches(c.Dir, b); !siblings || !stream.ExportIsDated() {
			newest = newest && extracts.NewestFirst(own, e) < 0
		} else if !e.ExportDue {
			return false, fmt.Errorf("%s would replace %s in %s; put {extract} in the name of the export",
				own.Received.Name, e.Received.Name, path)
		}
	}
	return newest && err == nil, err
}

// checkNotFetched refuses an export that would replace the file being fetched.
func (c *cycle) checkNotFetched(path string) error {
	if export, err := os.Stat(c.Path(path)); err == nil && os.SameFile(export, c.fetched) {
		return errs.Usagef("the export %s would replace the file being fetched; fetch a copy of it, or rename the export", path)
	}
	return nil
}

func (c *cycle) writeExport(stream *config.Stream, o *Outcome, path string) error {
	view, err := c.Library.View(stream.Name)
	if err != nil {
		return err
	}
	if write, err := c.mayWrite(stream, view, o.Entry, path); !write {
		return err
	}
	if err := c.checkNotFetched(path); err != nil {
		return err
	}
	x, err := view.Extract(o.Number, 0)
	if err != nil {
		return err
	}
	file := c.Path(path)
	if err := durable.OnDisk(filepath.Dir(file)).MakeFolder("."); err != nil {
		return errors.Unwrap(err) // without the words about the store
	}
	run := engine.NewRun(c.ctx, c.Limits)
	defer run.Close()
	if err := format.WriteFile(run, file, "", x.Table()); err != nil {
		return err
	}
	o.Exported = path
	o.Misreadings, err = x.Misreadings(run, file, "")
	return err
}
