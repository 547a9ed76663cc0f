package extracts

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-billy/v5"

	"github.com/weft/weft/internal/durable"
)

// Incoming is a file on its way into a draft. Its source is read once: each byte goes into the store's copy when it is
// first asked for, and comes from that copy ever after. So a run reads exactly what is kept, and both have the bytes
// while they are in a core's cache.
type Incoming struct {
	about *Received
	kept  billy.File
	// pack is set if the copy is a temporary one, and the store keeps it compressed. It does that once, and waits for it.
	pack func() error

	mu     sync.Mutex
	source io.Reader
	file   *durable.File
	err    error // why the source gives no more, which is [io.EOF] at its end
}

// Receive starts to keep a source as the extract's file, which about names. If about gives a size, the source must
// have just that. Call [Incoming.Finish] before a commit.
func (d *Draft) Receive(about Received, source io.Reader) (_ *Incoming, err error) {
	name := receivedStem + Extensions(about.Name)
	in, files := &Incoming{about: &d.Received, source: source}, d.writer.store.fs
	plain, create := d.staged(name), files.Create
	if _, about.Packed = d.writer.store.Histories[d.Stream]; about.Packed {
		plain, create, name = path.Join(staging(d.target()), name), files.CreateUnsynced, name+packedReceivedSuffix
	}
	if in.file, err = d.track(create(plain)); err != nil {
		return nil, err
	}
	if in.kept, err = files.Open(plain); err != nil {
		return nil, durable.Failed(err)
	}
	d.waits = append(d.waits, sync.OnceValue(func() error { return durable.Failed(in.kept.Close()) }))
	if about.Packed {
		packed, err := d.create(name)
		if err != nil {
			return nil, err
		}
		in.pack = sync.OnceValue(func() error { return d.pack(in, packed) })
		d.waits = append(d.waits, in.pack)
	}
	about.Kept = path.Join(path.Base(d.target()), name)
	d.Received = about
	return in, nil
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
func (in *Incoming) Reader() (*io.SectionReader, error) {
	if in.about.Bytes == 0 {
		if err := in.Finish(); err != nil {
			return nil, err
		}
	}
	if in.pack != nil {
		go in.pack() //nolint:errcheck // the commit gets the error
	}
	return in.section(), nil
}

func (in *Incoming) section() *io.SectionReader {
	in.mu.Lock()
	defer in.mu.Unlock()
	return io.NewSectionReader(in, 0, in.about.Bytes)
}

// ReadAt implements [io.ReaderAt].
func (in *Incoming) ReadAt(data []byte, offset int64) (int, error) {
	lockEagerly(&in.mu)
	in.takeUpTo(offset)
	old := int(min(max(in.file.Size()-offset, 0), int64(len(data))))
	whole := old+in.take(data[old:]) == len(data)
	failure := in.err
	in.mu.Unlock()
	if !whole {
		if errors.Is(failure, io.EOF) {
			return 0, io.ErrUnexpectedEOF
		}
		return 0, failure
	}
	if n, err := in.kept.ReadAt(data[:old], offset); err != nil {
		return n, err
	}
	return len(data), nil
}

// lockEagerly tries for a while before it sleeps. In a light job the workers mostly wait for each other's piece to be
// kept, which takes less time than being woken does.
func lockEagerly(mu *sync.Mutex) {
	const patience = 100 * time.Microsecond
	for start := time.Now(); time.Since(start) < patience; {
		if mu.TryLock() {
			return
		}
	}
	mu.Lock()
}

// Finish keeps the rest of the source, and puts the file's digest in the draft.
func (in *Incoming) Finish() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.takeUpTo(math.MaxInt64)
	digest := in.file.End()
	switch {
	case in.err != io.EOF: //nolint:errorlint // a failed download may wrap it
		return in.err
	case in.about.Bytes != 0 && in.about.Bytes != digest.Bytes:
		return fmt.Errorf("%s gave %d bytes instead of %d; fetch a copy of it", in.about.Name, digest.Bytes, in.about.Bytes)
	}
	in.about.Digest = digest
	return nil
}

// take reads the source's next bytes into data and keeps them. It returns how many that were: all, unless err says why.
func (in *Incoming) take(data []byte) int {
	n := 0
	for n < len(data) && in.err == nil {
		var more int
		more, in.err = in.source.Read(data[n:])
		n += more
	}
	if n == 0 {
		return 0
	}
	if _, err := in.file.Write(data[:n]); err != nil {
		in.err = err
		return 0
	}
	return n
}

// takeUpTo keeps the bytes before an offset that nobody has asked for.
func (in *Incoming) takeUpTo(offset int64) {
	var piece []byte
	for in.err == nil && in.file.Size() < offset {
		if piece == nil {
			piece = make([]byte, durable.PieceBytes)
		}
		in.take(piece[:min(offset-in.file.Size(), durable.PieceBytes)])
	}
}
