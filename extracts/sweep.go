package extracts

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/history"
)

// sweep removes the parts that no revision lists, and the files that keep_days has freed.
func (w *Writer) sweep() error {
	view, err := w.View()
	if err != nil {
		return err
	}
	freed, err := view.freed()
	if err != nil {
		return err
	}
	entries, err := view.Entries()
	if err := cmp.Or(err, view.checkEnd()); err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, e := range entries {
		for revision := 1; revision <= e.Revision; revision++ {
			if err := w.sweepRevision(view, e.Number, revision, freed, needed); err != nil && !errors.Is(err, ErrDeleted) {
				return err
			}
		}
	}
	dir := path.Join(w.stream, partsDir)
	names, err := w.store.fs.Files(dir)
	for _, name := range names {
		if _, ok := needed[name]; !ok && strings.HasSuffix(name, packedSuffix) {
			err = cmp.Or(err, w.store.fs.RemoveAll(path.Join(dir, name)))
		}
	}
	return durable.Failed(err)
}

func (w *Writer) sweepRevision(view *View, number, revision int, freed freedExtracts, needed map[string]bool) error {
	x, err := view.Extract(number, revision)
	if err != nil {
		return err
	}
	parts, err := x.neededParts(freed, needed)
	for _, part := range parts {
		needed[partFile(part.Digest)] = true
	}
	if err != nil || !freed.has(number, revision) {
		return err
	}
	if x.Received.Kept != "" {
		err = w.store.fs.RemoveAll(path.Join(w.stream, x.Received.Kept))
	}
	return cmp.Or(err, w.store.fs.RemoveAll(x.path(dataFile)), w.store.fs.RemoveAll(x.path(indexFile)))
}

// neededParts returns the parts that must be there for a revision, in any layout. It adds the files of its pages to
// pages, and leaves out the parts of those that were there before.
func (x *Extract) neededParts(freed freedExtracts, pages map[string]bool) (needed []history.Part, err error) {
	files, err := x.store.fs.Files(x.path(""))
	if err != nil {
		return nil, err
	}
	lists := slices.DeleteFunc(files, func(name string) bool { return !strings.HasPrefix(name, extraListPrefix) })
	if x.Layout != nil {
		lists = append(lists, listFile)
	}
	left, isFreed := freed[x.Number], freed.has(x.Number, x.Revision)
	for _, file := range lists {
		// A list for a later layout was made after the rest was freed.
		if !isFreed || x.Revision == left.Revision && file != left.List && file != listFile && !left.lostRows() {
			list, err := x.readList(file, pages)
			if needed = append(needed, list.Parts...); err != nil {
				return nil, err
			}
			continue
		}
		list, err := x.readList(file, nil)
		if err != nil {
			return nil, err
		}
		for _, digest := range list.Pages {
			// False keeps the page's file, without saying that its parts have been counted.
			if _, listed := pages[pageFile(digest)]; !listed {
				pages[pageFile(digest)] = false
			}
		}
		for i := 0; x.Revision == left.Revision && file == left.List && i < len(left.Kept); i++ {
			needed = append(needed, list.Parts[left.Kept[i]])
		}
	}
	return needed, nil
}

// sweepStream sweeps a stream that has parts, under its lock.
func (s *Store) sweepStream(ctx context.Context, stream string) error {
	if there, err := s.fs.Exists(path.Join(stream, partsDir)); !there {
		return err
	}
	w, err := s.Lock(ctx, stream)
	if err != nil {
		return err
	}
	defer w.Close()
	return w.sweepUnlessDamaged()
}

// sweepUnlessDamaged leaves all files if a damaged one might list them. That is for verify to report.
func (w *Writer) sweepUnlessDamaged() error {
	err := w.sweep()
	if _, damaged := errors.AsType[*DamageError](err); damaged {
		return nil
	}
	return err
}
