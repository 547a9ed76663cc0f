package extracts

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5"

	"github.com/weft/weft/internal/durable"
)

// Arrival is a file on its way into a draft. Its source is read once: each byte goes into the store's copy when it is
// first asked for, and comes from that copy ever after. So a run reads exactly what is kept, and both have the bytes
// while they are in a core's cache.
type Arrival struct {
	about *Received
	kept  billy.File

	mu     sync.Mutex
	source io.Reader
	file   *durable.File
	err    error // why the source gives no more, which is [io.EOF] at its end
}

// Receive starts to keep a source as the extract's file, which about names. If about gives a size, the source must
// have just that. Call [Arrival.Finish] before a commit.
func (d *Draft) Receive(about Received, source io.Reader) (*Arrival, error) {
	name := receivedStem + Extensions(about.Name)
	file, err := d.create(name)
	if err != nil {
		return nil, err
	}
	kept, err := d.writer.store.fs.Open(d.staged(name))
	if err != nil {
		return nil, durable.Failed(err)
	}
	about.Kept = path.Join(path.Base(d.target()), name)
	d.Received = about
	d.arrival = &Arrival{about: &d.Received, kept: kept, source: source, file: file}
	return d.arrival, nil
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

// Reader returns the file's bytes. If their number is not known beforehand, it first takes them all.
func (a *Arrival) Reader() (*io.SectionReader, error) {
	if a.about.Bytes == 0 {
		if err := a.Finish(); err != nil {
			return nil, err
		}
	}
	return io.NewSectionReader(a, 0, a.about.Bytes), nil
}

// ReadAt implements [io.ReaderAt].
func (a *Arrival) ReadAt(data []byte, offset int64) (int, error) {
	a.mu.Lock()
	a.takeUpTo(offset)
	old := int(min(max(a.file.Size()-offset, 0), int64(len(data))))
	whole := old+a.take(data[old:]) == len(data)
	failure := a.err
	a.mu.Unlock()
	if !whole {
		if errors.Is(failure, io.EOF) {
			return 0, io.ErrUnexpectedEOF
		}
		return 0, failure
	}
	if n, err := a.kept.ReadAt(data[:old], offset); err != nil {
		return n, err
	}
	return len(data), nil
}

// Finish keeps the rest of the source, and puts the file's digest in the draft.
func (a *Arrival) Finish() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.takeUpTo(math.MaxInt64)
	digest := a.file.End()
	switch {
	case a.err != io.EOF: //nolint:errorlint // a failed download may wrap it
		return a.err
	case a.about.Bytes != 0 && a.about.Bytes != digest.Bytes:
		return fmt.Errorf("%s gave %d bytes instead of %d; fetch a copy of it", a.about.Name, digest.Bytes, a.about.Bytes)
	}
	a.about.Digest = digest
	return nil
}

// take reads the source's next bytes into data and keeps them. It returns how many that were: all, unless err says why.
func (a *Arrival) take(data []byte) int {
	n := 0
	for n < len(data) && a.err == nil {
		var more int
		more, a.err = a.source.Read(data[n:])
		n += more
	}
	if n == 0 {
		return 0
	}
	if _, err := a.file.Write(data[:n]); err != nil {
		a.err = err
		return 0
	}
	return n
}

// takeUpTo keeps the bytes before an offset that nobody has asked for.
func (a *Arrival) takeUpTo(offset int64) {
	var piece []byte
	for a.err == nil && a.file.Size() < offset {
		if piece == nil {
			piece = make([]byte, durable.PieceBytes)
		}
		a.take(piece[:min(offset-a.file.Size(), durable.PieceBytes)])
	}
}
