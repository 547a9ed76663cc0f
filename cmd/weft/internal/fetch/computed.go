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

// trigger says when a computed stream gets a new extract.
type trigger int

const (
	// ifStale is when an input has changed since the last attempt, or that failed and the scripts have changed.
	ifStale trigger = iota
	ifStaleOrFailed
	always
)

// Refresh gives a new extract to each computed stream that is behind its inputs, as after a change in a mounted
// project or a kill. It does not try again what has failed, until an input or a script changes.
func Refresh(ctx context.Context, p *project.Project, o Options) ([]*Outcome, error) {
	return runOperation(ctx, p, o, func(op *operation) error {
		op.refresh(op.computed.Order, ifStale)
		return nil
	})
}

// follow refreshes the computed streams that read a stream, directly or not.
func (op *operation) follow(stream *config.Stream, when trigger) {
	reached := []string{stream.Name}
	for _, name := range op.computed.Order {
		if len(common(op.computed.Reads[name], reached)) > 0 {
			reached = append(reached, name)
		}
	}
	op.refresh(reached[1:], when)
}

// refresh goes through computed streams in order. It passes over one whose input has failed, which would
// otherwise mix new data with old.
func (op *operation) refresh(names []string, when trigger) {
	var failed []string
	for _, name := range names {
		if blocking := common(op.computed.Reads[name], failed); len(blocking) > 0 {
			op.noteWaiting(name, blocking...)
			failed = append(failed, name)
			continue
		}
		stream := op.Streams[name]
		err := op.locked(stream, func(writer *extracts.Writer) error { return op.compute(stream, writer, when, nil) })
		if err != nil {
			op.sideErrors = append(op.sideErrors, &RefreshError{name, err})
		}
		if err != nil || op.lastFailed(name) {
			failed = append(failed, name)
		}
	}
}

func (op *operation) lastFailed(name string) bool {
	last, err := op.Attempt(name)
	return err == nil && last.Status == extracts.Failed
}

func common(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

// compute gives a computed stream a new extract, if its inputs are ready and the trigger applies.
func (op *operation) compute(stream *config.Stream, writer *extracts.Writer, when trigger, givenTags []string) error {
	scripts, unreadable := op.Scripts(stream)
	inputs, err := op.Inspect(stream, op.computed.Reads[stream.Name])
	if err != nil {
		return err
	}
	if len(inputs.Missing) > 0 {
		op.noteWaiting(stream.Name, inputs.Missing...)
		return nil
	}
	last, err := newest(writer, (*extracts.View).LatestAttempt)
	if err != nil {
		return err
	}
	if last != nil && !when.met(stream, scripts, last, inputs.Seen) {
		op.exportIfDue(stream)
		return nil
	}
	b, err := op.begin(stream, writer, 0)
	if err != nil {
		return err
	}
	defer b.Close()
	b.scripts, b.Recipe.Scripts, b.snapshot = scripts, texts(scripts), inputs.Snapshot
	b.Date, b.Seen, b.Recipe.Tags = inputs.Newest.In(op.Zone), inputs.Seen, tags.NewSet(givenTags...)
	if last != nil && last.Date.After(b.Date) {
		b.Date = last.Date // its newest input has been deleted, and the new extract must still be the latest
	}
	if err := errors.Join(unreadable, b.guardColumns()); err != nil {
		return b.commitOrFail(err)
	}
	return b.commitOrFail(b.runFrom(inputs.From))
}

func (t trigger) met(stream *config.Stream, scripts []*dsl.Script, last *extracts.Extract, seen map[string]int) bool {
	if t == always || !maps.Equal(last.Seen, seen) {
		return true
	}
	edited := !slices.Equal(last.Recipe.Scripts, texts(scripts)) || !maps.Equal(last.Recipe.Params, stream.Params)
	return last.Status == extracts.Failed && (t == ifStaleOrFailed || edited)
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
