package fetch

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// ExportData returns what a destination gets of a history, with a column for each row's extract if origin is set.
// No destination stands for standard output.
func ExportData(run *engine.Run, p *project.Project, h *extracts.History, origin bool, to *destination.Target) (destination.Data, error) {
	data := destination.Data{Rows: h.Rows(origin)}
	if to == nil || !to.IsTable() {
		return data, nil
	}
	stream := h.Newest.KnownAs()
	view, err := p.Library.View(stream)
	if err != nil {
		return data, err
	}
	data.Origin = destination.Origin{Place: durable.FollowLinks(p.StoreDir), Stream: stream, Commits: view.Commits()}
	data.Origin.Store, err = durable.KeptName(run.Context(), filepath.Join(p.StoreDir, ".id"), rand.Text())
	switch {
	case err != nil || origin: // the digests of parts do not cover that column
	case to.Mode != destination.Append:
		err = addDays(run, &data, h, view.HistoryRule(), p.Zone)
	case view.IsHistory():
		err = fmt.Errorf("%q is a history, so each of its extracts repeats rows of others; remove mode = %q", stream, to.Mode)
	default:
		err = addAllExtracts(&data, view)
	}
	// The latest schema holds also for older extracts, which may be from before it.
	data.Rows.Header = slices.Clone(data.Rows.Header)
	for _, field := range h.Newest.Header() {
		if at := data.Rows.Header.Exact(field.Name); at >= 0 && field.Fixed != "" {
			data.Rows.Header[at].Fixed = field.Fixed
		}
	}
	return data, err
}

// addDays makes each day of a history a part. One that is not stored by day is one part.
func addDays(run *engine.Run, data *destination.Data, h *extracts.History, rule *history.Rule, zone *time.Location) error {
	days, err := h.Days(run)
	if err != nil {
		return err
	}
	byName := map[string]history.Day{}
	for _, day := range days {
		byName[day.Day] = day
		if h.By == "" {
			day.Digest = h.Fingerprint
		}
		data.Parts = append(data.Parts, destination.Part{Name: day.Day, Digest: day.Digest, Rows: day.Rows})
	}
	data.RowsOf = func(parts []destination.Part) engine.Rows {
		chosen := make([]history.Day, len(parts))
		for i, part := range parts {
			chosen[i] = byName[part.Name]
		}
		return h.RowsOf(chosen, false)
	}
	names := h.Keys
	if h.By != "" {
		data.Layout, names = destination.Layout{Split: destination.ByDay, Zone: zone.String()}, []string{h.By}
		if rule != nil {
			names = append(names, rule.Within...)
		}
	} else if rule != nil {
		data.Layout.Split = destination.ByLayer
		data.Since = func(digest string) (engine.Rows, bool, error) { return h.Since(run, digest) }
	}
	for _, name := range names {
		at, err := h.Header.Find(name)
		if err != nil {
			return fmt.Errorf("history: %w", err)
		}
		data.Layout.Columns = append(data.Layout.Columns, h.Header[at].Name)
	}
	return nil
}

// addAllExtracts makes each completed extract a part, with a last column for its number.
func addAllExtracts(data *destination.Data, view *extracts.View) error {
	entries, err := view.Entries()
	if err != nil {
		return err
	}
	number := engine.Field{Name: destination.ExtractColumn, Type: engine.NumberType}
	header, rows := engine.Header{}, map[string]engine.Rows{}
	for _, e := range slices.Backward(entries) {
		if e.Status != extracts.Completed {
			continue
		}
		x, err := view.Extract(e.Number, 0)
		if err != nil {
			return err
		}
		alone, err := x.Alone()
		if err != nil {
			return err
		}
		own, name := alone.Rows(false), strconv.Itoa(e.Number)
		if _, err := own.Header.Find(number.Name); err == nil {
			return fmt.Errorf("%s has a column %s, which mode append adds; rename it", x.Name, number.Name)
		}
		header, _ = engine.MergeHeader(header, own.Header)
		rows[name] = own.Map(own.Header.With(number), func(b *engine.Batch) error {
			b.Add(b.ConstantColumn(name))
			return nil
		})
		data.Parts = append(data.Parts, destination.Part{Name: name, Digest: alone.Fingerprint, Rows: x.Rows})
	}
	pruned, err := view.Pruned()
	if err != nil {
		return err
	}
	for _, number := range pruned {
		data.Pruned = append(data.Pruned, strconv.Itoa(number))
	}
	data.Layout = destination.Layout{Split: destination.ByExtract, Columns: []string{number.Name}}
	data.RowsOf = func(parts []destination.Part) engine.Rows {
		chosen := []engine.Rows{engine.Empty(header.With(number))}
		for _, part := range parts {
			chosen = append(chosen, rows[part.Name])
		}
		return engine.Stack(chosen...)
	}
	data.Rows = data.RowsOf(data.Parts)
	return nil
}
