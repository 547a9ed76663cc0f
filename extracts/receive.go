package extracts

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5"
)

// Arrival is a file on its way into a draft. A run reads the store's copy, so that what it reads is exactly what is
// kept, and can do so while that copy is still being made.
type Arrival struct {
	draft *Draft
	file  *durableFile
	kept  billy.File

	mu      sync.Mutex
	moved   sync.Cond
	arrived int64
	ended   bool
	err     error
}

// Receive starts to keep what fill writes as the extract's file, which about names. If about gives a size, fill must
// write just as much. Call [Arrival.Wait] before a commit.
func (d *Draft) Receive(about Received, fill func(io.Writer) error) (*Arrival, error) {
	name := receivedStem + Extensions(about.Name)
	file, err := d.create(name)
	if err != nil {
		return nil, err
	}
	kept, err := d.writer.store.fs.Open(d.staged(name))
	if err != nil {
		return nil, writeError(err)
	}
	about.Kept = path.Join(path.Base(d.target()), name)
	a := &Arrival{draft: d, file: file, kept: kept}
	a.moved.L, d.Received, d.arrival = &a.mu, about, a
	go func() {
		err := fill(arrivalWriter{a})
		file.end()
		a.update(func() { a.ended, a.err = true, err })
	}()
	return a, nil
}

// Extensions returns the ending that tells a file's format, such as .csv.gz, if it is harmless in a path.
func Extensions(name string) string {
	ending := path.Ext(name)
	if ending == ".gz" || ending == ".zst" {
		ending = path.Ext(strings.TrimSuffix(name, ending)) + ending
	}
	if CheckName(receivedStem+ending) != nil {
		return ""
	}
	return ending
}

// Wait returns fill's error once it has ended, and puts the file's digest in the draft.
func (a *Arrival) Wait() error {
	err := a.await(math.MaxInt64)
	about, digest := &a.draft.Received, a.file.Digest()
	if err == nil && about.Bytes != 0 && about.Bytes != digest.Bytes {
		return fmt.Errorf("%s gave %d bytes instead of %d; fetch a copy of it", about.Name, digest.Bytes, about.Bytes)
	}
	about.Digest = digest
	return err
}

// Reader returns the file's bytes. If their number is not known beforehand, it waits for them all.
func (a *Arrival) Reader() (*io.SectionReader, error) {
	var err error
	if a.draft.Received.Bytes == 0 {
		err = a.Wait()
	}
	return io.NewSectionReader(arrivalReader{a}, 0, a.draft.Received.Bytes), err
}

func (a *Arrival) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.moved.Broadcast()
}

func (a *Arrival) await(bytes int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.arrived < bytes && !a.ended {
		a.moved.Wait()
	}
	return a.err
}

// close waits for fill, and closes the reading end.
func (a *Arrival) close() error {
	return cmp.Or(a.await(math.MaxInt64), writeError(a.kept.Close()))
}

type arrivalWriter struct{ *Arrival }

func (w arrivalWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	w.update(func() { w.arrived += int64(n) })
	return n, err
}

type arrivalReader struct{ *Arrival }

func (r arrivalReader) ReadAt(data []byte, offset int64) (int, error) {
	if err := r.await(offset + int64(len(data))); err != nil {
		return 0, err
	}
	n, err := r.kept.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}
