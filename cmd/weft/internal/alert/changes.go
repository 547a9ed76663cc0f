package alert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/status"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
)

// Fetch is the end of a fetch that is not tried again. The store cannot tell of one whose source gave no file.
type Fetch struct {
	Stream string
	// Slot is zero unless a scheduler has run it.
	Slot time.Time
	Err  error
}

// Look queues an alert for each change in the project since anyone last looked, and for these fetches.
func (m *Monitor) Look(ctx context.Context, p *project.Project, ended ...Fetch) error {
	return m.look(ctx, p, p.Names(), ended)
}

// Note is [Monitor.Look] for the stream of one fetch.
func (m *Monitor) Note(ctx context.Context, p *project.Project, ended Fetch) error {
	return m.look(ctx, p, []string{ended.Stream}, []Fetch{ended})
}

func (m *Monitor) look(ctx context.Context, p *project.Project, streams []string, ended []Fetch) error {
	isIgnored := func(name string) bool {
		return p.Streams[name] == nil || !slices.ContainsFunc(p.Alerts, func(r config.Receiver) bool { return r.Covers(name) })
	}
	if streams = slices.DeleteFunc(streams, isIgnored); len(streams) == 0 {
		return nil
	}
	var unchecked error
	// The store is read under the record's lock, so that no older view of it can undo a newer one.
	err := m.update(ctx, p, func(r *record) {
		maps.DeleteFunc(r.Streams, func(name string, _ announced) bool { return isIgnored(name) })
		var items []status.Item
		items, unchecked = status.Check(p, status.Options{Streams: streams, Slots: []agenda.Slot{}, Quick: true})
		for _, name := range streams {
			c := comparison{Monitor: m, p: p, record: r, stream: p.Streams[name], items: map[status.Kind][]status.Item{}}
			for _, item := range items {
				if item.Stream == name {
					c.items[item.Kind] = append(c.items[item.Kind], item)
				}
			}
			c.compare(unchecked == nil, ended)
		}
	})
	return errors.Join(err, unchecked)
}

// comparison finds the changes of one stream.
type comparison struct {
	*Monitor
	p      *project.Project
	record *record
	stream *config.Stream
	items  map[status.Kind][]status.Item
	told   announced
}

func (c *comparison) compare(isListed bool, ended []Fetch) {
	var isKnown bool
	c.told, isKnown = c.record.Streams[c.stream.Name]
	if isListed {
		c.failures()
		c.commits(isKnown)
	}
	for _, f := range ended {
		if f.Stream == c.stream.Name {
			c.fetched(f)
		}
	}
	// A failure without a date is a stream that could not be read, so the list may lack its other items.
	if isListed && !slices.ContainsFunc(c.items[status.Failed], func(i status.Item) bool { return i.Date.IsZero() }) {
		c.overdue()
		c.exports()
	}
	c.record.Streams[c.stream.Name] = c.told
}

func (c *comparison) queue(a Alert, summary string) {
	a.Stream = c.stream.Name
	c.record.Queue = append(c.record.Queue, queued{Alert: a.complete(c.p, summary)})
}

// fail announces a failure, unless the stream has not worked since the last one.
func (c *comparison) fail(why string) {
	if !c.told.Failing {
		c.queue(Alert{Event: Failed, Detail: why}, "has failed.")
	}
	c.told.Failing = true
}

func (c *comparison) succeed() {
	if c.told.Failing {
		c.queue(Alert{Event: Recovered, After: Failed}, "works again. Run weft status to see whether anything is still missing.")
	}
	c.told.Failing = false
}

func (c *comparison) failures() {
	var listed []int
	for _, item := range c.items[status.Failed] {
		numbers := item.Extracts
		if numbers == nil {
			numbers = []int{0}
		}
		if slices.ContainsFunc(numbers, func(n int) bool { return !slices.Contains(c.told.Failures, n) }) {
			c.fail(item.Subject() + ": " + item.Why)
		}
		listed = append(listed, numbers...)
	}
	c.told.Failures = listed
}

func (c *comparison) fetched(f Fetch) {
	switch {
	case f.Err == nil:
		// Any other fetch shows its success by a commit.
		if c.stream.Source != "" {
			c.succeed()
		}
	case f.Slot.IsZero():
		c.fail(f.Err.Error())
	case f.Slot.After(c.told.Slot): // a restart tries old slots again
		c.told.Slot = f.Slot.UTC()
		c.fail(fmt.Sprintf("the slot %s: %v", f.Slot.In(c.p.Zone).Format(time.RFC3339), f.Err))
	}
}

// commits announces what new extracts show: that the stream works, and their warnings. Status lists any error.
func (c *comparison) commits(isKnown bool) {
	view, err := c.p.Library.View(c.stream.Name)
	if err != nil {
		return
	}
	entries, err := view.CommittedAfter(c.told.Commits)
	if err != nil {
		return
	}
	c.told.Commits = view.Commits()
	var warnings []string
	var isNew bool
	for _, e := range entries { // newest first
		x, err := view.Extract(e.Number, 0)
		if err != nil {
			continue
		}
		if !isKnown && x.Made.Before(c.Started.Truncate(time.Second)) {
			break
		}
		for _, warning := range project.Warnings(&x.Manifest) {
			warnings = append(warnings, extracts.Name(c.stream.Name, e.Number)+": "+warning)
		}
		isNew = true
	}
	if last, _ := view.LatestAttempt(); isNew && last != nil && !last.HasFailed() {
		c.succeed()
	}
	// A computed stream makes its newest extract again for each input, mostly with the same warnings.
	text := strings.Join(warnings, "\n")
	if digest := durable.DigestOf([]byte(text)).XXH128; text != "" && digest != c.told.Warned {
		c.told.Warned = digest
		c.queue(Alert{Event: Warning, Detail: text}, "has data that a check warns of.")
	}
}

func (c *comparison) overdue() {
	items := c.items[status.Overdue]
	limit, isLimited := c.stream.OverdueAfter()
	if len(items) == 0 {
		if c.told.Overdue && isLimited {
			c.queue(Alert{Event: Recovered, After: Overdue}, "is no longer overdue.")
		}
		c.told.Overdue, c.told.EmptySince = false, time.Time{}
		return
	}
	if items[0].Date.IsZero() { // a new stream gets as long for its first extract as for any other
		if c.told.EmptySince.IsZero() {
			c.told.EmptySince = c.p.Now().UTC()
		}
		if c.p.Now().Sub(c.told.EmptySince) <= limit {
			return
		}
	}
	if !c.told.Overdue {
		c.queue(Alert{Event: Overdue, Detail: items[0].Why}, "is overdue.")
	}
	c.told.Overdue = true
}

func (c *comparison) exports() {
	var patience time.Duration
	if c.Patience != nil {
		patience = c.Patience(c.stream.Name)
	}
	var failed []string
	for _, export := range c.stream.Exports {
		to, items := export.String(), c.items[status.NotExported]
		at := slices.IndexFunc(items, func(i status.Item) bool { return i.To == to && !i.Date.IsZero() })
		switch isTold := slices.Contains(c.told.Exports, to); {
		case at < 0 && isTold:
			c.queue(Alert{Event: Recovered, After: ExportFailed, To: to}, "is exported again to "+to)
		case at >= 0 && isTold:
			failed = append(failed, to)
		case at >= 0 && (patience == 0 || c.p.Now().Sub(items[at].Date) >= patience):
			failed = append(failed, to)
			c.queue(Alert{Event: ExportFailed, To: to, Detail: items[at].Why}, "is stored, but its export has failed.")
		}
	}
	c.told.Exports = failed
}
