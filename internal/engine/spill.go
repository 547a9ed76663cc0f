package engine

import (
	"fmt"
	"sync/atomic"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scratch"
)

// SpillFile is a temporary file for rows that do not fit in memory. It lasts until its last user releases it, or its
// run is closed.
type SpillFile struct {
	run   *Run
	file  *scratch.File
	size  atomic.Int64
	users atomic.Int32
}

// NewSpillFile returns an empty file with one user.
func (r *Run) NewSpillFile() (*SpillFile, error) {
	file, err := scratch.Create(r.SpillDir)
	if err != nil {
		return nil, spillError(err)
	}
	f := &SpillFile{run: r, file: file}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files[f] = struct{}{}
	return f.Share(), nil
}

func spillError(err error) error {
	return fmt.Errorf("the rows do not fit in the memory budget, and spilling them to disk failed: %w; "+
		"free some space, %s", err, phrase.Advice("point TMPDIR at a larger disk, or raise --memory",
		"spill to a larger disk, or raise the memory limit"))
}

// Append adds data, from any core, and returns where it is.
func (f *SpillFile) Append(data []byte) (offset int64, err error) {
	offset = f.size.Add(int64(len(data))) - int64(len(data))
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return 0, spillError(err)
	}
	return offset, nil
}

// Read fills data from an offset.
func (f *SpillFile) Read(data []byte, offset int64) error {
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return fmt.Errorf("reading spilled rows: %w", err)
	}
	return nil
}

// Share adds a user.
func (f *SpillFile) Share() *SpillFile {
	f.users.Add(1)
	return f
}

// Release takes a user away.
func (f *SpillFile) Release() {
	if f.users.Add(-1) > 0 {
		return
	}
	f.run.mu.Lock()
	defer f.run.mu.Unlock()
	delete(f.run.files, f)
	f.file.Discard()
}
