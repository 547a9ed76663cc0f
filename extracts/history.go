package extracts

import (
	"cmp"
	"slices"
	"sync"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// History is all that a stream holds as of one of its extracts. For a stream with a history, that is its extracts up to
// that one, laid over each other. For any other stream, and for one computed from a history, it is that extract alone.
// Opening it reads no row.
type History struct {
	// Newest is the last of its extracts.
	Newest *Extract
	Header engine.Header
	// Fingerprint changes if the rows may have.
	Fingerprint string
	// By is the column by whose days it is stored, and Keys are those by which its rows are replaced, if any.
	By   string
	Keys []string

	view   *View     // nil if it is one extract alone
	layers []*record // oldest first

	mu      sync.Mutex
	table   *history.Table // nil if it is one extract with a data file
	pending []*Extract     // the layers that are not in the table yet
	err     error
}

// IsHistory reports whether the stream has a history, or is computed from one.
func (v *View) IsHistory() bool { return v.rule != nil || v.cumulative }

// HistoryRule returns how the stream's extracts are laid over each other, or nil if they are not.
func (v *View) HistoryRule() *history.Rule { return v.rule }

// History returns the stream's history as of an extract, where 0 stands for the latest.
func (v *View) History(number int) (*History, error) {
	if number == 0 {
		latest, err := v.Latest()
		if latest == nil {
			return nil, cmp.Or[error](err, &NoExtractError{Stream: v.knownAs})
		}
		number = latest.Number
	}
	r, err := v.mustFind(number, 0)
	if err != nil {
		return nil, err
	}
	layers, err := v.layersUpTo(r)
	if err != nil {
		return nil, err
	}
	return v.openHistory(v.rule, layers, 0)
}

// layersUpTo returns the extracts that make the history as of one of them.
func (v *View) layersUpTo(r *record) ([]*record, error) {
	if v.rule == nil || r.Status != Completed {
		return []*record{r}, nil
	}
	return v.layersAdmitted(r, func(*record) bool { return true })
}

// layersAdmitted returns the completed extracts up to one of them that are admitted, oldest first.
func (v *View) layersAdmitted(newest *record, admits func(*record) bool) ([]*record, error) {
	all, err := v.completed()
	upTo := all[:1+slices.IndexFunc(all, func(r *record) bool { return r.Number == newest.Number })]
	return slices.DeleteFunc(slices.Clone(upTo), func(r *record) bool { return !admits(r) }), err
}

func everyEntry(Entry) bool { return true }

// layers returns the completed extracts that fit, oldest first.
func (v *View) layers(fits func(Entry) bool) ([]*record, error) {
	all, err := v.completed()
	return slices.DeleteFunc(slices.Clone(all), func(r *record) bool { return !fits(r.Entry) }), err
}

// completed returns all completed extracts, oldest first. The caller must not change the result.
func (v *View) completed() ([]*record, error) {
	if v.sorted != nil {
		return v.sorted, nil
	}
	all, err := v.collect(func(r *record) bool { return !r.Deleted && r.Status == Completed }, nil)
	if slices.Reverse(all); err == nil {
		v.sorted = all
	}
	return all, err
}

// content changes if an extract's rows, or what they replace, may have. Lines of format version 1 have none.
func (r *record) content() string { return cmp.Or(r.Content, r.Manifest.XXH128) }

// chain is the fingerprints that were worked out last. The zero value has none.
type chain struct {
	rule   *history.Rule
	layers []*record
	prints []string
}

// fingerprints returns the fingerprint of the first layer, of the first two, and so on. They last until the next call.
func (c *chain) fingerprints(rule *history.Rule, layers []*record) []string {
	same := 0
	for rule == c.rule && same < min(len(layers), len(c.layers)) && layers[same] == c.layers[same] {
		same++
	}
	c.rule, c.layers, c.prints = rule, append(c.layers[:same], layers[same:]...), c.prints[:same]
	last := durable.Fingerprint(rule)
	if same > 0 {
		last = c.prints[same-1]
	} else if rule != nil {
		last += rule.Zone.String()
	}
	for _, r := range layers[same:] {
		last = durable.DigestOf([]byte(last + r.content())).XXH128
		c.prints = append(c.prints, last)
	}
	return c.prints
}

// openHistory opens layers, of which there is at least one, and just one if there is no rule.
func (v *View) openHistory(rule *history.Rule, layers []*record, workers int) (*History, error) {
	newest, err := v.open(layers[len(layers)-1])
	if err != nil {
		return nil, err
	}
	if rule == nil || newest.Status != Completed {
		return newest.Alone()
	}
	h, err := v.layOverSaved(*rule, layers, workers)
	if err == nil {
		h.Newest, h.Fingerprint = newest, v.chain.fingerprints(rule, layers)[len(layers)-1]
	}
	return h, err
}

// Alone returns the history of just this extract.
func (x *Extract) Alone() (h *History, err error) {
	h = &History{Newest: x, Header: x.Header(), Fingerprint: new(chain).fingerprints(nil, []*record{x.line})[0]}
	if x.Layout != nil {
		h.By = x.Layout.By
		h.table, err = x.ownTable()
	}
	return h, cmp.Or(err, x.CheckCompleted())
}

// layOverSaved is [View.layOver] from the saved table, if that is of the first layers.
func (v *View) layOverSaved(rule history.Rule, layers []*record, workers int) (*History, error) {
	return v.layOver(v.savedTable(rule, layers), rule, layers, workers)
}

// layOver starts from a table of the first layers, which may be empty, and opens the rest.
func (v *View) layOver(start history.State, rule history.Rule, layers []*record, workers int) (h *History, err error) {
	h = &History{By: rule.By, Keys: rule.Keys, view: v, layers: layers}
	h.table = &history.Table{State: start, Rule: rule, Files: &partFiles{streamDir: v.streamDir}}
	if h.pending, err = openEach(layers[h.table.Layers:], workers, v.open); err != nil {
		return nil, err
	}
	for _, x := range h.pending {
		h.table.AddHeader(x.Header())
	}
	h.Header = h.table.Header()
	return h, nil
}

// lay completes the table. With a writer, it stores the extracts that it has to split.
func (h *History) lay(run *engine.Run, w *Writer) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.pending) > 0 && h.err == nil {
		var layers []history.Layer
		if layers, h.err = h.pendingLayers(run, w); h.err == nil {
			h.err = h.table.Lay(run, layers...)
		}
		h.pending = nil
	}
	return h.err
}

// pendingLayers reads the lists of the pending extracts, and splits those that have none for the table's layout.
func (h *History) pendingLayers(run *engine.Run, w *Writer) ([]history.Layer, error) {
	all, layout := h.pending, h.table.Rule.Layout
	layers, lists := make([]history.Layer, len(all)), make([]string, len(all))
	err := run.Parallel(len(all), func(_ *engine.Arena, i int) error {
		parts, list, err := all[i].partsIn(layout)
		layers[i], lists[i] = all[i].layer(parts), list
		return err
	})
	for i := 0; i < len(all) && err == nil; i++ {
		if lists[i] == "" && w != nil {
			layers[i].Parts, err = w.adopt(run, all[i], layout)
		} else if lists[i] == "" {
			var list partList
			list, err = all[i].splitAnew(run, layout, h.table.Files.(*partFiles).keepTemporary)
			layers[i].Parts = list.Parts
		}
	}
	if err == nil && len(layout.Keys) > 0 {
		err = h.skipFreed(layers, lists)
	}
	return layers, err
}

// ready completes the table, and makes sure that it has one reading.
func (h *History) ready(run *engine.Run) error {
	if err := h.lay(run, nil); err != nil {
		return err
	}
	return h.table.CheckGaps()
}

// Rows returns all its rows. With origin, a last column has each row's extract.
func (h *History) Rows(origin bool) engine.Rows {
	if h.table == nil {
		return h.dataRows(origin)
	}
	rows := h.table.Rows(nil, origin)
	h.mu.Lock()
	defer h.mu.Unlock()
	rows.Bytes = h.table.Rows(h.table.Pieces, false).Bytes
	for _, x := range h.pending {
		rows.Bytes += x.Data.Bytes
	}
	rows.Each = func(run *engine.Run, visit engine.Visit) error {
		if err := h.ready(run); err != nil {
			return err
		}
		return h.table.Rows(h.table.Pieces, origin).Each(run, visit)
	}
	return rows
}

func (h *History) dataRows(origin bool) engine.Rows {
	if !origin {
		return h.Newest.Table()
	}
	return h.Newest.Table().Map(history.WithOrigin(h.Header), func(b *engine.Batch) error {
		b.Add(b.ConstantColumn(h.Newest.Name))
		return nil
	})
}

// Page returns up to count rows from offset on, as [History.Rows] has them, and reads only their parts.
func (h *History) Page(run *engine.Run, offset int64, count int, origin bool) ([][]string, error) {
	if h.table != nil {
		if err := h.ready(run); err != nil {
			return nil, err
		}
		return h.table.Page(run, offset, count, origin)
	}
	rows, err := h.Newest.data.Page(run, offset, count)
	for i := 0; origin && i < len(rows); i++ {
		rows[i] = append(rows[i], h.Newest.Name)
	}
	return rows, err
}

// Days returns the days that have rows, in order, each with a digest. If the history is not stored by day, all its rows
// are one day without a name. It reads no row, unless rows are replaced by key and the stream has changed unnoticed.
func (h *History) Days(run *engine.Run) ([]history.Day, error) {
	if h.table == nil {
		if h.Newest.Rows == 0 {
			return nil, nil
		}
		return []history.Day{{Rows: h.Newest.Rows, Digest: h.Fingerprint}}, nil
	}
	if err := h.ready(run); err != nil {
		return nil, err
	}
	return h.table.Days(), nil
}

// RowsOf returns the rows of some of [History.Days].
func (h *History) RowsOf(days []history.Day, origin bool) engine.Rows {
	if h.table == nil {
		rows := h.dataRows(origin)
		if len(days) == 0 {
			return engine.Empty(rows.Header)
		}
		return rows
	}
	var pieces []history.Piece
	for _, day := range days {
		pieces = append(pieces, day.Pieces...)
	}
	return h.table.Rows(pieces, origin)
}

// Since is for a copy of a history that is not by day. If the history has only gained later extracts since it had that
// fingerprint, it returns their rows that still hold. The copy is up to date once it has removed its rows with the
// same cells in Keys, if there are any, and added these. Otherwise ok is false, and the copy needs all rows.
func (h *History) Since(run *engine.Run, fingerprint string) (rows engine.Rows, ok bool, err error) {
	if h.view == nil || h.By != "" {
		return rows, false, nil
	}
	last := slices.Index(new(chain).fingerprints(&h.table.Rule, h.layers), fingerprint)
	if err := h.ready(run); err != nil || last < 0 || h.table.Respelled {
		return rows, false, err
	}
	later := slices.DeleteFunc(slices.Clone(h.table.Pieces), func(p history.Piece) bool { return p.Layer <= last })
	return h.table.Rows(later, false), true, nil
}
