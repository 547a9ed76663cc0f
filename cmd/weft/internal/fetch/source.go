package fetch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
)

// delivery returns the one file of a fetch: that of the request, or else that of the stream's source.
func (f *fetcher) delivery(date time.Time) (source.Delivery, error) {
	switch {
	case f.request.Input != nil:
		return source.Reader(f.request.File, f.request.Input), nil
	case f.request.File != "":
		return source.File(f.Dir, f.request.File)
	}
	window, err := f.window(date)
	if err != nil {
		return source.Delivery{}, err
	}
	only, err := source.Pull{Dir: f.Dir, Stream: f.stream, Date: date, Window: window}.Deliveries(f.ctx)
	if err != nil {
		return source.Delivery{}, err
	}
	return only[0], nil
}

// runWithoutRows is [build.run] for a file that has no records, and so names no columns. It takes those of the stream's
// last file, or in a rerun those that it took before.
func (b *build) runWithoutRows(noRecords error) (err error) {
	last := cmp.Or(b.recorded, b.Previous)
	if last == nil || last.Status != extracts.Completed {
		last, err = b.latest()
	}
	if last != nil {
		b.FileColumns = fileColumns(last)
	}
	if len(b.FileColumns) == 0 {
		return cmp.Or(err, fmt.Errorf("%w; rerun this extract once the stream has one with rows", noRecords))
	}
	header, stored := engine.NewHeader(b.FileColumns...), last.Header()
	for i := range header {
		if at := stored.Exact(header[i].Name); at >= 0 {
			header[i].Native, header[i].Float = stored[at].Native, stored[at].Float
		}
	}
	return b.run(func(*engine.Run, dsl.Env) (engine.Rows, error) {
		return engine.FromRows(b.Received.Name, header, nil), nil
	})
}

// fetchEachWindow makes one fetch, or for a backfill one for each step, oldest first. It stops at the first that fails.
func (f *fetcher) fetchEachWindow() error {
	whole, step := f.request.Window, f.request.Step
	if step == 0 {
		return f.fetch()
	}
	first, _ := time.Parse(time.DateOnly, whole.From) // the request has been checked
	for day := first; day.Format(time.DateOnly) <= whole.To; day = day.AddDate(0, 0, step) {
		window := &f.request.Window
		window.From, window.To = day.Format(time.DateOnly), min(day.AddDate(0, 0, step-1).Format(time.DateOnly), whole.To)
		if err := f.fetch(); err != nil {
			return fmt.Errorf("%w\nthe backfill has stopped; to go on, repeat it with --from %s", err, window.From)
		}
	}
	return nil
}

// FailurePath returns the file that has the error of a stream's source, until a fetch gets past that. No extract tells
// of such a failure.
func FailurePath(p *project.Project, stream string) string {
	return filepath.Join(p.StoreDir, stream, "source.error")
}

// fetchAndNoteFailure keeps the file at [FailurePath] up to date, if it can. A scheduler has the error in its queue.
func (f *fetcher) fetchAndNoteFailure() error {
	path, before := FailurePath(f.Project, f.stream.Name), len(f.outcomes)
	err := f.fetchEachWindow()
	gotFile := len(f.outcomes) > before
	misconfigured := errs.IsUsage(err) && !gotFile && f.request.File == "" // as for a variable that is not set
	if errs.Has[*source.Error](err) || misconfigured {
		if !f.request.Once {
			_ = durable.WriteBytes(path, []byte(err.Error()))
		}
	} else if err == nil || gotFile {
		_ = os.Remove(path)
	}
	return err
}
