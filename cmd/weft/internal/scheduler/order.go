package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/agenda"
)

// outlook says how soon an open job will be done. A waiting job has the worst outlook of those that it waits for.
type outlook int

const (
	onTrack outlook = iota + 1
	delayed         // by a failure that is still being retried
	stuck           // until a person fixes something
)

// compare orders jobs by time, and then inputs before their readers.
func (l *layout) compare(a, b *job) int {
	return cmp.Or(a.At.Compare(b.At), l.streams[a.Stream].rank-l.streams[b.Stream].rank)
}

// startReadyJobs goes through the open jobs in order, describes each, and starts those that wait for nothing.
func (p *plan) startReadyJobs() {
	p.outlooks, p.worst, p.oldestUnderWay = map[slot]outlook{}, map[string]outlook{}, p.now
	for _, j := range slices.SortedFunc(maps.Values(p.jobs), p.compare) {
		status := agenda.Slot{Stream: j.Stream, At: j.At.In(p.Zone), State: j.state(), Attempts: j.row.Attempt, Error: j.lastError()}
		if status.State == done {
			continue
		}
		status.Next, status.Stored = p.streams[j.Stream].Next(j.At), j.Stored
		if j.At.After(p.now) {
			status.State = agenda.Due
		} else if p.outlooks[j.slot] = p.decide(j, &status); p.outlooks[j.slot] != stuck {
			p.worst[j.Stream] = max(p.worst[j.Stream], p.outlooks[j.slot])
			if j.At.Before(p.oldestUnderWay) {
				p.oldestUnderWay = j.At
			}
		}
		p.open = append(p.open, status)
	}
}

// decide returns the outlook of a slot that has come, completes its status, and starts it if it is ready.
func (p *plan) decide(j *job, status *agenda.Slot) outlook {
	switch {
	case status.State == agenda.Failed:
		return stuck
	case status.State == agenda.Retrying:
		status.NextTry = j.row.ScheduledAt.In(p.Zone)
		return delayed
	case len(j.row.Errors) > 0: // a retry is running
		return delayed
	case status.State != agenda.Waiting:
		return onTrack
	}
	worst, inputs := p.waitsFor(j)
	if worst == 0 || worst == stuck && stored(p.history, j.slot).Number > 0 { // somebody has fetched it by hand
		p.start, status.State = append(p.start, j), agenda.Due
		return onTrack
	}
	if status.WaitsFor = inputs; worst > onTrack && len(inputs) > 0 {
		p.events = append(p.events, event{blocked, j.slot, strings.Join(inputs, ",")})
	}
	return worst
}

// waitsFor returns the worst outlook of all that a job waits for, which is 0 for nothing, and the inputs among that:
//
//   - the latest slot of each input, until its data is stored, and any computed input that is outdated;
//   - earlier slots of its own stream, unless they are stuck.
func (p *plan) waitsFor(j *job) (worst outlook, inputs []string) {
	s := p.streams[j.Stream]
	for _, input := range s.inputSlots(j.At) {
		o := p.outlooks[input]
		if o == 0 || p.jobs[input].Stored || o == stuck && hasSubstitute(p.history, input, j.At) {
			continue
		}
		worst, inputs = max(worst, o), append(inputs, input.Stream)
	}
	if worst == 0 { // until then, the inputs may still bring a computed stream up to date
		if inputs = outdated(p.history, s, j.At); len(inputs) > 0 {
			worst = stuck
		}
	}
	return max(worst, p.worst[j.Stream]), inputs
}
