package extracts

import (
	"context"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/tags"
)

// change calls do under the store's lock, with a view that is therefore current.
func (s *Store) change(ctx context.Context, stream string, do func(*View) error) error {
	unlock, err := s.fs.Lock(ctx, ".")
	if err != nil {
		return err
	}
	defer unlock()
	view, err := s.View(stream)
	if err != nil {
		return err
	}
	return do(view)
}

// update changes what the journal says of an extract.
func (s *Store) update(ctx context.Context, ref Ref, edit func(*Entry)) error {
	return s.change(ctx, ref.Stream, func(view *View) error {
		r, err := view.mustFind(ref.Number, 0)
		if err != nil {
			return err
		}
		edit(&r.Entry)
		return view.journal.add(0, *r)
	})
}

// Tag adds and removes tags of an extract, and returns those that it then has.
func (s *Store) Tag(ctx context.Context, ref Ref, add, remove []string) (now tags.Set, err error) {
	if err := tags.Check(add...); err != nil {
		return nil, err
	}
	err = s.update(ctx, ref, func(e *Entry) {
		e.Tags = e.Tags.With(add...).Without(remove...)
		now = e.Tags
	})
	return now, err
}

// Exported notes that an extract's export is no longer due.
func (s *Store) Exported(ctx context.Context, ref Ref) error {
	return s.update(ctx, ref, func(e *Entry) { e.ExportDue = false })
}

// Delete removes extracts with all their revisions. It removes none, and returns a [*NeededError], if an extract that
// would stay was built from one of them.
func (s *Store) Delete(ctx context.Context, refs ...Ref) error {
	_, err := s.remove(ctx, func(l *lineage) ([]Ref, error) {
		for _, ref := range refs {
			if l.records[ref] == nil {
				return nil, notFound(ref.String())
			}
			needed := &NeededError{Extract: ref.String()}
			for _, dependant := range l.dependants(ref) {
				if !slices.Contains(refs, dependant) {
					needed.Dependants = append(needed.Dependants, dependant.String())
				}
			}
			if len(needed.Dependants) > 0 {
				return nil, needed
			}
		}
		return refs, nil
	})
	return err
}

// Prunable returns what [Store.Prune] would remove.
func (s *Store) Prunable(cutoffs map[string]time.Time) ([]Ref, error) {
	l, err := s.lineage()
	if err != nil {
		return nil, err
	}
	return l.prunable(cutoffs)
}

// Prune removes and returns the extracts that are dated before their stream's cutoff, except for each stream's latest
// and those that a kept extract was built from.
func (s *Store) Prune(ctx context.Context, cutoffs map[string]time.Time) ([]Ref, error) {
	return s.remove(ctx, func(l *lineage) ([]Ref, error) { return l.prunable(cutoffs) })
}

func (l *lineage) prunable(cutoffs map[string]time.Time) ([]Ref, error) {
	old := map[Ref]bool{}
	for ref, r := range l.records {
		if cutoff, ok := cutoffs[ref.Stream]; ok && r.Date.Before(cutoff) {
			old[ref] = true
		}
	}
	for stream, view := range l.views {
		for _, newest := range []func() (*Entry, error){view.Latest, view.LatestAttempt} {
			latest, err := newest()
			if err != nil {
				return nil, err
			}
			if latest != nil {
				delete(old, Ref{stream, latest.Number})
			}
		}
	}
	kept := slices.DeleteFunc(slices.Collect(maps.Keys(l.records)), func(ref Ref) bool { return old[ref] })
	for i := 0; i < len(kept) && len(old) > 0; i++ {
		for _, input := range expand(l.records[kept[i]].BuiltFrom) {
			if old[input] {
				delete(old, input)
				kept = append(kept, input)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(old), compareRefs), nil
}

// remove deletes what choose returns: first from the journals, which is final, and then from the disk.
func (s *Store) remove(ctx context.Context, choose func(*lineage) ([]Ref, error)) ([]Ref, error) {
	l, refs, err := s.strikeOut(ctx, choose)
	if err != nil {
		return nil, err
	}
	// This also finishes the work of a delete that was killed.
	for stream := range l.views {
		names, err := s.fs.Folders(stream)
		if err != nil {
			return refs, durable.Failed(err)
		}
		for _, name := range names {
			if number, _, ok := parseFolder(name); ok && l.deleted[Ref{stream, number}] {
				if err := s.fs.RemoveAll(path.Join(stream, name)); err != nil {
					return refs, err
				}
			}
		}
	}
	return refs, nil
}

func (s *Store) strikeOut(ctx context.Context, choose func(*lineage) ([]Ref, error)) (*lineage, []Ref, error) {
	unlock, err := s.fs.Lock(ctx, ".")
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	l, err := s.lineage()
	if err != nil {
		return nil, nil, err
	}
	refs, err := choose(l)
	if err != nil {
		return nil, nil, err
	}
	if len(refs) > 0 {
		// A lost line may be that of an extract which was built from one of them.
		for _, view := range l.views {
			if err := view.checkEnd(); err != nil {
				return nil, nil, err
			}
		}
	}
	lines := map[string][]record{}
	for _, ref := range refs {
		lines[ref.Stream] = append(lines[ref.Stream], record{Entry: l.records[ref].Entry, Deleted: true})
		l.deleted[ref] = true
	}
	for stream, changes := range lines {
		if err := l.views[stream].journal.add(0, changes...); err != nil {
			return nil, nil, err
		}
	}
	return l, refs, nil
}
