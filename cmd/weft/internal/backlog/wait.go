package backlog

import (
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/extracts"
)

// lack is a slot that is still open, or a result that has failed.
type lack struct {
	stream string
	at     time.Time
	// late says that a stream on the way to it has stopped waiting.
	late bool
}

// noteWaits says what a result would lack if it were made now.
func (s *Stream) noteWaits(t *Task) error {
	if t.State == Current && !t.Newest {
		return nil
	}
	now := s.survey.project.Now()
	date, asOf := t.Date, t.AsOf
	if t.Newest {
		date = slices.MaxFunc([]time.Time{asOf, now}, time.Time.Compare)
		asOf = date
	}
	lacks, err := s.lacks(date, asOf)
	if t.Newest && t.Stored.Number == 0 && err == nil && len(streamsOf(lacks, false)) > 0 {
		// What is open may belong to a later day, as in a catch-up. The result's own day need not wait for that.
		var ownDay []lack
		if ownDay, err = s.lacks(s.endOfDay(t.Date), s.endOfDay(t.Date)); len(streamsOf(ownDay, false)) == 0 {
			lacks, t.AsOf = ownDay, s.endOfDay(t.Date)
		}
	}
	t.WaitsFor, t.Without = slices.Concat(s.Missing, streamsOf(lacks, false)), streamsOf(lacks, true)
	return err
}

func streamsOf(lacks []lack, late bool) []string {
	var names []string
	for _, l := range lacks {
		if l.late == late {
			names = append(names, l.stream)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// lacks returns what is open in from at a date, and in the other inputs at another, also behind computed inputs.
func (s *Stream) lacks(date, asOf time.Time) (all []lack, err error) {
	for name, view := range s.inputs {
		at := asOf
		if name == s.From {
			at = date
		}
		var some []lack
		if input := s.survey.project.Streams[name]; input != nil && input.Computed() {
			some, err = s.survey.lacksOfComputed(name, at, asOf)
		} else if input != nil {
			some, err = s.survey.openSlots(name, view, at)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	if patience, limited := s.WaitLimit(); limited {
		for i, l := range all {
			all[i].late = l.late || s.survey.project.Now().Sub(l.at) >= patience
		}
	}
	return all, nil
}

func (v *Survey) lacksOfComputed(name string, at, asOf time.Time) ([]lack, error) {
	s, err := v.Stream(name)
	if err != nil {
		return nil, err
	}
	lacks, err := s.lacks(at, asOf)
	if err != nil {
		return nil, err
	}
	result, err := s.ResultAt(at)
	if result.State == Failed {
		lacks = append(lacks, lack{stream: name, at: result.Date})
	}
	return lacks, err
}

// ResultAt returns the result of a computed stream that holds at a time. It is due if it is missing, and otherwise
// failed or current: its inputs are not looked at.
func (s *Stream) ResultAt(at time.Time) (Task, error) {
	start, err := s.inputs[s.From].LatestAt(at)
	if start == nil {
		return Task{}, err
	}
	p, err := s.pair(start.Date)
	if err != nil {
		return Task{}, err
	}
	r := p.byStart[start.Number]
	t := Task{Stored: r.Entry, Date: start.Date}
	switch {
	case r.Number == 0:
		t.State = Due
	case !r.Deleted && r.HasFailed():
		t.State = Failed
	}
	return t, nil
}

// openSlots returns the latest slot of a stream at a time, if it has come and its data is not in the store.
func (v *Survey) openSlots(name string, view *extracts.View, at time.Time) ([]lack, error) {
	at = slices.MinFunc([]time.Time{at, v.project.Now()}, time.Time.Compare)
	for _, slot := range v.slots {
		if slot.Stream != name || slot.Stored || slot.At.After(at) || !slot.Next.IsZero() && !slot.Next.After(at) {
			continue
		}
		latest, err := view.LatestAt(at)
		if err != nil {
			return nil, err
		}
		// The slot of a source may have more files to come. An extract by hand stands in only for a slot that has failed.
		if latest == nil || latest.Date.Before(slot.At) ||
			slot.State != agenda.Failed && (!latest.Scheduled || v.project.Streams[name].Source != "") {
			return []lack{{stream: name, at: slot.At}}, nil
		}
	}
	return nil, nil
}
