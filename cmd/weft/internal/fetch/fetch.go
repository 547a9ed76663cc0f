// Package fetch makes a project's extracts. A command goes through those of these steps that apply:
//
//  1. Take a stream's lock, and a delivery from its source (fetch.go, folder.go, slot.go).
//  2. Run the stream's scripts from that file into a draft, and commit the draft, completed or failed (build.go).
//  3. Once all its streams have had their turn, make the results of computed streams that are due (computed.go, work.go).
//  4. Write the exports that are due (export.go).
//
// Steps 3 and 4 go by what the store holds, and not by what the command has done. So they also finish the work of a
// command that was killed.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/tags"
)

// Request says what to fetch.
type Request struct {
	Options
	Stream string
	// File is the file to take, or with Input the name of what that gives. If it is empty, the stream's source is asked.
	File  string
	Input io.Reader
	// At is the extract's date. The default is now.
	At time.Time
	// Scheduled makes that date a slot, which is committed once.
	Scheduled bool
	// Replace lets other bytes for a committed slot become a new revision of its extract.
	Replace bool
	// Once leaves a committed slot alone without asking a command or URL for it again.
	Once bool
	// Alone leaves the computed streams and the exports to a later [Refresh].
	Alone bool
	// Step, if set, cuts the window into pieces of this many days, each of which becomes an extract.
	Step int
	// ArrivedBy, if set, makes a source leave the files that were modified after it for a later fetch.
	ArrivedBy time.Time
	// Window is the days that the extract covers. The default is what the stream's lookback gives.
	Window history.Window
	// Read holds settings that go before the stream's own, also in a rerun.
	Read format.Settings
	Tags []string
}

// Run takes a file into a stream, or each new file of its source, and then refreshes the computed streams that read
// it. For a computed stream it remakes the newest result. The outcomes are in the order of their commits, and come also with
// an error. Unless that is only [*ExportError] and [*RefreshError], the stream's own fetch has failed.
func Run(ctx context.Context, p *project.Project, r Request) ([]*Outcome, error) {
	stream, err := p.Stream(r.Stream)
	if err != nil {
		return nil, err
	}
	if err := r.check(stream); err != nil {
		return nil, errs.Usage(err)
	}
	return runOperation(ctx, p, r.Options, func(op *operation) error {
		op.fetched = r.stat()
		if r.Alone {
			clear(op.interest)
		} else {
			op.concern(retried, stream.Name)
			op.refreshInputs(stream.Name)
		}
		return op.fetch(stream, r)
	})
}

// RunAll is [Run] for several streams, inputs before their readers. It passes over a stream without a source, and one
// whose input has failed. A computed stream gets only the results that are due.
func RunAll(ctx context.Context, p *project.Project, streams []string, r Request) ([]*Outcome, error) {
	streams = slices.DeleteFunc(slices.Clone(streams), func(name string) bool {
		return !p.Streams[name].HasSource() && !p.Streams[name].Computed()
	})
	for _, name := range streams {
		if stream := p.Streams[name]; !stream.Computed() {
			if err := r.check(stream); err != nil {
				return nil, errs.Usage(err)
			}
		}
	}
	return runOperation(ctx, p, r.Options, func(op *operation) error {
		op.concern(retried, streams...)
		for _, name := range op.graph.Order {
			if !slices.Contains(streams, name) || p.Streams[name].Computed() || ctx.Err() != nil {
				continue
			}
			if op.refreshInputs(name); op.heldUp(name) {
				continue
			}
			if err := op.fetch(p.Streams[name], r); err != nil {
				op.broken[name] = true
				op.sideError(name, fmt.Errorf("%s: %w", name, err))
			}
		}
		return nil
	})
}

func (op *operation) fetch(stream *config.Stream, r Request) (err error) {
	if op.Ended != nil && !stream.Computed() {
		defer func() { op.Ended(stream.Name, err) }()
	}
	return op.locked(stream.Name, true, func() error {
		if !stream.Computed() {
			return (&fetcher{op, r, stream}).fetchAndNoteFailure()
		}
		op.refreshed[stream.Name] = true
		return op.work(stream.Name, job{forced: true, tags: r.Tags, wanted: func(t backlog.Task) bool {
			return t.Newest || t.State == backlog.Due || t.State == backlog.Failed
		}})
	})
}

func (r Request) check(stream *config.Stream) error {
	switch {
	case stream.Computed() && (r.File != "" || r.Scheduled || !r.At.IsZero()):
		return fmt.Errorf("%q is computed from %q, and so takes no file, date or slot; fetch that stream instead",
			stream.Name, stream.From)
	case r.File == "" && !stream.Computed() && !stream.HasSource():
		return fmt.Errorf("stream %q has no source; name a file, as in `weft fetch %[1]s report.csv`, "+
			"or give it a source, url, database or command in %s", stream.Name, config.FileName)
	case r.Step > 0 && (!r.Window.IsSet() || r.File != "" || r.Scheduled || !stream.TakesWindow()):
		return fmt.Errorf("--step asks the source of %q for one window after another; it needs --from, --to and a source "+
			"that takes a window, and goes with no file or slot", stream.Name)
	case r.Replace && (!r.Scheduled || r.At.IsZero()):
		return errors.New("--replace is for a slot; name one with --at TIME --scheduled")
	}
	return errors.Join(checkWindow(r.Window, stream.Computed()), tags.Check(r.Tags...), config.Override(stream.Settings, r.Read).Validate())
}

// stat returns the file on disk that the request names or reads from, or nil.
func (r Request) stat() (info fs.FileInfo) {
	if file, ok := r.Input.(*os.File); ok {
		info, _ = file.Stat()
	} else if r.Input == nil {
		info, _ = os.Stat(r.File)
	}
	return info
}

// fetcher is a fetch that holds its stream's lock.
type fetcher struct {
	*operation
	request Request
	stream  *config.Stream
}

func (f *fetcher) fetch() error {
	if f.fromFolder() {
		return f.takeNewFiles()
	}
	date := f.date()
	d, err := f.delivery(date)
	if err != nil {
		return err
	}
	return f.take(d, date)
}

// fromFolder reports whether the fetch takes the new files of a source.
func (f *fetcher) fromFolder() bool { return f.request.File == "" && f.stream.Source != "" }

// date is asked under the lock, so that the dates of fetches by hand rise with their numbers.
func (f *fetcher) date() time.Time {
	if f.request.At.IsZero() {
		return f.Now().Truncate(time.Second).In(f.Zone)
	}
	return f.request.At.In(f.Zone)
}

// take makes an extract of a delivery, or a revision of the one that its slot has already.
func (f *fetcher) take(d source.Delivery, date time.Time) error {
	slot, err := f.committedSlot(date, d)
	number := 0
	switch {
	case err != nil:
		return err
	case slot == nil:
	case !f.request.Once:
		number = slot.Number
	case f.fromFolder():
		return nil // a file that has changed since this slot took it belongs to the next
	default:
		return f.unchanged(slot)
	}
	b, err := f.begin(f.stream.Name, number)
	if err != nil {
		return err
	}
	defer b.Close()
	file, err := d.Open(f.ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	d.About.Name = cmp.Or(file.Name, d.About.Name)
	incoming, err := b.Receive(d.About, file)
	if err != nil {
		return err
	}
	if b.Window, err = f.window(date); err != nil {
		return err
	}
	if slot != nil {
		if replace, err := f.replaces(slot, b, incoming); !replace {
			return err
		}
	}
	b.Date, b.Scheduled = date, f.request.Scheduled
	if err := errors.Join(f.checkNotFetched(f.stream, b.Entry), b.guardFileColumns()); err != nil {
		return err
	}
	b.Recipe.Tags, b.Recipe.ReadFlags = tags.NewSet(f.request.Tags...), config.Override(f.request.Read, file.Settings)
	b.Tags, b.ScriptTags = b.Recipe.Tags, b.Recipe.Tags
	kept, err := incoming.Reader()
	if err != nil {
		return err
	}
	failure := b.useToday()
	if failure == nil {
		failure = b.runFile(kept)
	}
	if err := incoming.Finish(); err != nil {
		return err
	}
	switch {
	case failure == nil:
		return b.commit()
	case b.Revision > 1 || f.ctx.Err() != nil || IsTransient(failure):
		return failure // as a failed extract, it would hide a good revision or say nothing about the data
	case f.fromFolder():
		return f.keepFailedFile(b, failure)
	}
	return b.keepFailed(failure)
}
