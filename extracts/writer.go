package extracts

import (
	"cmp"
	"context"
	"path"

	"github.com/weft/weft/internal/durable"
)

// Writer is the right to make a stream's extracts, which one goroutine of one process has at a time.
type Writer struct {
	store  *Store
	stream string
	unlock func()
}

// Lock waits for the right to make a stream's extracts, and clears away what a killed writer left. Close the result.
func (s *Store) Lock(ctx context.Context, stream string) (*Writer, error) {
	if err := CheckName(stream); err != nil {
		return nil, err
	}
	unlock, err := s.fs.Lock(ctx, stream)
	if err != nil {
		return nil, err
	}
	w := &Writer{s, stream, unlock}
	if err := w.sweep(); err != nil {
		unlock()
		return nil, err
	}
	return w, nil
}

// Close gives up the right.
func (w *Writer) Close() { w.unlock() }

// View returns the stream as it is now.
func (w *Writer) View() (*View, error) { return w.store.View(w.stream) }

// Begin starts a revision of an extract, or with number 0 the next extract. Close the result.
func (w *Writer) Begin(number int) (*Draft, error) {
	view, err := w.View()
	if err != nil {
		return nil, err
	}
	d := &Draft{writer: w, Manifest: Manifest{FormatVersion: FormatVersion, Stream: w.stream}}
	d.Number, d.Revision = view.NextNumber(), 1
	if number != 0 {
		before, err := view.mustFind(number, 0)
		if err != nil {
			return nil, err
		}
		d.Number, d.Revision, d.Received = number, before.Revision+1, before.Received
	}
	if err := cmp.Or(view.journal.checkNoFolder(d.Number, d.Revision), view.journal.checkLength()); err != nil {
		return nil, err
	}
	if err := w.store.fs.MakeDraftFolder(d.staged("")); err != nil {
		return nil, err
	}
	return d, nil
}

// sweep removes drafts. A draft is built inside staging/NAME and moved out to NAME just before its line is added to
// the journal, so what is left in staging also names the folders that may have been moved and never committed.
func (w *Writer) sweep() error {
	drafts, err := w.store.fs.Folders(path.Join(w.stream, stagingDir))
	if err != nil || len(drafts) == 0 {
		return durable.Failed(err)
	}
	view, err := w.View()
	if err != nil {
		return err
	}
	if err := view.journal.checkLength(); err != nil {
		return err // a draft may have been committed after all
	}
	for _, name := range drafts {
		if err := w.removeUncommitted(view, name); err != nil {
			return err
		}
		if err := w.store.fs.RemoveAll(path.Join(w.stream, stagingDir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) removeUncommitted(view *View, name string) error {
	number, revision, ok := parseFolder(name)
	if !ok {
		return nil
	}
	if committed, err := view.find(number, revision); committed != nil || err != nil {
		return err
	}
	return w.store.fs.RemoveAll(folder(w.stream, number, revision))
}
