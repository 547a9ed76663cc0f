package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weft/weft/extracts"
)

// history tells what the store holds.
type history interface {
	// since returns a stream's extracts from a time on, failed ones too, newest first.
	since(stream string, t time.Time) []extracts.Entry
	// newest returns a stream's newest extract, failed or not, that fits. If there is none, the entry is zero.
	newest(stream string, fits func(extracts.Entry) bool) extracts.Entry
	// made returns when an extract was committed.
	made(stream string, e extracts.Entry) time.Time
}

// storeHistory is a [history] for one round. A stream that cannot be read looks empty, so that it holds up no other.
// Its fetch reports the fault.
type storeHistory struct {
	library *extracts.Library
	views   map[string]*extracts.View
}

func (l *layout) history() history { return storeHistory{l.Library, map[string]*extracts.View{}} }

func (h storeHistory) view(stream string) *extracts.View {
	if _, opened := h.views[stream]; !opened {
		h.views[stream], _ = h.library.View(stream)
	}
	return h.views[stream]
}

func (h storeHistory) since(stream string, t time.Time) (entries []extracts.Entry) {
	if view := h.view(stream); view != nil {
		entries, _ = view.Since(t)
	}
	return entries
}

func (h storeHistory) newest(stream string, fits func(extracts.Entry) bool) extracts.Entry {
	if view := h.view(stream); view != nil {
		if last, _ := view.LatestAttempt(); last != nil && fits(*last) {
			return *last // the usual case, which reads only the end of the journal
		}
	}
	return firstThat(h.since(stream, time.Time{}), fits)
}

func (h storeHistory) made(stream string, e extracts.Entry) time.Time {
	x, err := h.view(stream).Extract(e.Number, e.Revision)
	if err != nil {
		return time.Time{}
	}
	return x.Made
}

func firstThat(entries []extracts.Entry, fits func(extracts.Entry) bool) extracts.Entry {
	if i := slices.IndexFunc(entries, fits); i >= 0 {
		return entries[i]
	}
	return extracts.Entry{}
}

func datedBy(t time.Time) func(extracts.Entry) bool {
	return func(e extracts.Entry) bool { return !e.Date.After(t) }
}

func anyExtract(extracts.Entry) bool { return true }

func completed(e extracts.Entry) bool { return e.Status == extracts.Completed }

// stored returns the completed extract of a slot. If there is none, the entry is zero.
func stored(h history, s slot) extracts.Entry {
	return firstThat(h.since(s.Stream, s.At), func(e extracts.Entry) bool {
		return completed(e) && e.Scheduled && e.Date.Equal(s.At)
	})
}

// basis names what an attempt at a slot rests on: the stream's settings and scripts, and what the store has for that
// slot. A failed slot gets a new job when this changes, that is, when somebody has mended something.
func basis(h history, s *scheduled, at time.Time) string {
	e := stored(h, newSlot(s.Name, at))
	return fmt.Sprintf("%s %d.%d", s.recipe, e.Number, e.Revision)
}

// standsIn reports whether the store has an extract, such as one fetched by hand, that a reader can take in place of
// an input's slot: no older than that, and no newer than the reader.
func standsIn(h history, input slot, reader time.Time) bool {
	return completed(firstThat(h.since(input.Stream, input.At), datedBy(reader)))
}

// outdated returns the computed streams that would give a slot old data.
func outdated(h history, s *scheduled, at time.Time) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.computed)), func(name string) bool {
		e := h.newest(name, datedBy(at))
		if e.Status != extracts.Completed || h.newest(name, anyExtract).Number == e.Number {
			return e.Status != extracts.Failed
		}
		// A computed stream only moves forward. What an input has been given for this time since, it will never have.
		return !slices.ContainsFunc(s.computed[name], func(input string) bool {
			given := h.newest(input, func(e extracts.Entry) bool { return completed(e) && !e.Date.After(at) })
			return given.Number > 0 && h.made(input, given).After(h.made(name, e))
		})
	})
}
