package extracts

import (
	"cmp"
	"context"
	"path"

	"github.com/weft/weft/internal/durable"
)

// Writer holds a stream's lock, and adds extracts to it.
type Writer struct {
	streamDir
	unlock func()
}

// Lock waits for a stream's lock, and removes what a killed writer left. Close the result.
func (s *Store) Lock(ctx context.Context, stream string) (*Writer, error) {
	if err := CheckName(stream); err != nil {
		return nil, err
	}
	unlock, err := s.fs.Lock(ctx, stream)
	if err != nil {
		return nil, err
	}
	w := &Writer{streamDir{s, stream, stream}, unlock}
	if err := w.removeDrafts(); err != nil {
		unlock()
		return nil, err
	}
	return w, nil
}

// Close releases the lock.
func (w *Writer) Close() { w.unlock() }

// View returns the stream as it is now.
func (w *Writer) View() (*View, error) { return w.reopen() }

// Begin starts a revision of an extract, or with number 0 the next extract. Close the result.
func (w *Writer) Begin(number int) (*Draft, error) {
	view, err := w.View()
	if err != nil {
		return nil, err
	}
	d := &Draft{writer: w, Manifest: Manifest{FormatVersion: formatVersion, Stream: w.stream}}
	d.Number, d.Revision = view.NextNumber(), 1
	if number != 0 {
		if d.Previous, err = view.Extract(number, 0); err != nil {
			return nil, err
		}
		d.Number, d.Revision, d.Received, d.Window = number, d.Previous.Revision+1, d.Previous.Received, d.Previous.Window
	}
	if err := cmp.Or(view.checkNoFolder(d.Number, d.Revision), view.checkLength()); err != nil {
		return nil, err
	}
	if err := w.store.fs.MakeDraftFolder(d.staged("")); err != nil {
		return nil, err
	}
	return d, nil
}

// removeDrafts removes what is in staging, and the folders of the same names and their parts unless they were committed.
func (w *Writer) removeDrafts() error {
	drafts, err := w.store.fs.Folders(path.Join(w.stream, stagingDir))
	if err != nil || len(drafts) == 0 {
		return durable.Failed(err)
	}
	view, err := w.View()
	if err != nil {
		return err
	}
	if err := view.checkLength(); err != nil {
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
	if ok {
		if committed, err := view.find(number, revision); committed != nil || err != nil {
			return err
		}
		if err := w.store.fs.RemoveAll(folder(w.stream, number, revision)); err != nil {
			return err
		}
	}
	if hadParts, err := w.store.fs.Exists(path.Join(w.stream, stagingDir, name, partsDir)); !hadParts {
		return durable.Failed(err)
	}
	return w.sweepUnlessDamaged()
}
