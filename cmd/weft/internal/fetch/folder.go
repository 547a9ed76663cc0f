package fetch

import (
	"context"
	"errors"
	"time"

	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/extracts"
)

// takeNewFiles makes an extract of each new file of the source, in name order. It stops at the first that fails, so
// that no later file overtakes it.
func (f *fetcher) takeNewFiles() error {
	view, err := f.writers[f.stream.Name].View()
	if err != nil {
		return err
	}
	pull := source.Pull{Dir: f.Dir, Stream: f.stream, ArrivedBy: f.request.ArrivedBy}
	if pull.Taken, err = view.Taken(); err != nil {
		return err
	}
	connected, disconnect := context.WithCancel(f.ctx)
	defer disconnect()
	deliveries, err := pull.Deliveries(connected)
	if err != nil {
		return err
	}
	for _, d := range deliveries {
		err := f.take(d, f.date())
		if errors.Is(err, source.ErrStillWritten) {
			f.noteWaiting(f.stream.Name, d.About.Path)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// keepFailedFile keeps a file once, however many fetches find it in the folder and fail on it. Another error than
// the last makes a revision of its failed extract.
func (f *fetcher) keepFailedFile(b *build, failure error) error {
	earlier, err := f.extractWhere(time.Time{}, func(e extracts.Entry) bool {
		return e.Status == extracts.Failed && e.Received.Path == b.Received.Path && e.Received.Digest == b.Received.Digest
	})
	if err != nil || earlier == nil {
		return b.keepFailed(failure)
	}
	old, err := f.Extract(extracts.Name(b.Stream, earlier.Number))
	if err != nil {
		return errors.Join(failure, err)
	}
	if old.Error == failure.Error() {
		f.noteUnchanged(old)
		return failure
	}
	b.Close()
	revised, err := f.begin(b.Stream, old.Number)
	if err != nil {
		return errors.Join(failure, err)
	}
	defer revised.Close()
	revised.Date, revised.Scheduled, revised.Tags, revised.ScriptTags = old.Date, old.Scheduled, old.Tags, old.ScriptTags
	revised.Recipe, revised.Inputs, revised.Skipped, revised.Steps = b.Recipe, b.Inputs, b.Skipped, b.Steps
	revised.Recipe.Tags, revised.started = old.Recipe.Tags, b.started
	return revised.keepFailed(failure)
}
