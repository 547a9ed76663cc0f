package scheduler

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/extracts"
)

const (
	// maxFirstSlotAge is how old a slot may be that a stream begins with.
	maxFirstSlotAge = 24 * time.Hour
	// giveUpAfter is how long an open slot is kept once a later one has succeeded.
	giveUpAfter = 7 * 24 * time.Hour
)

// plan is what one round decides. Making it changes nothing; [queue.apply] does that.
type plan struct {
	*layout
	history      history
	now          time.Time
	restarted    bool // this is the worker's first round
	reloadFailed bool

	jobs     map[slot]*job      // the queue as it will be
	needed   map[slot]bool      // the inputs of open slots
	outlooks map[slot]outlook   // of the open jobs that are decided so far
	worst    map[string]outlook // of those by stream, short of stuck

	cancel, remove, add, start []*job
	open                       []agenda.Slot // the jobs that are not done, in order
	events                     []event
	oldestUnderWay             time.Time // or now, if no slot is under way
	applied                    time.Time // by this worker's clock
}

// make takes the queue's jobs in the order in which they were inserted.
func (p *plan) make(jobs []*job) {
	p.jobs, p.needed = map[slot]*job{}, map[slot]bool{}
	for _, j := range slices.Backward(jobs) {
		obsolete := j.Replaced || p.jobs[j.slot] != nil
		switch {
		case j.isDead && !j.Replaced:
			p.cancel = append(p.cancel, j)
			if !obsolete && p.streams[j.Stream] != nil {
				p.ensure(j.slot).Deaths = j.Deaths + 1
				p.report(takenOver, j.slot)
			}
		case !obsolete && p.streams[j.Stream] != nil:
			p.jobs[j.slot] = j
		case !j.isActive():
			p.remove = append(p.remove, j)
		}
	}
	existing := map[string][]*job{}
	for _, j := range slices.SortedFunc(maps.Values(p.jobs), p.compare) {
		existing[j.Stream] = append(existing[j.Stream], j)
	}
	for _, s := range slices.Backward(p.order) { // readers first, because they say which inputs are needed
		p.addNewSlots(s, existing[s.Name])
		p.removeOldSlots(s, existing[s.Name])
		p.addInputs(s)
	}
	p.startReadyJobs()
}

func (p *plan) ensure(s slot) *job {
	if p.jobs[s] == nil {
		p.jobs[s] = &job{arguments: arguments{slot: s}, row: &rivertype.JobRow{State: rivertype.JobStatePending}}
		p.add = append(p.add, p.jobs[s])
	}
	return p.jobs[s]
}

func (p *plan) drop(j *job) {
	delete(p.jobs, j.slot)
	p.remove = append(p.remove, j)
}

// addNewSlots adds a stream's slots that have come since the last round, up to its catch_up, and its next one.
func (p *plan) addNewSlots(s *stream, jobs []*job) {
	since := p.now
	if len(jobs) == 0 {
		since = p.beginning(s)
	} else if newest := jobs[len(jobs)-1]; newest.At.Before(p.now) {
		since = newest.At
	}
	if first := s.Next(since); !first.IsZero() && !first.After(p.now) {
		recent := s.Last(s.CatchUpLimit(), p.now)
		if len(recent) > 0 && recent[0].After(first) {
			p.report(tooManyMissed, newSlot(s.Name, first))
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
// last slot in the store. With none, it takes a recent slot, unless the stream or an input already has newer data.
func (p *plan) beginning(s *stream) time.Time {
	last := p.history.newest(s.Name, time.Time{}, func(e extracts.Entry) bool {
		return completed(e) && e.Scheduled && !e.Date.After(p.now)
	})
	if last.Number > 0 {
		return last.Date
	}
	recent := s.Latest(p.now)
	hasNewer := func(stream string) bool {
		return p.history.newest(stream, recent.Add(time.Second), anyExtract).Number > 0
	}
	if p.now.Sub(recent) > maxFirstSlotAge || hasNewer(s.Name) || slices.ContainsFunc(s.upstream, hasNewer) {
		return p.now
	}
	return recent.Add(-time.Second)
}

// removeOldSlots removes a stream's jobs that are of no more use, and replaces those that deserve another try.
func (p *plan) removeOldSlots(s *stream, jobs []*job) {
	var lastDone time.Time
	for _, j := range jobs {
		if j.state() == done && !j.At.After(p.now) {
			lastDone = j.At
		}
	}
	recent := sync.OnceValue(func() []time.Time { return s.Last(s.CatchUpLimit(), p.now) })
	for _, j := range jobs {
		overtaken := j.At.Before(lastDone)
		// A later slot has taken this one's files. Run again, it would find none, and tell its readers that all is well.
		filesGone := overtaken && s.Source != "" && j.state() == agenda.Failed
		switch {
		case j.isActive() || j.row.ID == 0: // the latter is not inserted yet
		case j.At.After(p.now):
			if !j.At.Equal(s.Next(p.now)) { // the schedule has changed
				p.drop(j)
			}
		case j.state() == done:
			if overtaken && !p.needed[j.slot] {
				p.drop(j)
			}
		case !p.needed[j.slot] && (filesGone || overtaken && p.now.Sub(j.At) > giveUpAfter ||
			len(recent()) == s.CatchUpLimit() && j.At.Before(recent()[0])):
			p.drop(j)
			p.report(givenUp, j.slot)
		case !filesGone && p.deservesRetry(s, j):
			p.drop(j)
			p.ensure(j.slot)
		}
	}
}

// deservesRetry reports whether the cause of a job's failure may have been fixed. A restart counts, because it may
// bring a source new credentials.
func (p *plan) deservesRetry(s *stream, j *job) bool {
	return j.state() != agenda.Waiting && !p.reloadFailed &&
		(j.Fingerprint != fingerprint(p.history, s, j.At) || p.restarted && j.failedTransiently())
}

// addInputs adds the slots that a stream's open slots wait for, whatever the inputs' own catch_up. Otherwise a reader
// that is further behind than its input would join old data.
func (p *plan) addInputs(s *stream) {
	for _, j := range slices.Collect(maps.Values(p.jobs)) {
		if j.Stream != s.Name || j.state() == done || j.At.After(p.now) {
			continue
		}
		for _, input := range s.inputSlots(j.At) {
			if p.streams[input.Stream].hasMissed(input.At, p.now) {
				continue
			}
			p.needed[input] = true
			if p.jobs[input] == nil && !hasSubstitute(p.history, input, j.At) {
				p.ensure(input)
			}
		}
	}
}

// hasClosed reports whether a slot that was open is done, or given up.
func (p *plan) hasClosed(open agenda.Slot) bool {
	j := p.jobs[newSlot(open.Stream, open.At)]
	return j == nil || j.state() == done
}
