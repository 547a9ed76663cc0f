package extracts

import (
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// Restatement is one day of a history, as it stood after one of the extracts that cover it.
type Restatement struct {
	Extract *Extract
	Rows    engine.Rows
	// Changed says that the extract has changed the day.
	Changed bool
}

// Restatements calls visit for each extract that covers a day, oldest first. The rows last only as long as the call.
// There are none unless the stream has a history by day.
func (h *History) Restatements(run *engine.Run, day string, visit func(Restatement) error) error {
	if h.view == nil || h.By == "" {
		return nil
	}
	replay, err := h.view.layOver(history.State{}, h.table.Rule, h.layers, run.Workers)
	if err != nil {
		return err
	}
	layers, err := replay.pendingLayers(run, nil)
	if err != nil {
		return err
	}
	table, last := replay.table, ""
	for i, layer := range layers {
		if err := table.Lay(run, layer); err != nil {
			return err
		}
		var now history.Day
		if table.RowsIn(history.Window{From: day, To: day}) > 0 {
			pieces := slices.DeleteFunc(slices.Clone(table.Pieces), func(p history.Piece) bool { return p.Day != day })
			now = (&history.State{Pieces: pieces}).Days()[0]
		}
		covers := layer.Window.Has(day) || slices.ContainsFunc(layer.Parts, func(p history.Part) bool { return p.Day == day })
		if changed := now.Digest != last; changed || covers {
			if err := visit(Restatement{replay.pending[i], table.Rows(now.Pieces, false), changed}); err != nil {
				return err
			}
		}
		last = now.Digest
	}
	return nil
}
