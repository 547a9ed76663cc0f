package extracts

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"
)

// For returns a snapshot of the same moment for another run, which makes this extract of a stream. The two share
// their views, so they must not be used at once. The stream itself is taken as it is at its first use.
func (s *Snapshot) For(stream string, e Entry) *Snapshot {
	views := maps.Clone(s.views)
	delete(views, stream)
	return &Snapshot{Stream: stream, Number: e.Number, Date: e.Date, Start: e.From, library: s.library, views: views}
}

// Share makes the snapshot see a stream as another does.
func (s *Snapshot) Share(view *View) { s.views[view.knownAs] = view }

// horizon returns the time as of which the extract being made sees a stream. That is its own date, unless it is
// computed or the stream has no dates.
func (s *Snapshot) horizon(view *View) (time.Time, error) {
	at := cmp.Or(s.AsOf, s.Date)
	if slices.Contains(s.Following, view.knownAs) {
		at = at.Add(-time.Nanosecond)
	}
	if !view.settings.Undated {
		return at, nil
	}
	latest, err := view.Latest()
	if latest != nil && latest.Date.After(at) {
		at = latest.Date.In(at.Location())
	}
	return at, err
}

// hides reports whether an extract is the one being made, or a later one of its stream and date.
func (s *Snapshot) hides(view *View, e *Entry) bool {
	return view.knownAs == s.Stream && (e.Number == s.Number || e.Number > s.Number && e.Date.Equal(s.Date))
}

// choose applies a choice for the extract being made.
func (s *Snapshot) choose(view *View, c Choice) ([]Used, error) {
	at, err := s.horizon(view)
	if err != nil {
		return nil, err
	}
	hidden := func(e Entry) bool {
		// A choice that ignores dates takes what is there at the time. What has come since, for later days, is no change.
		return s.hides(view, &e) || c.gave != nil && c.ignoresDates() && e.Date.After(at) && e.Date.After(c.gave.Date)
	}
	ageless := c
	ageless.MaxAge = 0
	chosen, err := view.choose(ageless, at, hidden)
	if none, ok := errors.AsType[*NoExtractError](err); ok && !s.AsOf.IsZero() {
		// A computed extract that is older than all of an input takes the earliest.
		for _, passed := range slices.Backward(none.PassedOver) {
			if !passed.Date.After(at) {
				continue
			}
			if earliest, failed := view.choose(ageless, passed.Date, hidden); failed == nil {
				chosen, err = earliest, nil
				chosen[0].Why = "the earliest, since none is as old as the current extract"
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	for i := range chosen {
		chosen[i].Age, chosen[i].EmptyIfMissing = s.Date.Sub(chosen[i].Date), view.settings.EmptyIfMissing
	}
	return c.checkAge(view.knownAs, chosen)
}

// Changed asks again what a run once asked of the store, and says how the answer differs, or nothing if it gives the
// same rows. It reads no rows, and records nothing.
func (s *Snapshot) Changed(in Input) (string, error) {
	if in.Role == PatternRole {
		return s.matchesChanged(in), nil
	}
	view, err := s.View(in.Stream)
	if err != nil {
		return "", err
	}
	if in.Role == ChosenRole {
		in.Choice.gave = &in.Extracts[0]
	}
	answer, records, err := s.ask(view, in)
	if _, none := errors.AsType[*NoExtractError](err); none {
		return fmt.Sprintf("%q has no extract for it any more", in.Stream), nil
	}
	if errors.Is(err, ErrNotFound) {
		return "it would no longer read " + in.Extracts[0].Name, nil
	}
	if err != nil || answer.Fingerprint == in.Fingerprint && answer.Span != nil {
		return "", err
	}
	if in.Span != nil || answer.Span != nil && answer.Span.Rule != nil {
		if in.Role == earlierRole {
			return "the extracts before it have changed", nil
		}
		return fmt.Sprintf("the history of %q has changed", in.Stream), nil
	}
	var now []Used
	for _, r := range slices.Backward(records) {
		now = append(now, r.used(in.Stream, s.Date, ""))
	}
	for i := range max(len(now), len(in.Extracts)) {
		switch {
		case i < len(now) && i < len(in.Extracts) && now[i].Number == in.Extracts[i].Number:
			if same, err := view.sameRows(in.Extracts[i], now[i]); err != nil || !same {
				return now[i].Name + " was revised", err
			}
		case i < len(now) && !slices.ContainsFunc(in.Extracts, func(u Used) bool { return u.Number == now[i].Number }):
			return "it would now read " + now[i].Name, nil
		default:
			return "it would no longer read " + in.Extracts[i].Name, nil
		}
	}
	return "", nil
}

// sameRows reports whether two revisions of an extract have the same cells, and read them in the same way.
func (v *View) sameRows(a, b Used) (bool, error) {
	if a.Revision == b.Revision {
		return true, nil
	}
	before, err := v.Extract(a.Number, a.Revision)
	if err != nil {
		return false, err
	}
	now, err := v.Extract(b.Number, b.Revision)
	if err != nil {
		return false, err
	}
	return before.Data == now.Data && reflect.DeepEqual(before.Columns, now.Columns), nil
}
