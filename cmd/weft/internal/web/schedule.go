package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/agenda"
)

func (s *site) isAhead(slot agenda.Slot) bool {
	return slot.State == agenda.Due && slot.At.After(s.Now())
}

// slots returns the slots, the most worrying first, and then the oldest. If they are not known, a notice says so.
func (s *site) slots(ctx context.Context) (slots []agenda.Slot, known bool) {
	if s.Schedule == nil {
		return nil, true
	}
	slots, err := s.Schedule(ctx)
	worry := func(slot agenda.Slot) int {
		return slices.Index(agenda.States(), slot.State)
	}
	return slices.SortedFunc(slices.Values(slots), func(a, b agenda.Slot) int {
		return cmp.Or(worry(b)-worry(a), a.At.Compare(b.At), cmp.Compare(a.Stream, b.Stream))
	}), err == nil
}

type scheduleView struct {
	Slots   paged[agenda.Slot]
	Known   bool
	Streams []*summary
	Problem error
}

func (s *site) schedule(r *http.Request) (*scheduleView, error) {
	slots, known := s.slots(r.Context())
	scheduled := slices.DeleteFunc(s.Names(), func(name string) bool { return s.Streams[name].Schedule == "" })
	v := &scheduleView{Known: known}
	v.Streams, v.Problem = s.summaries(r.Context(), scheduled)
	v.Slots = paginate(r, "page", "slot", slices.DeleteFunc(slots, s.isAhead), pageSize)
	return v, nil
}
