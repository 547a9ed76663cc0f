package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/weft/weft/cmd/weft/internal/agenda"
)

// outlook says how soon a job that is not done will be. A job's is the worst of its own and of those that it waits for.
type outlook int

const (
	moving outlook = iota + 1
	// delayed is for a failure that is still being retried.
	delayed
	// stuck is for one that needs a person. No later slot of the same stream waits for such a job.
	stuck
)

// gate decides which held jobs start. A job waits for
//
//   - the latest slot of each input, until that has succeeded, and for a computed input that is outdated;
//   - earlier slots of its own stream, unless they are stuck;
//   - earlier slots of its peers while they move, so that in a catch-up a computed stream gets its inputs day by day.
//
// Jobs are taken by slot and then by rank, and wait only for jobs before them, so they cannot wait in a circle.
type gate struct {
	*plan
	outlooks map[slot]outlook
	// ahead has, for each stream, the worst outlook of its jobs so far that are not stuck.
	ahead map[string]outlook
	// firstMoving has, for each stream, its earliest slot that moves.
	firstMoving map[string]time.Time
}

func (p *plan) gate() {
	g := gate{p, map[slot]outlook{}, map[string]outlook{}, map[string]time.Time{}}
	jobs := slices.DeleteFunc(slices.Collect(maps.Values(p.jobs)), func(j *job) bool { return j.phase() == done })
	slices.SortFunc(jobs, p.byTurn)
	p.behind = p.now
	for _, j := range jobs {
		status := agenda.Slot{
			Stream: j.Stream, At: j.At.In(p.Zone), State: agenda.Due, Attempts: j.row.Attempt, Error: j.lastError(),
		}
		if !j.At.After(p.now) {
			g.note(j, g.judge(j, &status))
		}
		p.open = append(p.open, status)
	}
}

func (l *layout) byTurn(a, b *job) int {
	return cmp.Or(a.At.Compare(b.At), l.streams[a.Stream].rank-l.streams[b.Stream].rank)
}

func (g gate) note(j *job, o outlook) {
	g.outlooks[j.slot] = o
	if o == stuck {
		return
	}
	g.ahead[j.Stream] = max(g.ahead[j.Stream], o)
	if _, found := g.firstMoving[j.Stream]; o == moving && !found {
		g.firstMoving[j.Stream] = j.At
	}
	if j.At.Before(g.behind) {
		g.behind = j.At
	}
}

// judge returns the outlook of a slot that has come, fills in its status, and starts it if nothing holds it.
func (g gate) judge(j *job, status *agenda.Slot) outlook {
	if j.row.State == rivertype.JobStateRunning {
		status.State = agenda.Running
	}
	switch j.phase() {
	case failed:
		status.State = agenda.Failed
		return stuck
	case retrying:
		if status.State != agenda.Running {
			status.State, status.NextTry = agenda.Retrying, j.row.ScheduledAt.In(g.Zone)
		}
		return delayed
	case started:
		return moving
	}
	worst, waitsFor := g.obstacles(j)
	if worst == 0 || worst == stuck && stored(g.history, j.slot).Number > 0 { // somebody has fetched it regardless
		g.start = append(g.start, j)
		return moving
	}
	status.State, status.WaitsFor = agenda.Waiting, waitsFor
	if worst > moving && len(waitsFor) > 0 {
		g.blocked = append(g.blocked, *status)
	}
	return worst
}

// obstacles returns the worst outlook of all that a job waits for, which is 0 for nothing, and the inputs among that.
func (g gate) obstacles(j *job) (worst outlook, inputs []string) {
	s := g.streams[j.Stream]
	for _, input := range s.inputSlots(j.At) {
		o := g.outlooks[input]
		if o == 0 || g.jobs[input].Stored || o == stuck && standsIn(g.history, input, j.At) {
			continue
		}
		worst, inputs = max(worst, o), append(inputs, input.Stream)
	}
	if worst == 0 { // until then, the inputs may yet mend a computed stream
		inputs = outdated(g.history, s, j.At)
		if len(inputs) > 0 {
			worst = stuck
		}
	}
	for _, peer := range s.peers {
		if at, found := g.firstMoving[peer.Name]; found && at.Before(j.At) {
			worst = max(worst, moving)
		}
	}
	return max(worst, g.ahead[j.Stream]), inputs
}
