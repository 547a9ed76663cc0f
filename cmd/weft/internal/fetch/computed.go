package fetch

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/tags"
)

// urge says when a computed stream gets a new extract.
type urge int

const (
	// ifStale is when an input has changed since the last attempt, or that failed and the scripts have changed.
	ifStale urge = iota
	ifStaleOrFailed
	always
)

// Refresh gives a new extract to each computed stream that is behind its inputs, as after a change in a mounted
// project or a kill. It does not try again what has failed, until an input or a script changes.
func Refresh(ctx context.Context, p *project.Project, o Options) ([]*Outcome, error) {
	return runCycle(ctx, p, o, func(c *cycle) error {
		c.refresh(c.computed.Order, ifStale)
		return nil
	})
}

// follow refreshes the computed streams that read a stream, directly or not.
func (c *cycle) follow(stream *config.Stream, when urge) {
	reached := []string{stream.Name}
	for _, name := range c.computed.Order {
		if len(common(c.computed.Reads[name], reached)) > 0 {
			reached = append(reached, name)
		}
	}
	c.refresh(reached[1:], when)
}

// refresh goes through computed streams in order. It passes over one whose input has failed, which would
// otherwise mix new data with old.
func (c *cycle) refresh(names []string, when urge) {
	var failed []string
	for _, name := range names {
		if blocking := common(c.computed.Reads[name], failed); len(blocking) > 0 {
			c.noteWaiting(name, blocking...)
			failed = append(failed, name)
			continue
		}
		stream := c.Streams[name]
		err := c.locked(stream, func(writer *extracts.Writer) error { return c.compute(stream, writer, when, nil) })
		if err != nil {
			c.mishaps = append(c.mishaps, &RefreshError{name, err})
		}
		if err != nil || c.lastFailed(name) {
			failed = append(failed, name)
		}
	}
}

func (c *cycle) lastFailed(name string) bool {
	last, err := c.Attempt(name)
	return err == nil && last.Status == extracts.Failed
}

func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

// compute gives a computed stream a new extract, if its inputs are ready and the urge is met.
func (c *cycle) compute(stream *config.Stream, writer *extracts.Writer, when urge, givenTags []string) error {
	scripts, unreadable := c.Scripts(stream)
	inputs, err := c.Inspect(stream, c.computed.Reads[stream.Name])
	if err != nil {
		return err
	}
	if len(inputs.Missing) > 0 {
		c.noteWaiting(stream.Name, inputs.Missing...)
		return nil
	}
	last, err := newest(writer, (*extracts.View).LatestAttempt)
	if err != nil {
		return err
	}
	if last != nil && !when.met(stream, scripts, last, inputs.Seen) {
		c.finishExport(stream, last)
		return nil
	}
	m, err := c.begin(stream, writer, 0)
	if err != nil {
		return err
	}
	defer m.Close()
	m.scripts, m.Recipe.Scripts, m.snapshot = scripts, texts(scripts), inputs.Snapshot
	m.Date, m.Seen, m.Recipe.Tags = inputs.Newest.In(c.Zone), inputs.Seen, tags.NewSet(givenTags...)
	if last != nil && last.Date.After(m.Date) {
		m.Date = last.Date // its newest input has been deleted, and the new extract must still be the latest
	}
	if err := errors.Join(unreadable, m.guardColumns()); err != nil {
		return m.conclude(err)
	}
	return m.conclude(m.runFrom(inputs.From))
}

func (u urge) met(stream *config.Stream, scripts []*dsl.Script, last *extracts.Extract, seen map[string]int) bool {
	if u == always || !maps.Equal(last.Seen, seen) {
		return true
	}
	edited := !slices.Equal(last.Recipe.Scripts, texts(scripts)) || !maps.Equal(last.Recipe.Params, stream.Params)
	return last.Status == extracts.Failed && (u == ifStaleOrFailed || edited)
}

// newest opens the extract that find picks, or returns nil if there is none.
func newest(writer *extracts.Writer, find func(*extracts.View) (*extracts.Entry, error)) (*extracts.Extract, error) {
	view, err := writer.View()
	if err != nil {
		return nil, err
	}
	entry, err := find(view)
	if entry == nil {
		return nil, err
	}
	return view.Extract(entry.Number, 0)
}
