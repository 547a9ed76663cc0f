package input

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scratch"
)

// heldBytes is how much of a spool stays in memory, so that small input needs no temporary file.
const heldBytes = 4 << 20

// Spool keeps bytes for reading again: the first in memory, the rest in a temporary file.
// The zero value is empty and ready for writing.
type Spool struct {
	// Dir is the folder for the file, in place of the system's temporary folder.
	Dir string

	mu   sync.RWMutex
	size int64
	held []byte
	file *scratch.File
	lost error // why the bytes after held were not kept
}

// Extent is where some bytes lie in a spool.
type Extent struct {
	Offset int64
	Size   int
}

// Append adds bytes at the end, and returns where they are.
func (s *Spool) Append(data []byte) (Extent, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at, fitting := Extent{s.size, len(data)}, min(len(data), heldBytes-len(s.held))
	s.size += int64(len(data))
	s.held = append(s.held, data[:fitting]...)
	if fitting < len(data) && s.lost == nil {
		if err := s.spill(data[fitting:]); err != nil {
			s.discard(fmt.Errorf("keeping rows in a temporary file: %w; "+
				"free some space, or point TMPDIR at a larger disk", err))
		}
	}
	return at, s.lost
}

func (s *Spool) spill(data []byte) (err error) {
	if s.file == nil {
		if s.file, err = scratch.Create(s.Dir); err != nil {
			return err
		}
	}
	_, err = s.file.Write(data)
	return err
}

// Write is Append as an [io.Writer].
func (s *Spool) Write(data []byte) (int, error) {
	if _, err := s.Append(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Size returns how many bytes have been added.
func (s *Spool) Size() int64 {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.size
}

// ReadAt reads what has been added, on any number of cores at once.
func (s *Spool) ReadAt(into []byte, offset int64) (int, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	n := copy(into, s.held[min(offset, int64(len(s.held))):])
	switch {
	case n == len(into):
		return n, nil
	case s.lost != nil:
		return n, s.lost
	case s.file == nil:
		return n, io.EOF
	}
	more, err := s.file.ReadAt(into[n:], offset+int64(n-len(s.held)))
	return n + more, err
}

// Load reads what one call of Append added into an arena.
func (s *Spool) Load(a *engine.Arena, at Extent) ([]byte, error) {
	data := a.Bytes(at.Size)
	_, err := s.ReadAt(data, at.Offset)
	return data, err
}

// Reader starts a pass over what has been added.
func (s *Spool) Reader() *io.SectionReader { return io.NewSectionReader(s, 0, s.Size()) }

// Close removes the temporary file.
func (s *Spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discard(os.ErrClosed)
	return nil
}

func (s *Spool) discard(cause error) {
	if s.file != nil {
		s.file.Discard()
	}
	s.file, s.lost = nil, cause
}
