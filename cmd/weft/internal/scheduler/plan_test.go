package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/riverqueue/river/rivertype"
	"pgregory.net/rapid"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/schedule"
	"github.com/weft/weft/extracts"
)

// simulation is a queue and a store in memory, on which plans are carried out.
type simulation struct {
	*rapid.T
	layout *layout
	now    time.Time
	// period is the hours between a stream's slots.
	period map[string]int
	queue  map[slot]*job
	store  map[string][]extracts.Entry
}

func (m *simulation) newest(stream string, since time.Time, fits func(extracts.Entry) bool) extracts.Entry {
	for _, e := range slices.SortedFunc(slices.Values(m.store[stream]), extracts.NewestFirst) {
		if !e.Date.Before(since) && fits(e) {
			return e
		}
	}
	return extracts.Entry{}
}

func (*simulation) lacksResult(string, time.Time) bool { return false }

func (m *simulation) committed(stream string, at time.Time) bool {
	return slices.ContainsFunc(m.store[stream], func(e extracts.Entry) bool { return e.Date.Equal(at) })
}

func (m *simulation) latestSlot(stream string, t time.Time) time.Time {
	return t.Truncate(time.Duration(m.period[stream]) * time.Hour)
}

func newSimulation(t *rapid.T) *simulation {
	m := &simulation{
		T: t, now: january(5, 7), period: map[string]int{}, queue: map[slot]*job{}, store: map[string][]extracts.Entry{},
	}
	m.layout = &layout{Project: &project.Project{Zone: time.UTC}, streams: map[string]*stream{}}
	for rank := range rapid.IntRange(1, 4).Draw(t, "streams") {
		settings := &config.Stream{Name: fmt.Sprint("s", rank), CatchUp: new(rapid.IntRange(1, 6).Draw(t, "catch_up"))}
		m.period[settings.Name] = rapid.SampledFrom([]int{2, 3, 6, 24}).Draw(t, "period")
		timetable := must(schedule.Parse(fmt.Sprintf("0 */%d * * *", m.period[settings.Name]), time.UTC))
		s := &stream{Stream: settings, Timetable: timetable, rank: rank}
		for _, earlier := range m.layout.order {
			if rapid.Bool().Draw(t, "reads") {
				s.inputs = append(s.inputs, earlier)
			}
		}
		m.layout.order, m.layout.streams[s.Name] = append(m.layout.order, s), s
	}
	return m
}

func (m *simulation) round(restarted bool) {
	p := &plan{layout: m.layout, history: m, now: m.now, restarted: restarted}
	p.make(slices.Collect(maps.Values(m.queue)))
	for _, j := range slices.Concat(p.cancel, p.remove) {
		delete(m.queue, j.slot)
	}
	for _, j := range p.add {
		if m.queue[j.slot] != nil {
			m.Fatalf("%v is queued twice", j.slot)
		}
		m.queue[j.slot], j.row.ID = j, 1
	}
	for _, j := range p.start {
		if j.At.After(m.now) || m.committed(j.Stream, j.At) {
			m.Fatalf("%v starts early or again, at %v", j.slot, m.now)
		}
		for _, input := range m.layout.streams[j.Stream].inputs {
			if !m.committed(input.Name, m.latestSlot(input.Name, j.At)) {
				m.Fatalf("%v starts without the latest slot of %s", j.slot, input.Name)
			}
		}
		j.row.State = rivertype.JobStateRunning
	}
}

// running returns the jobs that a worker has or will get back, in a fixed order.
func (m *simulation) running() []*job {
	jobs := slices.DeleteFunc(slices.Collect(maps.Values(m.queue)), func(j *job) bool {
		return j.state() != agenda.Running && j.state() != agenda.Retrying
	})
	return slices.SortedFunc(slices.Values(jobs), m.layout.compare)
}

func (m *simulation) end(j *job, state rivertype.JobState) {
	if j.row.State = state; state == rivertype.JobStateCompleted {
		e := extracts.Entry{Number: len(m.store[j.Stream]) + 1, Date: j.At, Scheduled: true, Status: extracts.Completed}
		m.store[j.Stream] = append(m.store[j.Stream], e)
		return
	}
	j.row.Errors, j.Fingerprint = []rivertype.AttemptError{{Error: "down"}}, fingerprint(m, m.layout.streams[j.Stream], j.At)
}

func TestNoSlotJoinsOldDataAndAllRecover(t *testing.T) {
	endings := []rivertype.JobState{
		rivertype.JobStateCompleted, rivertype.JobStateCompleted, rivertype.JobStateRetryable, rivertype.JobStateDiscarded,
	}
	rapid.Check(t, func(t *rapid.T) {
		m := newSimulation(t)
		m.round(true)
		t.Repeat(map[string]func(*rapid.T){
			"time passes": func(t *rapid.T) {
				m.now = m.now.Add(time.Duration(rapid.IntRange(1, 3000).Draw(t, "minutes")) * time.Minute)
			},
			"round":   func(*rapid.T) { m.round(false) },
			"restart": func(*rapid.T) { m.round(true) },
			"workers die": func(*rapid.T) {
				for _, j := range m.running() {
					j.isDead = j.state() == agenda.Running
				}
				m.round(false)
			},
			"jobs end": func(t *rapid.T) {
				for _, j := range m.running() {
					m.end(j, rapid.SampledFrom(endings).Draw(t, "ending"))
				}
			},
		})

		// Once the sources work, all that is within the limits gets done, and the queue shrinks to its least.
		for m.round(true); len(m.running()) > 0; m.round(false) {
			for _, j := range m.running() {
				m.end(j, rivertype.JobStateCompleted)
			}
		}
		for _, s := range m.layout.order {
			at := m.latestSlot(s.Name, m.now)
			for n := 0; n < s.CatchUpLimit() && at.After(january(5, 7)); n, at = n+1, m.latestSlot(s.Name, at.Add(-time.Second)) {
				if !m.committed(s.Name, at) {
					t.Fatalf("%s lacks %v at %v", s.Name, at, m.now)
				}
			}
		}
		if len(m.queue) != 2*len(m.layout.order) {
			t.Fatalf("the queue has %v", slices.Collect(maps.Keys(m.queue)))
		}
	})
}
