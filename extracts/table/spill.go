package table

import (
	"fmt"
	"os"
	"sync/atomic"
)

// spillFile is a temporary file that only its user can read. Where the system allows, it has no name from the
// start, so that not even a kill leaves it behind.
type spillFile struct {
	run   *Run
	file  *os.File
	named bool
	size  atomic.Int64
	users atomic.Int32
}

func (r *Run) newSpillFile() (*spillFile, error) {
	file, err := os.CreateTemp(r.SpillDir, "weft-spill-")
	if err != nil {
		return nil, spillError(err)
	}
	f := &spillFile{run: r, file: file, named: os.Remove(file.Name()) != nil}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.files[f] = struct{}{}
	return f.share(), nil
}

func spillError(err error) error {
	return fmt.Errorf("the rows do not fit in the memory budget, and spilling them to disk failed: %w; "+
		"free some space, point TMPDIR at a larger disk, or raise --memory", err)
}

func (f *spillFile) append(data []byte) (offset int64, err error) {
	offset = f.size.Add(int64(len(data))) - int64(len(data))
	if _, err := f.file.WriteAt(data, offset); err != nil {
		return 0, spillError(err)
	}
	return offset, nil
}

func (f *spillFile) read(data []byte, offset int64) error {
	if _, err := f.file.ReadAt(data, offset); err != nil {
		return fmt.Errorf("reading spilled rows: %w", err)
	}
	return nil
}

func (f *spillFile) share() *spillFile {
	f.users.Add(1)
	return f
}

func (f *spillFile) release() {
	if f.users.Add(-1) > 0 {
		return
	}
	f.run.mu.Lock()
	defer f.run.mu.Unlock()
	delete(f.run.files, f)
	f.discard()
}

// discard ignores errors, because nothing in the file is wanted.
func (f *spillFile) discard() {
	_ = f.file.Close()
	if f.named {
		_ = os.Remove(f.file.Name())
	}
}
