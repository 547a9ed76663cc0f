package durable

import (
	"io"
	"os"
	"slices"
	"testing"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
)

// loggingDisk notes syncs and renames.
type loggingDisk struct {
	billy.Filesystem
	log []string
}

type loggingFile struct {
	billy.File
	disk *loggingDisk
	kind string
}

func (d *loggingDisk) OpenFile(name string, flag int, mode os.FileMode) (billy.File, error) {
	file, err := d.Filesystem.OpenFile(name, flag, mode)
	return loggingFile{file, d, "file"}, err
}

func (d *loggingDisk) Open(name string) (billy.File, error) {
	file, err := d.Filesystem.Open(name)
	return loggingFile{file, d, "folder"}, err
}

func (d *loggingDisk) Rename(from, to string) error {
	d.log = append(d.log, "rename")
	return d.Filesystem.Rename(from, to)
}

func (f loggingFile) Sync() error {
	f.disk.log = append(f.disk.log, "sync "+f.kind)
	return nil
}

func TestAFileIsSyncedBeforeItGetsItsNameAndTheNameAfter(t *testing.T) {
	disk := &loggingDisk{Filesystem: osfs.New(t.TempDir())}
	err := On(disk).Replace("out.csv", "draft", nil, func(w io.Writer) error {
		_, err := io.WriteString(w, "a\n")
		return err
	})
	if want := []string{"sync file", "rename", "sync folder"}; err != nil || !slices.Equal(disk.log, want) {
		t.Errorf("got %v and the error %v, want %v", disk.log, err, want)
	}
}
