package fetch

// Each result of a stream that is computed from a history holds all of it, but a pull changes only a few days. If the
// scripts keep days apart, each day of the result depends only on that day's rows and on what the run reads besides. So
// each day's parts are stored with a fingerprint of those. A later run takes over the days whose fingerprint it finds
// in an earlier result, and runs the scripts on the others. Parts depend only on their rows, so the result is the same.

import (
	"cmp"
	"errors"
	"runtime/debug"
	"slices"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// byDay is a run whose scripts keep days apart.
type byDay struct {
	// column is the result's column of days.
	column string
	days   []history.Day
	// from has each day's fingerprint, and known the parts that earlier results have for a fingerprint.
	from  []string
	known map[string][]history.Part
}

// rowsToCompute returns the rows that the scripts must run on, of a stream as of one of its extracts.
func (b *build) rowsToCompute(run *engine.Run, start extracts.Ref, env dsl.Env) (engine.Rows, error) {
	from, err := b.snapshot.From(start)
	if err != nil {
		return engine.Rows{}, err
	}
	b.Inputs = b.snapshot.Inputs()
	view, err := b.op.Library.View(b.Stream)
	if err != nil || from.By == "" || b.recorded != nil || !view.IsHistory() || view.HistoryRule() != nil {
		return from.Rows(false), err
	}
	// The run itself reports what is wrong with the scripts.
	plan, unbound := dsl.Bind(b.scripts, from.Header, env)
	if unbound != nil {
		return from.Rows(false), nil //nolint:nilerr // See above.
	}
	column, apart := plan.KeepsApart(from.By)
	days, err := from.Days(run)
	if err != nil || !apart || column == "" || mixesDateOrders(days) {
		return from.Rows(false), err
	}
	d := &byDay{column: column, days: days, known: b.knownDays(view)}
	besides := b.fingerprintBesidesRows(from.Header, plan.ReadsMeta(), env.Meta)
	var changed []history.Day
	for i, day := range days {
		d.from = append(d.from, durable.DigestOf([]byte(besides+day.Day+day.Digest)).XXH128)
		if d.known[d.from[i]] == nil {
			changed = append(changed, day)
		}
	}
	b.byDay, b.Days = d, &extracts.DayCount{All: len(days), Computed: len(changed)}
	return from.RowsOf(changed, false), nil
}

// mixesDateOrders reports whether 01/02/2026 may stand for two days, which a step that groups by its text would mix.
func mixesDateOrders(days []history.Day) bool {
	seen := ""
	for _, day := range days {
		for _, p := range day.Pieces {
			if seen = cmp.Or(seen, p.DateOrder); p.DateOrder != "" && p.DateOrder != seen {
				return true
			}
		}
	}
	return false
}

// fingerprintBesidesRows covers all that a day's result depends on, other than that day's rows.
func (b *build) fingerprintBesidesRows(header engine.Header, readsMeta bool, meta dsl.Meta) string {
	recipe := b.Recipe
	recipe.Tags = nil // only meta shows them
	all := []any{header, recipe}
	if readsMeta {
		all = append(all, meta)
	}
	for _, in := range b.snapshot.Inputs() {
		if in.Role != extracts.FromRole {
			all = append(all, in.Stream, in.Choice, in.Fingerprint)
		}
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		all = append(all, info.Main) // another release may have mended a rule
	}
	return durable.Fingerprint(all...)
}

// knownDays returns, by fingerprint, the days of the results that are likeliest to have them: the one before by date,
// and the revision before. A result that cannot be read only costs time.
func (b *build) knownDays(view *extracts.View) map[string][]history.Part {
	known := map[string][]history.Part{}
	earlier, _ := view.Open(view.Before(b.Entry))
	for _, x := range []*extracts.Extract{earlier, b.Previous} {
		if x == nil {
			continue
		}
		parts, _ := x.Parts()
		for len(parts) > 0 {
			var day []history.Part
			day, parts = cutDay(parts, parts[0].Day)
			known[day[0].From] = day
		}
	}
	return known
}

// cutDay cuts the parts of a day from the start of a list.
func cutDay(parts []history.Part, day string) (own, rest []history.Part) {
	end := slices.IndexFunc(parts, func(p history.Part) bool { return p.Day != day })
	if end < 0 {
		end = len(parts)
	}
	return parts[:end], parts[end:]
}

// storeByDay stores the result of a stream that is computed from a history, in the order that the scripts gave it.
func (b *build) storeByDay(run *engine.Run, rows engine.Rows) error {
	if b.byDay == nil {
		return b.WriteParts(run, rows, history.Splitting{}, nil)
	}
	layout := history.Layout{By: b.byDay.column, Zone: b.snapshot.Date.Location()}
	return b.WriteParts(run, rows, history.Splitting{Layout: layout, Sorted: true}, b.byDay.merge)
}

// merge puts the parts that were computed between those that are known.
func (d *byDay) merge(computed []history.Part) (all []history.Part, err error) {
	for i, day := range d.days {
		parts := d.known[d.from[i]]
		if parts == nil {
			if parts, computed = cutDay(computed, day.Day); len(parts) == 0 {
				parts = []history.Part{{Day: day.Day}}
			}
		}
		for _, part := range parts {
			part.From = d.from[i]
			all = append(all, part)
		}
	}
	if len(computed) > 0 {
		return nil, errors.New("internal error, please report it: the scripts moved rows to the day " + computed[0].Day)
	}
	return all, nil
}
