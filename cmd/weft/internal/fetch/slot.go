package fetch

import (
	"cmp"
	"fmt"
	"time"

	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/extracts"
)

// committedSlot returns the extract that a slot has already, or nil. With a source, a slot has one for each file.
func (f *fetcher) committedSlot(date time.Time, d source.Delivery) (*extracts.Entry, error) {
	if !f.request.Scheduled {
		return nil, nil
	}
	slot, err := f.Slot(f.stream.Name, date)
	if slot == nil || f.stream.Source == "" {
		return slot, err
	}
	if f.fromFolder() {
		slot = nil
	}
	own, err := f.extractWhere(date, func(e extracts.Entry) bool {
		return e.Status == extracts.Completed && e.Scheduled && e.Date.Equal(date) && e.Received.Path == d.About.Path
	})
	return cmp.Or(own, slot), err
}

// extractWhere returns the stream's newest extract that fits and is not dated before since, or nil.
func (f *fetcher) extractWhere(since time.Time, fits func(extracts.Entry) bool) (*extracts.Entry, error) {
	view, err := f.writers[f.stream.Name].View()
	if err != nil {
		return nil, err
	}
	return view.NewestSince(since, fits)
}

// replaces reports whether a file for a committed slot is to become a new revision. If not, the fetch is over.
func (f *fetcher) replaces(slot *extracts.Entry, b *build, incoming *extracts.Incoming) (bool, error) {
	if err := incoming.Finish(); err != nil {
		return false, err
	}
	switch {
	case slot.Received.Digest == b.Received.Digest && (slot.Window == b.Window || !f.request.Window.IsSet()):
		return false, f.unchanged(slot)
	case !f.request.Replace:
		return false, fmt.Errorf("the slot %s is already committed as %s, from other bytes or days; to replace it, "+
			"fetch again with --replace", slot.Date.In(f.Zone).Format(time.RFC3339), extracts.Name(b.Stream, slot.Number))
	}
	return true, nil
}

// unchanged reports a slot's extract.
func (f *fetcher) unchanged(slot *extracts.Entry) error {
	x, err := f.Extract(extracts.Name(f.stream.Name, slot.Number))
	if err != nil {
		return err
	}
	f.noteUnchanged(x)
	return nil
}

// checkSlotFree keeps a failed fetch from becoming a second extract of a slot that has been fetched since. A source
// folder is exempt, because each of its files is an extract.
func (op *operation) checkSlotFree(old *extracts.Extract) error {
	if old.Status == extracts.Completed || !old.Scheduled || op.Streams[old.Stream].Source != "" {
		return nil
	}
	slot, err := op.Slot(old.Stream, old.Date)
	if slot == nil || slot.Number == old.Number {
		return err
	}
	return fmt.Errorf("the slot %s of %s has since been committed as %s; rerun that one",
		old.Date.Format(time.RFC3339), old.Name, extracts.Name(old.Stream, slot.Number))
}
