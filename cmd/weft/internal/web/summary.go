package web

import (
	"cmp"
	"context"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/status"
	"github.com/weft/weft/extracts"
)

// summary is how a stream is doing.
type summary struct {
	Name string
	// Settings is nil for a mounted stream.
	Settings *config.Stream
	// Latest is the newest completed extract, and Attempt the newest of any status. Either may be nil.
	Latest, Attempt *extracts.Entry
	// Slots are those whose time has come, and Next is the one after them, if any.
	Slots []agenda.Slot
	Next  *agenda.Slot
	// Items are what `weft status` lists for it, the gravest first. Only [site.summaries] finds them.
	Items []status.Item
	// Err says why the stream cannot be read. It is shown in its place, so that the others still are.
	Err error

	view      *extracts.View
	unchecked bool
}

func (s *site) summary(name string, slots []agenda.Slot) *summary {
	m := &summary{Name: name, Settings: s.Streams[name]}
	for _, slot := range slots {
		switch {
		case slot.Stream != name:
		case s.isAhead(slot):
			m.Next = cmp.Or(m.Next, &slot)
		default:
			m.Slots = append(m.Slots, slot)
		}
	}
	m.view, m.Err = s.Library.View(name)
	if m.Err == nil {
		m.Attempt, m.Err = m.view.LatestAttempt()
	}
	if m.Err == nil {
		m.Latest, m.Err = m.view.Latest()
	}
	return m
}

// byGravity orders the kinds of items.
var byGravity = []status.Kind{
	status.Failed, status.Broken, status.NotExported, status.Retrying, status.Overdue, status.Waiting, status.Surplus,
	status.Partial, status.Stale, status.Due,
}

// summaries returns one for each name, with its items. The error says why these are not known, as in a cycle of streams.
func (s *site) summaries(ctx context.Context, names []string) ([]*summary, error) {
	if len(names) == 0 {
		return nil, nil
	}
	slots, _ := s.slots(ctx)
	items, err := status.Check(s.Project, status.Options{Streams: names, Slots: slots})
	slices.SortStableFunc(items, func(a, b status.Item) int {
		return cmp.Or(slices.Index(byGravity, a.Kind)-slices.Index(byGravity, b.Kind), b.Date.Compare(a.Date))
	})
	all := make([]*summary, len(names))
	for i, name := range names {
		all[i] = s.summary(name, slots)
		for _, item := range items {
			if item.Stream == name {
				all[i].Items = append(all[i].Items, item)
			}
		}
		all[i].unchecked = err != nil
	}
	return all, err
}

// Status is also a class in the style sheet. A mounted stream has no items, so its last attempt decides.
func (m *summary) Status() string {
	switch {
	case m.Err != nil:
		return "unreadable"
	case len(m.Items) > 0:
		return string(m.Items[0].Kind)
	case m.unchecked:
		return "unknown"
	case m.hasFailedElsewhere():
		return string(extracts.Failed)
	case len(m.Slots) > 0:
		return string(m.Slots[0].State)
	case m.Attempt == nil:
		return "empty"
	}
	return string(extracts.Completed)
}

func (m *summary) hasFailedElsewhere() bool {
	return m.Settings == nil && m.Attempt != nil && m.Attempt.HasFailed()
}

func (m *summary) troubled() bool { return m.Err != nil || len(m.Items) > 0 || m.hasFailedElsewhere() }

// FirstItems returns as many items as fit in a list of streams.
func (m *summary) FirstItems() []status.Item { return m.Items[:min(len(m.Items), 3)] }

// IsPulled reports whether the stream's extracts are pulls that are laid over each other.
func (m *summary) IsPulled() bool { return m.view != nil && m.view.HistoryRule() != nil }

// Origin says what feeds the stream.
func (m *summary) Origin() string {
	if m.Settings == nil {
		return "a mounted project"
	}
	return m.Settings.FedBy()
}

// recent returns up to count of the newest extracts. It looks ever further back, so a long history costs nothing.
func (m *summary) recent(count int) ([]extracts.Entry, error) {
	const allTime = 10_000 * 365
	for days := 1; ; days *= 2 {
		entries, err := m.view.Since(m.Attempt.Date.AddDate(0, 0, -days))
		if err != nil || len(entries) >= min(count, m.view.NextNumber()-1) || days > allTime {
			return entries[:min(count, len(entries))], err
		}
	}
}
