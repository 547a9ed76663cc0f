package fetch

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/config"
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

// writeExport leaves the file alone if it belongs to a newer extract, as it may after a backfill or a rerun.
func (c *cycle) writeExport(stream *config.Stream, o *Outcome, path string) error {
	view, err := c.Library.View(stream.Name)
	if err != nil {
		return err
	}
	later, err := view.Since(o.Date)
	ownsFile := func(e extracts.Entry) bool {
		return e.Status == extracts.Completed && extracts.NewestFirst(e, o.Entry) < 0 && stream.ExportPath(e, c.Zone) == path
	}
	if err != nil || slices.ContainsFunc(later, ownsFile) {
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
