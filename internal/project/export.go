package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/format"
	"github.com/weft/weft/extracts/table"
)

// exportPath fills in the export setting for an extract.
func (s *Stream) exportPath(e extracts.Entry, zone *time.Location) string {
	date := e.Date.In(zone)
	return strings.NewReplacer(
		"{stream}", s.Name, "{extract}", strconv.Itoa(e.Number),
		"{date}", date.Format(time.DateOnly), "{time}", date.Format("150405"),
	).Replace(s.Export)
}

func (s *Stream) checkExport(store string) error {
	if s.Export == "" {
		return nil
	}
	sample := s.exportPath(extracts.Entry{}, time.UTC)
	fromStore, err := filepath.Rel(store, sample)
	fetchedAgain, _ := filepath.Match(filepath.Clean(s.Source), filepath.Clean(sample))
	switch {
	case strings.ContainsAny(sample, "{}"):
		return fmt.Errorf("export %q has an unknown placeholder; use {stream}, {extract}, {date} or {time}", s.Export)
	case !filepath.IsLocal(sample):
		return fmt.Errorf(`export %q leaves the project's folder; write a path inside it, such as "out/{stream}.csv"`, s.Export)
	case err == nil && filepath.IsLocal(fromStore):
		return fmt.Errorf(`export %q is inside the store; write a path such as "out/{stream}.csv"`, s.Export)
	case fetchedAgain:
		return fmt.Errorf(`export %q matches the stream's source, which would fetch it again; write a path such as `+
			`"out/{stream}.csv"`, s.Export)
	}
	return nil
}

// CheckOutput refuses a file that would overwrite a part of the store.
func (p *Project) CheckOutput(path string) error {
	dir, _ := filepath.Abs(filepath.Dir(path))
	dir, _ = filepath.EvalSymlinks(dir)
	store, _ := filepath.EvalSymlinks(p.StoreDir)
	inside, _ := filepath.Rel(store, dir)
	if stream, _, _ := strings.Cut(inside, string(filepath.Separator)); store != "" && p.Streams[stream] != nil {
		return Wrongf("%s is inside the store's folder of %q, which only weft may change; write it elsewhere", path, stream)
	}
	return nil
}

// export writes an extract's export if that is due. The journal remembers that it is, so a kill cannot lose it.
func (c *cycle) export(stream *Stream, o *Outcome) {
	if !o.ExportDue || stream.Export == "" {
		return
	}
	ref, path := extracts.Ref{Stream: stream.Name, Number: o.Number}, stream.exportPath(o.Entry, c.Zone)
	written, err := c.writeExport(stream, o.Entry, path)
	if err == nil {
		err = c.Library.Store.Exported(c.ctx, ref)
	}
	if err != nil {
		c.mishaps = append(c.mishaps, &ExportError{ref.String(), path, err})
		return
	}
	if o.ExportDue = false; written {
		o.Exported = path
	}
}

// finishExport writes an export that an earlier fetch left undone.
func (c *cycle) finishExport(stream *Stream, x *extracts.Extract) {
	if x != nil && x.ExportDue && stream.Export != "" {
		outcome := c.note(x.Manifest)
		outcome.Unchanged = true
		c.export(stream, outcome)
	}
}

// writeExport leaves the file alone if it belongs to a newer extract, as it may after a backfill or a rerun.
func (c *cycle) writeExport(stream *Stream, e extracts.Entry, path string) (written bool, err error) {
	view, err := c.Library.View(stream.Name)
	if err != nil {
		return false, err
	}
	later, err := view.Since(e.Date)
	if err != nil || slices.ContainsFunc(later, func(other extracts.Entry) bool {
		return other.Status == extracts.Completed && extracts.NewestFirst(other, e) < 0 &&
			stream.exportPath(other, c.Zone) == path
	}) {
		return false, err
	}
	x, err := view.Extract(e.Number, 0)
	if err != nil {
		return false, err
	}
	if err := os.MkdirAll(filepath.Dir(c.Path(path)), fs.ModePerm); err != nil {
		return false, err
	}
	run := table.NewRun(c.ctx, c.Limits)
	defer run.Close()
	if err := format.WriteFile(run, c.Path(path), "", x.Table()); err != nil {
		return false, err
	}
	return true, syncExport(c.Path(path))
}

// syncExport puts a file on disk before the journal says that it is written, unless its reader has taken it already.
func syncExport(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil
	}
	return errors.Join(file.Sync(), file.Close())
}
