// Package fetch makes a project's extracts. A fetch goes through these steps, and a rerun or the refresh of a computed
// stream through those that apply:
//
//  1. Take the stream's lock, and a delivery from its source (fetch.go, folder.go, slot.go).
//  2. Run the stream's scripts from that file into a draft, and commit the draft, completed or failed (build.go).
//  3. Write its export (export.go).
//  4. Refresh the computed streams that read the stream, each from step 2 on (computed.go).
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/extracts"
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
	// ArrivedBy, if set, makes a source leave the files that were modified after it for a later fetch.
	ArrivedBy time.Time
	// Window is the days that the extract covers. The default is what the stream's lookback gives.
	Window history.Window
	// Read holds settings that go before the stream's own, also in a rerun.
	Read format.Settings
	Tags []string
}

// Run takes a file into a stream, or each new file of its source, and then refreshes the computed streams that read
// it. For a computed stream it makes a new extract. The outcomes are in the order of their commits, and come also with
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
		return op.locked(stream, func(writer *extracts.Writer) error {
			return (&fetcher{op, r, stream, writer}).fetch()
		})
	})
}

func (r Request) check(stream *config.Stream) error {
	switch {
	case stream.Computed() && (r.File != "" || r.Scheduled || !r.At.IsZero()):
		return fmt.Errorf("%q is computed from %q, and so takes no file, date or slot; fetch that stream instead",
			stream.Name, stream.From)
	case r.File == "" && !stream.Computed() && !stream.HasSource():
		return fmt.Errorf("stream %q has no source; name a file, as in `weft fetch %[1]s report.csv`, "+
			"or give it a source, command or url in %s", stream.Name, config.FileName)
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
	writer  *extracts.Writer
}

func (f *fetcher) fetch() error {
	if f.stream.Computed() {
		if err := f.compute(f.stream, f.writer, always, f.request.Tags); err != nil {
			return err
		}
		f.follow(f.stream, ifStaleOrFailed)
		return nil
	}
	if f.fromFolder() {
		return f.takeNewFiles()
	}
	date := f.date()
	d, err := f.delivery(date)
	if err != nil {
		return err
	}
	slot, err := f.committedSlot(date, d)
	if err != nil {
		return err
	}
	if slot != nil && f.request.Once {
		if err := f.unchanged(slot); err != nil {
			return err
		}
		f.follow(f.stream, ifStale)
		return nil
	}
	return f.takeAndFollow(d, date, slot)
}

func (f *fetcher) takeAndFollow(d source.Delivery, date time.Time, slot *extracts.Entry) error {
	if err := f.take(d, date, slot); err != nil {
		return err
	}
	f.follow(f.stream, ifStaleOrFailed)
	return nil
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

func (f *fetcher) delivery(date time.Time) (source.Delivery, error) {
	switch {
	case f.request.Input != nil:
		return source.Reader(f.request.File, f.request.Input), nil
	case f.request.File != "":
		return source.File(f.Dir, f.request.File)
	case f.stream.URL != "":
		return source.URL(f.stream), nil
	}
	window, err := f.window(date)
	return source.Command(f.Dir, f.stream, date, window), err
}

// take makes an extract of a delivery. Slot is the extract that its slot has already, if any.
func (f *fetcher) take(d source.Delivery, date time.Time, slot *extracts.Entry) error {
	number := 0
	if slot != nil {
		number = slot.Number
	}
	b, err := f.begin(f.stream, f.writer, number)
	if err != nil {
		return err
	}
	defer b.Close()
	file, err := d.Open(f.ctx)
	if err != nil {
		return err
	}
	defer file.Close()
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
	b.Recipe.Tags, b.Recipe.ReadFlags = tags.NewSet(f.request.Tags...), f.request.Read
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
	if failure != nil && f.fromFolder() {
		return f.keepFailedFile(b, failure)
	}
	return b.commitOrFail(failure)
}
