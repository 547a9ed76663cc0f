// Package input lets a file or a pipe be read from its start any number of times, also by several readers at once.
// That is what allows a reader to look ahead through a whole source while its rows are being used.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
)

// Opener starts a new pass over some bytes.
type Opener func() (io.ReadCloser, error)

// Source is the bytes of one file or pipe.
type Source struct {
	// Name is the source's name in messages.
	Name string

	at     io.ReaderAt
	size   int64
	spool  *Spool  // set for a pipe
	file   statter // set for a file, which may change
	opened fs.FileInfo
}

type statter interface{ Stat() (fs.FileInfo, error) }

// New returns the bytes from r's position on. Closing the source does not close r.
func New(name string, r io.Reader) *Source {
	s := &Source{Name: name}
	if file, ok := r.(statter); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			s.file, s.opened = file, info
		}
	}
	if section, ok := sectionOf(r); ok {
		s.at, s.size = section, section.Size()
		return s
	}
	s.spool, s.file = &Spool{pipe: r}, nil
	s.at = s.spool
	widenPipe(r)
	return s
}

func sectionOf(r io.Reader) (*io.SectionReader, bool) {
	seekable, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil, false
	}
	start, err := seekable.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, false
	}
	// Devices and files that are made as they are read claim to be empty.
	end, err := seekable.Seek(0, io.SeekEnd)
	if err != nil || end <= start {
		return nil, false
	}
	return io.NewSectionReader(seekable, start, end-start), true
}

// Size returns the number of bytes, or 0 for a pipe.
func (s *Source) Size() int64 { return s.size }

// Open starts a pass. At its end it fails if the file has changed.
func (s *Source) Open() (io.ReadCloser, error) {
	return &pass{io.NewSectionReader(s.at, 0, math.MaxInt64), s}, nil
}

// Whole returns all the bytes for reading in any order. Call [Source.Verify] afterwards.
func (s *Source) Whole() (*io.SectionReader, error) {
	if s.spool == nil {
		return io.NewSectionReader(s.at, 0, s.size), nil
	}
	size, err := io.Copy(io.Discard, io.NewSectionReader(s.at, 0, math.MaxInt64))
	return io.NewSectionReader(s.at, 0, size), err
}

// Verify fails if the file has been written to since it was opened.
func (s *Source) Verify() error {
	if s.file == nil {
		return nil
	}
	now, err := s.file.Stat()
	if err == nil && (now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime())) {
		return fmt.Errorf("%s changed while it was being read; run again when it is complete", s.Name)
	}
	return err
}

// Close removes what was spooled.
func (s *Source) Close() error {
	if s.spool == nil {
		return nil
	}
	return s.spool.Close()
}

type pass struct {
	bytes  io.Reader
	source *Source
}

func (p *pass) Read(into []byte) (int, error) {
	n, err := p.bytes.Read(into)
	if errors.Is(err, io.EOF) {
		if changed := p.source.Verify(); changed != nil {
			return n, changed
		}
	}
	return n, err
}

func (p *pass) Close() error { return nil }

// Fill reads until into is full or r ends. Unlike [io.ReadFull], it does not mistake a decompressor's
// [io.ErrUnexpectedEOF], which means a download that was cut off, for the end.
func Fill(r io.Reader, into []byte) (n int, end bool, err error) {
	for n < len(into) && err == nil {
		var more int
		more, err = r.Read(into[n:])
		n += more
	}
	if errors.Is(err, io.EOF) {
		return n, true, nil
	}
	return n, false, err
}
