// Package status lists what needs attention in a project. It takes no lock, and contacts no source or destination.
package status

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// Kind says what is the matter.
type Kind string

// The kinds of items.
const (
	// Failed is a fetch or a result that has failed, or a stream that cannot be read.
	Failed Kind = "failed"
	// Broken is a stream with a script that cannot be read or has an error, so that its next run will fail.
	Broken Kind = "broken"
	// Retrying is a slot that has failed and will be tried again.
	Retrying Kind = "retrying"
	// Waiting is a result or a slot that lacks an input.
	Waiting Kind = "waiting"
	// Overdue is a stream whose latest extract is older than its setting allows.
	Overdue Kind = "overdue"
	// NotExported is a destination that lacks something.
	NotExported Kind = "not exported"
	// Due is a result that the next fetch will make.
	Due Kind = "due"
	// Stale is an extract that a rerun would make from other scripts, settings or inputs.
	Stale Kind = "stale"
	// Partial is a newest result that was made without an input that was late.
	Partial Kind = "partial"
	// Surplus is a computed extract that makes its stream count something twice, or count what is deleted.
	Surplus Kind = "surplus"
)

// Item is one thing that needs attention.
type Item struct {
	Stream string `json:"stream"`
	Kind   Kind   `json:"kind"`
	// Extracts has the numbers of those that it is about, if any, and To the destination.
	Extracts []int  `json:"extracts,omitempty"`
	To       string `json:"to,omitempty"`
	// Date is that of its first extract or slot. For a destination it is when that first failed, and zero if it has not.
	Date time.Time `json:"date,omitzero"`
	Why  string    `json:"why"`
	// Remedy says what to do.
	Remedy string `json:"remedy,omitempty"`
}

// Subject names what the item is about, as in ads@3..9, ads@12.
func (i Item) Subject() string {
	var refs []extracts.Ref
	for _, number := range i.Extracts {
		refs = append(refs, extracts.Ref{Stream: i.Stream, Number: number})
	}
	var names []string
	for _, r := range extracts.Ranges(refs) {
		names = append(names, r.String())
	}
	return cmp.Or(strings.Join(names, ", "), i.Stream)
}

// Options say what to look at.
type Options struct {
	// Streams are the project's own. The default is all.
	Streams []string
	// Slots are a scheduler's open ones. The default is those that it has published.
	Slots []agenda.Slot
	// Quick looks only at recent extracts, at a cost that does not grow with the store. It finds nothing stale or surplus,
	// and leaves out failed sources, of which alerts hear from the fetch itself.
	Quick bool
}

// Check returns what needs attention, inputs before their readers. A stream that cannot be read hides no other.
func Check(p *project.Project, o Options) ([]Item, error) {
	graph, err := p.Graph()
	if err != nil {
		return nil, err
	}
	if o.Slots == nil {
		o.Slots = agenda.Published(p.StoreDir)
	}
	items := make([][]Item, len(graph.Order))
	run := engine.NewRun(context.Background(), p.Limits)
	defer run.Close()
	err = run.Parallel(len(items), func(_ *engine.Arena, i int) error {
		c := checker{Project: p, Options: o, name: graph.Order[i], graph: graph}
		if len(o.Streams) > 0 && !slices.Contains(o.Streams, c.name) {
			return nil
		}
		if err := c.check(backlog.New(p, graph, o.Slots)); err != nil {
			c.add(Item{Kind: Failed, Why: err.Error()})
		}
		items[i] = c.items
		return nil
	})
	return slices.Concat(items...), err
}

// checker gathers the items of one stream.
type checker struct {
	*project.Project
	Options
	name   string
	graph  *project.Graph
	stream *backlog.Stream
	items  []Item
}

// add joins an item to one that differs only in its extracts.
func (c *checker) add(item Item) {
	item.Stream = c.name
	i := slices.IndexFunc(c.items, func(o Item) bool {
		return o.Kind == item.Kind && o.Why == item.Why && o.To == item.To && (o.Extracts == nil) == (item.Extracts == nil)
	})
	if i < 0 {
		c.items = append(c.items, item)
	} else {
		c.items[i].Extracts = append(c.items[i].Extracts, item.Extracts...)
	}
}

func (c *checker) check(survey *backlog.Survey) (err error) {
	if c.stream, err = survey.Stream(c.name); err != nil {
		return err
	}
	tasks, err := c.stream.Tasks(backlog.Scope(!c.Quick))
	if err != nil {
		return err
	}
	if missing := c.stream.Missing; len(missing) > 0 {
		c.add(Item{Kind: Waiting, Why: "there is no extract of " + phrase.QuoteAll(missing, "and") + " yet"})
	} else {
		for _, t := range tasks {
			if err := c.task(t); err != nil {
				return err
			}
		}
	}
	c.scripts()
	c.failedSource()
	c.failedInputs()
	c.slots(tasks)
	if err := c.overdue(); err != nil {
		return err
	}
	return c.exports()
}

func (c *checker) task(t backlog.Task) error {
	item := Item{Date: t.Date.In(c.Zone), Why: t.Why}
	if t.Stored.Number > 0 {
		item.Extracts = []int{t.Stored.Number}
	}
	switch {
	case t.State == backlog.Due && len(t.WaitsFor) > 0:
		item.Kind, item.Why = Waiting, "it waits for "+phrase.QuoteAll(t.WaitsFor, "and")
	case t.State == backlog.Due:
		item.Kind, item.Remedy = Due, "the next fetch makes it"
	case t.State == backlog.Failed:
		item.Kind, item.Remedy = Failed, "fix the cause and run `weft rerun --stale`, or delete a bad pull"
	case t.State == backlog.Surplus:
		item.Kind, item.Remedy = Surplus, "remove what is surplus with `weft delete --with-results`"
	case t.State == backlog.Stale:
		item.Kind, item.Remedy = Stale, "`weft diff --stale` shows what `weft rerun --stale` would change"
		if t.Stored.Number == 0 {
			break
		}
		freed, err := c.stream.View.IsFreed(t.Stored.Number)
		if err != nil {
			return err
		}
		if freed {
			item.Why, item.Remedy = t.Why+", and keep_days has freed what it was made from", "fetch those days again"
		}
	case t.Newest && slices.Contains(t.Stored.Tags, backlog.PartialTag):
		item.Kind, item.Why = Partial, "it was made without an input that was late"
	default:
		return nil
	}
	c.add(item)
	return nil
}

func (c *checker) scripts() {
	err := c.stream.Unreadable
	for _, script := range c.stream.Scripts {
		err = cmp.Or(err, script.Err())
	}
	if err != nil && !slices.ContainsFunc(c.items, func(i Item) bool { return strings.Contains(i.Why, err.Error()) }) {
		c.add(Item{Kind: Broken, Why: err.Error(), Remedy: "mend the script; until then its runs fail, and readers get the old extracts"})
	}
}

// failedSource adds a source that gave no file to the last `weft fetch`.
func (c *checker) failedSource() {
	path := fetch.FailurePath(c.Project, c.name)
	why, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err == nil && !c.Quick && c.stream.HasSource() {
		c.add(Item{Kind: Failed, Date: info.ModTime().In(c.Zone), Why: string(why), Remedy: "fix the source, and fetch again"})
	}
}

// failedInputs adds the computed streams behind a computed one whose newest result has failed. Its own result agrees
// with theirs, and so is neither due nor stale, yet it lacks what has been fetched since.
func (c *checker) failedInputs() {
	if !c.IsComputed(c.name) {
		return
	}
	for _, name := range c.graph.Upstream(c.name, c.IsComputed) {
		view, err := c.Library.View(name)
		if err != nil || !c.IsComputed(name) {
			continue // one that cannot be read has an item of its own
		}
		if last, _ := view.LatestAttempt(); last != nil && last.HasFailed() {
			c.add(Item{Kind: Waiting, Date: last.Date.In(c.Zone), Why: "it waits for " + extracts.Name(name, last.Number) + ", which has failed"})
		}
	}
}

// slots adds what only the scheduler knows, since a source that gives no file stores nothing.
func (c *checker) slots(tasks []backlog.Task) {
	for _, slot := range c.Slots {
		listed := func(t backlog.Task) bool { return t.State == backlog.Failed && t.Date.Equal(slot.At) }
		if slot.Stream != c.name || slot.Stored || slices.ContainsFunc(tasks, listed) {
			continue
		}
		item := Item{Date: slot.At.In(c.Zone), Why: "the slot " + slot.At.In(c.Zone).Format(time.RFC3339)}
		switch {
		case slot.State == agenda.Failed:
			item.Kind, item.Why = Failed, item.Why+": "+slot.Error
		case slot.State == agenda.Retrying:
			item.Kind, item.Why = Retrying, item.Why+": "+slot.Error
		case len(slot.WaitsFor) > 0:
			item.Kind, item.Why = Waiting, item.Why+" waits for "+phrase.QuoteAll(slot.WaitsFor, "and")
		default:
			continue
		}
		c.add(item)
	}
}

func (c *checker) overdue() error {
	stream, now := c.stream, c.Now()
	limit, limited := stream.OverdueAfter()
	if !limited {
		return nil
	}
	latest, err := stream.View.LatestAt(now)
	switch {
	case err != nil:
		return err
	case latest == nil:
		c.add(Item{Kind: Overdue, Why: "it has no extract"})
	case now.Sub(latest.Date) > limit:
		c.add(Item{Kind: Overdue, Date: latest.Date.In(c.Zone), Why: fmt.Sprintf("its latest extract is of %s, and overdue is %s",
			latest.Date.In(c.Zone).Format(time.RFC3339), stream.Overdue)})
	}
	return nil
}

func (c *checker) exports() error {
	states, err := fetch.ExportStates(c.Project, c.stream.Stream)
	for _, state := range states {
		item := Item{Kind: NotExported, To: state.To, Why: state.To + " is not up to date", Remedy: "the next fetch tries to export"}
		if state.Error != "" {
			item.Why, item.Date = state.To+": "+strings.TrimPrefix(state.Error, state.To+": "), state.Since.In(c.Zone)
		}
		if state.Due {
			c.add(item)
		}
	}
	return err
}
