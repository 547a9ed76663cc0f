package extracts_test

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/handle"
)

// watchedDisk logs every operation, and can fail one of them, or all from one on, which is what a kill looks like.
type watchedDisk struct {
	billy.Filesystem
	failAt int
	stays  bool

	mu        sync.Mutex
	log       []string
	bytesRead int
}

func watch(dir string) *watchedDisk { return &watchedDisk{Filesystem: osfs.New(dir)} }

func (d *watchedDisk) do(operation, name string, perform func() error) error {
	d.mu.Lock()
	d.log = append(d.log, operation+" "+name)
	fails := d.failAt > 0 && (len(d.log) == d.failAt || d.stays && len(d.log) > d.failAt)
	d.mu.Unlock()
	if fails {
		return &os.PathError{Op: operation, Path: name, Err: syscall.ENOSPC}
	}
	return perform()
}

func (d *watchedDisk) OpenFile(name string, flag int, perm os.FileMode) (file billy.File, err error) {
	err = d.do("open", name, func() error {
		opened, err := d.Filesystem.OpenFile(name, flag, perm)
		file = &watchedFile{opened, d, name}
		return err
	})
	return file, err
}

func (d *watchedDisk) Open(name string) (billy.File, error) { return d.OpenFile(name, os.O_RDONLY, 0) }

func (d *watchedDisk) Stat(name string) (info os.FileInfo, err error) {
	err = d.do("stat", name, func() error { info, err = d.Filesystem.Stat(name); return err })
	return info, err
}

func (d *watchedDisk) ReadDir(name string) (infos []os.FileInfo, err error) {
	err = d.do("list", name, func() error { infos, err = d.Filesystem.ReadDir(name); return err })
	return infos, err
}

func (d *watchedDisk) MkdirAll(name string, perm os.FileMode) error {
	return d.do("mkdir", name, func() error { return d.Filesystem.MkdirAll(name, perm) })
}

func (d *watchedDisk) Rename(from, to string) error {
	return d.do("rename", to, func() error { return d.Filesystem.Rename(from, to) })
}

func (d *watchedDisk) Remove(name string) error {
	return d.do("remove", name, func() error { return d.Filesystem.Remove(name) })
}

type watchedFile struct {
	billy.File
	disk *watchedDisk
	name string
}

// Write fails half way, as on a disk that fills up.
func (f *watchedFile) Write(data []byte) (n int, err error) {
	if err = f.disk.do("write", f.name, func() error { n, err = f.File.Write(data); return err }); err != nil {
		n, _ = f.File.Write(data[:len(data)/2])
	}
	return n, err
}

func (f *watchedFile) ReadAt(data []byte, offset int64) (n int, err error) {
	err = f.disk.do("read", f.name, func() error { n, err = f.File.ReadAt(data, offset); return err })
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.disk.bytesRead += n
	return n, err
}

func (f *watchedFile) Truncate(size int64) error {
	return f.disk.do("truncate", f.name, func() error { return f.File.Truncate(size) })
}

func (f *watchedFile) Lock() error { return f.disk.do("lock", f.name, f.File.Lock) }

func (f *watchedFile) Sync() error { return f.disk.do("sync", f.name, func() error { return nil }) }

func (f *watchedFile) Close() error {
	err := f.File.Close()
	return f.disk.do("close", f.name, func() error { return err })
}

func TestAnErrorAtAnyOperationLeavesWholeExtractsOnly(t *testing.T) {
	first := extracts.Ref{Stream: "ads", Number: 1}
	committing := func(c commit) func(*extracts.Store) error {
		return func(s *extracts.Store) error { _, err := c.to(s); return err }
	}
	tagging := func(s *extracts.Store) error { _, err := s.Tag(t.Context(), first, []string{"x"}, nil); return err }
	for name, c := range map[string]struct {
		change func(*extracts.Store) error
		after  string
	}{
		"first extract": {committing(commit{stream: "new"}), "ads@1.1 completed, new@1.1 completed"},
		"next extract":  {committing(commit{stream: "ads"}), "ads@2.1 completed, ads@1.1 completed"},
		"revision":      {committing(commit{stream: "ads", Entry: extracts.Entry{Number: 1}}), "ads@1.2 completed"},
		"failed fetch": {committing(commit{stream: "ads", Entry: extracts.Entry{Status: extracts.Failed}}),
			"ads@2.1 failed, ads@1.1 completed"},
		"delete in two streams": {func(s *extracts.Store) error {
			return s.Delete(t.Context(), first, extracts.Ref{Stream: "old", Number: 1})
		}, ""},
		"tag":    {tagging, "ads@1.1 completed x"},
		"delete": {func(s *extracts.Store) error { return s.Delete(t.Context(), first) }, ""},
	} {
		for _, stays := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, error stays: %v", name, stays), func(t *testing.T) {
				t.Parallel()
				for failAt, reached := 1, true; reached; failAt++ {
					reached = failOnce(t, failAt, stays, c.change, c.after)
				}
			})
		}
	}
}

// failOnce makes a change on a failing disk, and reports whether the change got as far as the failure.
func failOnce(t *testing.T, failAt int, stays bool, change func(*extracts.Store) error, after string) bool {
	dir := t.TempDir()
	healthy, disk := unsynced(dir), watch(dir)
	must(commit{stream: "ads"}.to(healthy))
	if strings.Contains(t.Name(), "two_streams") {
		must(commit{stream: "old"}.to(healthy))
	}
	before := contents(t, healthy)
	disk.failAt, disk.stays = failAt, stays
	err := change(extracts.New(disk))
	if err != nil && !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the error hides its cause: %v\n%s", err, strings.Join(disk.log, "\n"))
	}
	if got := contents(t, healthy); got != after && (err == nil || got != before) {
		t.Fatalf("operation %d gave the error %v, and left %q:\n%s", failAt, err, got, strings.Join(disk.log, "\n"))
	}
	wantSound(t, healthy)

	// The next commit works, and no trace of the failure outlasts it and a prune.
	for _, stream := range []string{"ads", "new"} {
		must(commit{stream: stream}.to(healthy))
	}
	committed := contents(t, healthy)
	must(healthy.Prune(t.Context(), extracts.Retention{}))
	if got := contents(t, healthy); got != committed {
		t.Fatalf("after operation %d, a prune of nothing turned %q into %q", failAt, committed, got)
	}
	result := verify(healthy)
	if folders := must(filepath.Glob(dir + "/*/0*")); len(result.Problems) > 0 || len(folders) != result.Revisions {
		t.Fatalf("after operation %d: %+v with the folders %v", failAt, result, folders)
	}
	if drafts := must(filepath.Glob(dir + "/*/staging/*")); len(drafts) > 0 {
		t.Fatalf("after operation %d: left %v", failAt, drafts)
	}
	return len(disk.log) >= failAt
}

// contents describes all that a reader can see, and checks the rows.
func contents(t *testing.T, store *extracts.Store) string {
	var seen []string
	for _, stream := range must(store.Streams()) {
		for _, e := range must(must(store.View(stream)).Entries()) {
			seen = append(seen, strings.TrimSpace(fmt.Sprintf("%s@%d.%d %s %s", stream, e.Number, e.Revision, e.Status, e.Tags)))
			if e.Status == extracts.Completed && must(read(must(open(store, stream, e.Number)).Table())) != sample {
				t.Fatalf("%s@%d is not whole", stream, e.Number)
			}
		}
	}
	return strings.Join(seen, ", ")
}

// A kill cannot show a missing sync, because the system still has the bytes. The order of the operations does.
func TestACommitSyncsEachStepBeforeTheNext(t *testing.T) {
	disk := watch(t.TempDir())
	must(commit{stream: "ads"}.to(extracts.New(disk)))
	inOrder := func(operations ...string) {
		t.Helper()
		rest := disk.log
		for _, operation := range operations {
			at := slices.Index(rest, operation)
			if at < 0 {
				t.Fatalf("%q is missing or out of order in:\n%s", operation, strings.Join(disk.log, "\n"))
			}
			rest = rest[at:]
		}
	}
	const draft, rename = "ads/staging/000001.1/draft", "rename ads/000001.1"
	for _, name := range []string{"received.csv", "data.csv", "blocks.bin", "manifest.json"} {
		file := path.Join(draft, name)
		inOrder("write "+file, "sync "+file, rename)
		inOrder("open "+file, "sync "+draft, rename)
	}
	inOrder(rename, "sync ads", "write ads/journal", "sync ads/journal", "sync ads", "sync .")
}

func TestTheWorkOfAFetchDoesNotGrowWithTheStream(t *testing.T) {
	dir := t.TempDir()
	next := func(store *extracts.Store, n int) {
		must(commit{stream: "ads", Entry: extracts.Entry{Date: noon.Add(time.Duration(n) * time.Second), Scheduled: n%2 == 0}}.to(store))
	}
	cost := func(from, to int) (operations, bytes int) {
		for n := from; n < to; n++ {
			next(unsynced(dir), n)
		}
		disk := watch(dir)
		store, now := extracts.New(disk), noon.Add(time.Hour)
		must(must(store.View("ads")).Slot(now))
		must(read(handle.Rows(must(snapshot(store, now, "ads").Choose("ads", extracts.Choice{}))[0].Rows)))
		next(store, to)
		return len(disk.log), disk.bytesRead
	}
	fewOperations, fewBytes := cost(0, 20)
	if operations, bytes := cost(21, 200); operations != fewOperations || bytes > fewBytes+100 {
		t.Errorf("%d operations and %d bytes became %d and %d", fewOperations, fewBytes, operations, bytes)
	}
}
