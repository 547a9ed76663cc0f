package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

func checkWindow(w history.Window, computed bool) error {
	if w == (history.Window{}) {
		return nil
	}
	for _, day := range []string{w.From, w.To} {
		if _, err := time.Parse(time.DateOnly, day); err != nil {
			return errors.New("a window needs its first and its last day, as in --from 2026-01-01 --to 2026-01-31")
		}
	}
	switch {
	case w.To < w.From:
		return fmt.Errorf("--to %s is before --from %s; swap them", w.To, w.From)
	case computed:
		return errors.New("a computed stream takes no window; give it to a fetch of the stream that it is computed from")
	}
	return nil
}

// window returns the days that the extract of a date covers. A slot keeps its window unless the request gives another.
func (f *fetcher) window(date time.Time) (history.Window, error) {
	var recorded history.Window
	if f.request.Scheduled {
		slot, err := f.Slot(f.stream.Name, date)
		if err != nil {
			return recorded, err
		}
		if slot != nil && !f.fromFolder() {
			recorded = slot.Window
		}
	}
	return cmp.Or(f.request.Window, recorded, f.stream.Window(date)), nil
}

// store runs the scripts' result into the draft: as parts if the stream is a history, and otherwise as one file.
func (b *build) store(run *engine.Run, rows engine.Rows) error {
	view, err := b.op.Library.View(b.Stream)
	if err != nil {
		return err
	}
	rule := view.HistoryRule()
	switch old := b.recorded; {
	case old != nil && old.Layout == nil, old == nil && !view.IsHistory():
		return b.Write(run, rows)
	case old != nil:
		layout := *old.Layout
		layout.Zone = b.snapshot.Date.Location()
		return b.WriteParts(run, rows, history.Splitting{Layout: layout}, nil)
	case rule == nil:
		return b.storeByDay(run, rows)
	}
	if err := b.checkHistoryColumns(view, rows.Header); err != nil {
		return err
	}
	if err := b.WriteParts(run, rows, history.Splitting{Layout: rule.Layout, Window: b.Window}, nil); err != nil {
		return err
	}
	b.AllowEmpty = b.Rows == 0 && (b.AllowEmpty || b.op.AllowEmpty)
	if err = b.CheckHistory(run); errors.Is(err, extracts.ErrEmptyPull) {
		err = fmt.Errorf("%w; if the rows are really gone, add --allow-empty", err)
	}
	return err
}

// saveHistory spares the readers of a history some work, once it has a new latest extract. They can do without, and
// would report the same error, so none is reported here.
func (b *build) saveHistory() {
	if b.stream.History == nil {
		return
	}
	if latest, _ := b.latest(); latest != nil && (latest.Number == b.Number || b.Revision == 1) {
		run := engine.NewRun(b.op.ctx, b.op.Limits)
		defer run.Close()
		_ = b.writer.SaveHistory(run)
	}
}
