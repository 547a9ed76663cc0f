package scheduler

import (
	"maps"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/extracts"
)

const (
	// firstSlotAge is how old a slot may be that a stream begins with.
	firstSlotAge = 24 * time.Hour
	// patience is how long a slot that needs mending is kept once later ones have succeeded.
	patience = 7 * 24 * time.Hour
)

// plan is what one round decides. This file has the first half, which says what jobs the queue should hold:
//
//   - Each stream's next slot. It is what makes the schedule durable: after a stop, it shows where to go on.
//   - Each slot that has come and is not done, up to the stream's catch_up.
//   - The slots of inputs that those wait for, done or not, and each stream's last done slot.
//
// All others are removed. The second half, in gate.go, says which jobs may start.
type plan struct {
	*layout
	history history
	now     time.Time
	// made is when the round ended, by this worker's clock.
	made time.Time
	// restarted says that this is a worker's first round, and faulty that it could not load the project's latest edit.
	restarted, faulty bool

	jobs   map[slot]*job
	needed map[slot]bool

	remove, add, start []*job
	// skipped are slots that will not be fetched, and overflows streams that missed more than they may catch up.
	skipped   []*job
	overflows []slot
	// open describes each job that is not done, in the order of their slots.
	open []agenda.Slot
	// blocked are those of them that wait for an input that has failed.
	blocked []agenda.Slot
	// behind is the oldest slot that is under way, or now.
	behind time.Time
}

func (p *plan) make(jobs []*job) {
	p.jobs, p.needed = map[slot]*job{}, map[slot]bool{}
	byStream := map[string][]*job{}
	slices.SortFunc(jobs, func(a, b *job) int { return a.At.Compare(b.At) })
	for _, j := range jobs {
		if p.streams[j.Stream] != nil {
			p.jobs[j.slot], byStream[j.Stream] = j, append(byStream[j.Stream], j)
		} else if !j.inHand() {
			p.remove = append(p.remove, j)
		}
	}
	for _, s := range slices.Backward(p.order) { // readers first, because they say what they need
		p.extend(s, byStream[s.Name])
		p.tidy(s, byStream[s.Name])
		p.requireInputs(s)
	}
	p.gate()
}

// extend adds a stream's slots that have come since the last round, and its next one.
func (p *plan) extend(s *scheduled, jobs []*job) {
	since := p.now
	if len(jobs) == 0 {
		since = p.beginning(s)
	} else if newest := jobs[len(jobs)-1]; newest.At.Before(p.now) {
		since = newest.At
	}
	if first := s.Next(since); !first.IsZero() && !first.After(p.now) {
		recent := s.Last(s.CatchUpLimit(), p.now)
		if len(recent) > 0 && recent[0].After(first) {
			p.overflows = append(p.overflows, newSlot(s.Name, first))
		}
		for _, at := range recent {
			if at.After(since) {
				p.ensure(newSlot(s.Name, at))
			}
		}
	}
	if next := s.Next(p.now); !next.IsZero() {
		p.ensure(newSlot(s.Name, next))
	}
}

// beginning returns the time after which a stream that is new to the queue has its first slot. It goes on from its
// last slot in the store. With none, it takes a recent slot, unless that would be older than data that it meets.
func (p *plan) beginning(s *scheduled) time.Time {
	last := p.history.newest(s.Name, func(e extracts.Entry) bool {
		return completed(e) && e.Scheduled && !e.Date.After(p.now)
	})
	if last.Number > 0 {
		return last.Date
	}
	recent := s.Latest(p.now)
	overtaken := func(stream string) bool { return len(p.history.since(stream, recent.Add(time.Second))) > 0 }
	if p.now.Sub(recent) > firstSlotAge || overtaken(s.Name) || slices.ContainsFunc(s.reads, overtaken) {
		return p.now
	}
	return recent.Add(-time.Second)
}

func (p *plan) ensure(s slot) {
	if p.jobs[s] == nil {
		p.jobs[s] = newJob(s)
		p.add = append(p.add, p.jobs[s])
	}
}

func (p *plan) drop(j *job) {
	delete(p.jobs, j.slot)
	p.remove = append(p.remove, j)
}

// tidy removes a stream's jobs that are of no more use, and renews those that deserve another try.
func (p *plan) tidy(s *scheduled, jobs []*job) {
	var lastDone time.Time
	for _, j := range jobs {
		if j.phase() == done && !j.At.After(p.now) {
			lastDone = j.At
		}
	}
	var recent []time.Time
	for _, j := range jobs {
		switch {
		case j.inHand():
		case j.At.After(p.now):
			if !j.At.Equal(s.Next(p.now)) { // the schedule has changed
				p.drop(j)
			}
		case j.phase() == done:
			if j.At.Before(lastDone) && !p.needed[j.slot] {
				p.drop(j)
			}
		default:
			if recent == nil {
				recent = s.Last(s.CatchUpLimit(), p.now)
			}
			p.reconsider(s, j, lastDone, len(recent) == s.CatchUpLimit() && j.At.Before(recent[0]))
		}
	}
}

// reconsider looks at a slot that has come, and that is held, failed or between two tries.
func (p *plan) reconsider(s *scheduled, j *job, lastDone time.Time, pastLimit bool) {
	overtaken := j.At.Before(lastDone)
	// A later slot has taken this one's files. Run again, it would find none, and tell its readers that all is well.
	spent := overtaken && s.Source != "" && j.phase() == failed
	forgotten := overtaken && p.now.Sub(j.At) > patience
	switch {
	case !p.needed[j.slot] && (pastLimit || spent || forgotten):
		p.drop(j)
		p.skipped = append(p.skipped, j)
	case !spent && p.mended(s, j):
		p.drop(j)
		p.ensure(j.slot)
	}
}

// mended reports whether a job's failure may be over. A restart counts, because it may bring a source new credentials.
func (p *plan) mended(s *scheduled, j *job) bool {
	if j.phase() == held || p.faulty {
		return false
	}
	return j.Basis != basis(p.history, s, j.At) || p.restarted && j.mayPass()
}

// requireInputs sees to it that the queue has the slots that a stream's open slots wait for, whatever the inputs' own
// limits. Otherwise a reader that is further behind than its input would join old data.
func (p *plan) requireInputs(s *scheduled) {
	for _, j := range slices.Collect(maps.Values(p.jobs)) {
		if j.Stream != s.Name || j.phase() == done || j.At.After(p.now) {
			continue
		}
		for _, input := range s.inputSlots(j.At) {
			p.needed[input] = true
			if p.jobs[input] == nil && !standsIn(p.history, input, j.At) {
				p.ensure(input)
			}
		}
	}
}

// inputSlots returns the latest slot of each input at a time.
func (s *scheduled) inputSlots(at time.Time) []slot {
	var slots []slot
	for _, input := range s.inputs {
		if latest := input.Latest(at); !latest.IsZero() {
			slots = append(slots, newSlot(input.Name, latest))
		}
	}
	return slots
}
