package web

import (
	"cmp"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/extracts"
)

// summary is how a stream is doing, from the end of its journal alone.
type summary struct {
	Name string
	// Settings is nil for a mounted stream.
	Settings *config.Stream
	// Latest is the newest completed extract, and Attempt the newest of any status. Either may be nil.
	Latest, Attempt *extracts.Entry
	// Slots are those whose time has come, and Next is the one after them, if any.
	Slots []agenda.Slot
	Next  *agenda.Slot
	// Err says why the stream cannot be read. It is shown in its place, so that the others still are.
	Err error

	view *extracts.View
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

func (s *site) summaries(names []string, slots []agenda.Slot) []*summary {
	all := make([]*summary, len(names))
	for i, name := range names {
		all[i] = s.summary(name, slots)
	}
	return all
}

// Status is one word, which is also a class in the style sheet.
func (m *summary) Status() string {
	switch {
	case m.Err != nil:
		return "unreadable"
	case m.Attempt != nil && m.Attempt.Status == extracts.Failed:
		return string(extracts.Failed)
	case len(m.Slots) > 0:
		return string(m.Slots[0].State)
	case m.Attempt == nil:
		return "empty"
	}
	return string(extracts.Completed)
}

func (m *summary) troubled() bool {
	return slices.Contains([]agenda.State{"unreadable", agenda.Failed, agenda.Retrying, agenda.Waiting}, agenda.State(m.Status()))
}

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
