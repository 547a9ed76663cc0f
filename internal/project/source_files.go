package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/extracts"
)

var errStillWritten = errors.New("is still being written")

// takeNewFiles makes an extract of each new file of the source, in name order. It stops at the first that fails, so
// that no later file overtakes it.
func (f *fetching) takeNewFiles() error {
	deliveries, err := f.newFiles()
	if err != nil {
		return err
	}
	if len(deliveries) == 0 {
		return f.follow(f.stream, ifStale, func() error {
			latest, err := newest(f.writer, (*extracts.View).Latest)
			f.finishExport(f.stream, latest)
			return err
		})
	}
	for _, d := range deliveries {
		err := f.takeNewFile(d)
		if errors.Is(err, errStillWritten) {
			f.note(extracts.Manifest{Stream: f.stream.Name}).WaitsFor = []string{d.about.Path}
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (f *fetching) takeNewFile(d delivery) error {
	date := f.date()
	slot, err := f.committedSlot(date, d)
	if err != nil || slot != nil && f.request.Once {
		return err // a file that has changed since this slot took it belongs to the next
	}
	return f.follow(f.stream, ifStaleOrFailed, func() error { return f.take(f.limited(d), date, slot) })
}

// concludeFailedFile keeps a file once, however many fetches find it in the folder and fail on it. Another error than
// the last makes a revision of its failed extract.
func (f *fetching) concludeFailedFile(m *making, failure error) error {
	if !f.worthKeeping(m, failure) {
		return failure
	}
	earlier, err := f.extractWhere(time.Time{}, func(e extracts.Entry) bool {
		return e.Status == extracts.Failed && e.Received.Path == m.Received.Path && e.Received.Digest == m.Received.Digest
	})
	if earlier == nil {
		return f.conclude(m, failure)
	}
	old, opening := f.Extract(extracts.Name(m.Stream, earlier.Number))
	if err = cmp.Or(err, opening); err != nil {
		return errors.Join(failure, err)
	}
	if old.Error == failure.Error() {
		f.note(old.Manifest).Unchanged = true
		return failure
	}
	m.Close()
	revised, err := f.begin(f.stream, f.writer, old.Number)
	if err != nil {
		return errors.Join(failure, err)
	}
	defer revised.Close()
	revised.Date, revised.Scheduled, revised.Tags, revised.ScriptTags = old.Date, old.Scheduled, old.Tags, old.ScriptTags
	revised.Recipe, revised.Inputs, revised.Skipped, revised.Steps = m.Recipe, m.Inputs, m.Skipped, m.Steps
	revised.Recipe.Tags, revised.started = old.Recipe.Tags, m.started
	return f.keepFailed(revised, failure)
}

// newFiles lists the files that have not been taken as they are now, and gives the youngest its time to settle.
func (f *fetching) newFiles() ([]delivery, error) {
	paths, err := f.matchingFiles()
	if err != nil {
		return nil, err
	}
	view, err := f.writer.View()
	if err != nil {
		return nil, err
	}
	taken, err := view.Taken()
	if err != nil {
		return nil, err
	}
	var fresh []delivery
	var wait time.Duration
	settle := f.stream.Settle.Or(defaultSettle)
	for _, path := range paths {
		info, err := os.Stat(path)
		if by := f.request.ArrivedBy; err != nil || !info.Mode().IsRegular() || !by.IsZero() && info.ModTime().After(by) {
			continue
		}
		if d := f.diskFile(path, info, true); !f.sameAs(d, taken[d.about.Path]) {
			fresh, wait = append(fresh, d), max(wait, min(settle, settle-time.Since(info.ModTime())))
		}
	}
	select {
	case <-time.After(wait):
		return fresh, nil
	case <-f.ctx.Done():
		return nil, context.Cause(f.ctx)
	}
}

func (f *fetching) matchingFiles() ([]string, error) {
	pattern := f.stream.Source
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(f.Dir), pattern)
	}
	// Glob passes over a folder that it may not read, which would look like a day without files.
	if _, err := os.ReadDir(filepath.Dir(f.Path(f.stream.Source))); errors.Is(err, fs.ErrPermission) {
		return nil, &SourceError{f.stream.Name, err.Error() + "; check the folder's permissions"}
	}
	paths, err := filepath.Glob(pattern)
	slices.Sort(paths)
	return slices.DeleteFunc(paths, unfinished), err
}

// unfinished recognises the names under which programs download, upload or lock a file.
func unfinished(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{".tmp", ".part", ".partial", ".filepart", ".crdownload"}, filepath.Ext(name))
}

// sameAs reports whether a file is the one that was taken. It reads it only if its time has changed.
func (f *fetching) sameAs(d delivery, taken extracts.Received) bool {
	if taken.Path == "" || taken.Bytes != d.about.Bytes {
		return false
	}
	digester := extracts.NewDigester()
	return taken.Modified.Equal(d.about.Modified) || d.copy(f.ctx, digester) == nil && digester.Digest() == taken.Digest
}

// fileDelivery is for a file that is handed over by name.
func (f *fetching) fileDelivery(path string) (delivery, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder", path)
	}
	if err != nil {
		return delivery{}, Wrongf("cannot fetch: %w; name a file that exists", err)
	}
	return f.diskFile(path, info, false), nil
}

// diskFile returns the delivery of a file, which fails if the file is no longer as info says.
func (f *fetching) diskFile(path string, info fs.FileInfo, mindWriters bool) delivery {
	about := extracts.Received{Name: AsText(filepath.Base(path)), Path: f.relative(path), Modified: info.ModTime().UTC()}
	about.Bytes = info.Size()
	return delivery{about, func(ctx context.Context, w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		busy := fmt.Errorf("%s %w; fetch it when it is complete", about.Path, errStillWritten)
		if mindWriters && openForWriting(file) {
			return busy
		}
		if err := copyUntil(ctx, w, file); err != nil {
			return err
		}
		now, err := file.Stat()
		if err == nil && (now.Size() != info.Size() || !now.ModTime().Equal(info.ModTime())) {
			return busy
		}
		return err
	}}
}

// relative names a file so that the name holds wherever the project is moved or mounted.
func (p *Project) relative(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if relative, err := filepath.Rel(p.Dir, path); err == nil {
		path = relative
	}
	return AsText(filepath.ToSlash(path))
}

// AsText spells out the bytes of a file's name that are not UTF-8, so that it fits in a manifest and in a cell.
func AsText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
