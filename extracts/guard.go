package extracts

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// ErrEmptyPull is wrapped by the error for an extract without rows that would remove some.
var ErrEmptyPull = errors.New("an outage can look like that")

// CheckHistory returns an error if the draft, which [Draft.WriteParts] has filled, would remove rows that may not be
// meant to go. It judges as if all extracts had come in the order of their dates.
func (d *Draft) CheckHistory(run *engine.Run) error {
	view, err := d.writer.View()
	if err != nil || view.rule == nil {
		return err
	}
	if freed, err := view.IsFreed(d.Number); freed || err != nil {
		return cmp.Or(err, fmt.Errorf("%s cannot be replaced, because %w rows that it may have replaced; fetch the file "+
			"with a later date", Name(d.Stream, d.Number), ErrFreed))
	}
	if before := d.Previous; d.Rows == 0 && !d.AllowEmpty && before != nil && before.Rows > 0 {
		return d.emptyError(before.Rows)
	}
	if view.rule.By == "" || view.rule.Gaps != "" && d.Rows > 0 {
		return nil
	}
	others, err := view.layers(func(e Entry) bool { return e.Number != d.Number })
	if err != nil {
		return err
	}
	at, _ := slices.BinarySearchFunc(others, d.Entry, func(r *record, e Entry) int { return NewestFirst(e, r.Entry) })
	h, err := view.layOverSaved(*view.rule, others[:at], run.Workers)
	if err != nil {
		return err
	}
	if err := h.lay(run, d.writer); err != nil {
		return err
	}
	if d.Rows == 0 && !d.AllowEmpty && d.Window.IsSet() && len(view.rule.Within) == 0 && h.table.RowsIn(d.Window) > 0 {
		return d.emptyError(h.table.RowsIn(d.Window))
	}
	return d.checkGaps(run, h, others[at:])
}

func (d *Draft) emptyError(removed int64) error {
	return fmt.Errorf("%s has no rows and would remove %s from the history, but %w",
		Name(d.Stream, d.Number), phrase.Count(removed, "row"), ErrEmptyPull)
}

// checkGaps lays the draft and the later extracts over h, and looks for a gap in the draft or over its rows.
func (d *Draft) checkGaps(run *engine.Run, h *History, later []*record) (err error) {
	if err := h.table.Lay(run, d.layer(d.list)); err != nil {
		return err
	}
	if h.pending, err = openEach(later, run.Workers, h.view.open); err != nil {
		return err
	}
	if err := h.lay(run, d.writer); err != nil {
		return err
	}
	for _, gap := range h.table.Gaps {
		if gap.Older == d.Number || gap.Later == d.Number {
			return h.table.GapError(gap)
		}
	}
	return nil
}
