package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"time"
)

// SlotState says why a slot is not committed yet.
type SlotState string

// The states of a slot.
const (
	Due      SlotState = "due"
	Running  SlotState = "running"
	Waiting  SlotState = "waiting"
	Retrying SlotState = "retrying"
	Failed   SlotState = "failed"
)

// Slot is a scheduled fetch that has not ended well yet. One that is due in the future is its stream's next.
type Slot struct {
	Stream string
	At     time.Time
	State  SlotState
	// WaitsFor names the streams that must commit first. Without any, a waiting slot is behind an earlier one.
	WaitsFor []string
	// Attempts counts the tries so far, and NextTry is zero if no other is planned.
	Attempts int
	NextTry  time.Time
	// Error is that of the last try. It is shown, so it must hold no secret.
	Error string
}

func (s *site) isAhead(slot Slot) bool { return slot.State == Due && slot.At.After(s.Now()) }

// slots returns the slots, the most worrying first, and then the oldest.
func (s *site) slots(ctx context.Context) ([]Slot, error) {
	if s.Schedule == nil {
		return nil, nil
	}
	slots, err := s.Schedule(ctx)
	worry := func(slot Slot) int {
		return slices.Index([]SlotState{Due, Running, Waiting, Retrying, Failed}, slot.State)
	}
	return slices.SortedFunc(slices.Values(slots), func(a, b Slot) int {
		return cmp.Or(worry(b)-worry(a), a.At.Compare(b.At), cmp.Compare(a.Stream, b.Stream))
	}), err
}

type scheduleView struct {
	Slots   paged[Slot]
	Streams []*summary
}

func (s *site) schedule(r *http.Request) (*scheduleView, error) {
	slots, err := s.slots(r.Context())
	if err != nil {
		return nil, err
	}
	scheduled := slices.DeleteFunc(s.Names(), func(name string) bool { return s.Streams[name].Schedule == "" })
	v := &scheduleView{Streams: s.summaries(scheduled, slots)}
	v.Slots = paginate(r, "page", "slot", slices.DeleteFunc(slots, s.isAhead), pageSize)
	return v, nil
}
