// Package input lets a file or a pipe be read from its start any number of times, also by several readers at once.
// That is what allows a reader to look ahead through a whole source while its rows are being used.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Source is the bytes of one file or pipe.
type Source struct {
	// Name is the source's name in messages.
	Name string

	section *io.SectionReader // nil for a pipe
	pipe    *pipe
	file    fs.File // set for a regular file, which may change
	opened  fs.FileInfo
}

// New returns the bytes from r's position on. Closing the source does not close r.
func New(name string, r io.Reader) *Source {
	section, ok := sectionOf(r)
	if !ok {
		widenPipe(r)
		return &Source{Name: name, pipe: &pipe{r: r}}
	}
	s := &Source{Name: name, section: section}
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			s.file, s.opened = file, info
		}
	}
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
func (s *Source) Size() int64 {
	if s.pipe != nil {
		return 0
	}
	return s.section.Size()
}

// Reader starts a pass. Call [Source.Verify] afterwards.
func (s *Source) Reader() io.ReadCloser {
	if s.pipe != nil {
		return io.NopCloser(&pipePass{pipe: s.pipe})
	}
	return plainText{io.NewSectionReader(s.section, 0, s.section.Size())}
}

// Whole returns all the bytes for reading in any order. Call [Source.Verify] afterwards.
func (s *Source) Whole() (*io.SectionReader, error) {
	if s.pipe != nil {
		_, err := io.Copy(io.Discard, s.Reader())
		return s.pipe.kept.Reader(), err
	}
	return s.section, nil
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
	if s.pipe == nil {
		return nil
	}
	return s.pipe.kept.Close()
}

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
