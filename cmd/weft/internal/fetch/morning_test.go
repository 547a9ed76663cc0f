package fetch_test

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/status"
)

// countingDisk counts how often a journal is read back to its start.
type countingDisk struct {
	billy.Filesystem
	read *atomic.Int64
}

type countedFile struct {
	billy.File
	read *atomic.Int64
}

func (d countingDisk) Open(name string) (billy.File, error) { return d.OpenFile(name, os.O_RDONLY, 0) }

func (d countingDisk) OpenFile(name string, flag int, perm os.FileMode) (billy.File, error) {
	file, err := d.Filesystem.OpenFile(name, flag, perm)
	if err != nil {
		return nil, err
	}
	return countedFile{file, d.read}, nil
}

func (f countedFile) ReadAt(data []byte, offset int64) (int, error) {
	if offset == 0 && filepath.Base(f.Name()) == "journal" {
		f.read.Add(1)
	}
	return f.File.ReadAt(data, offset)
}

func TestFindingWhatIsDueReadsOnlyTheEndsOfJournals(t *testing.T) {
	t.Parallel()
	p := newProject(t, blending+"export = 'all.csv'",
		"blend.weft", `join(how = "left", streams = ["costs"], keys = ["Key"])`, "again.weft", `append(streams = ["blended"])`)
	disk := countingDisk{osfs.New(p.StoreDir), new(atomic.Int64)}
	p.storeOn(disk)
	var mornings []int64
	for day := range 45 {
		disk.read.Store(0)
		must(p.fetch(fetch.Request{Stream: "costs", At: marchAt(day, 5), Scheduled: true}, "Key,Cost\na,1\n"))
		must(p.fetch(fetch.Request{Stream: "ads", At: marchAt(day, 6), Scheduled: true}, "Key\na\n"))
		if items := must(status.Check(p.Project, status.Options{Quick: true})); len(items) > 0 {
			t.Fatal(items)
		}
		mornings = append(mornings, disk.read.Load())
	}
	if mornings[1] == 0 || mornings[len(mornings)-1] > 0 {
		t.Errorf("whole journals were read so often on each morning: %v", mornings)
	}
}
