package extracts

import (
	"context"
	"fmt"
	"slices"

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
		changed := *r // the journal counts the due exports from its lines as they were
		if edit(&changed.Entry); !slices.Equal(changed.Tags, r.Tags) {
			if err := view.checkNeedsNoFreedRows(ctx, map[int]*record{r.Number: &changed}); err != nil {
				return fmt.Errorf("the tags of %s cannot be changed: %w", ref, err)
			}
		}
		return view.addLines(0, changed)
	})
}

// Tag adds and removes tags of an extract, and returns those that it then has.
func (s *Store) Tag(ctx context.Context, ref Ref, add, remove []string) (now tags.Set, err error) {
	if err := tags.Check(add...); err != nil {
		return nil, err
	}
	err = s.update(ctx, ref, func(e *Entry) {
		now = e.Tags.With(add...).Without(remove...)
		e.Tags = now
	})
	return now, err
}

// SetExportDue asks that an extract's export be written again, or notes that it has been.
func (s *Store) SetExportDue(ctx context.Context, ref Ref, due bool) error {
	return s.update(ctx, ref, func(e *Entry) { e.ExportDue = due })
}
