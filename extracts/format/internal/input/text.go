package input

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Through returns the bytes as a decoder gives them. The decoder's errors go through explain.
func Through(open Opener, decode func(io.Reader) (io.ReadCloser, error), explain func(error) error) Opener {
	return func() (io.ReadCloser, error) {
		raw, err := open()
		if err != nil {
			return nil, err
		}
		plain, err := decode(bufio.NewReaderSize(raw, 64<<10))
		if err != nil {
			_ = raw.Close()
			return nil, explain(err)
		}
		return readAhead(&layer{explained{plain, explain}, []io.Closer{plain, raw}}), nil
	}
}

type explained struct {
	r       io.Reader
	explain func(error) error
}

func (e explained) Read(into []byte) (int, error) {
	n, err := e.r.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = e.explain(err)
	}
	return n, err
}

// layer is a reader on top of others, which it closes.
type layer struct {
	io.Reader
	under []io.Closer
}

func (l *layer) Close() error {
	var err error
	for _, under := range l.under {
		err = errors.Join(err, under.Close())
	}
	return err
}

// Text returns bytes as UTF-8 without a byte-order mark. A mark overrides the encoding; with neither, the bytes
// are passed on as they are, to be validated where their lines are known.
func Text(open Opener, given encoding.Encoding) Opener {
	return func() (io.ReadCloser, error) {
		raw, err := open()
		if err != nil {
			return nil, err
		}
		start := make([]byte, len(utf8Mark))
		n, _, err := Fill(raw, start)
		if err != nil {
			_ = raw.Close()
			return nil, err
		}
		start, from := cutMark(start[:n], given)
		text := io.MultiReader(bytes.NewReader(start), raw)
		if from == nil {
			return &layer{text, []io.Closer{raw}}, nil
		}
		return readAhead(&layer{decoded(bufio.NewReaderSize(text, 64<<10), from), []io.Closer{raw}}), nil
	}
}

const utf8Mark = "\xef\xbb\xbf"

func cutMark(start []byte, given encoding.Encoding) ([]byte, encoding.Encoding) {
	switch {
	case string(start) == utf8Mark:
		return nil, nil
	case bytes.HasPrefix(start, []byte{0xff, 0xfe}):
		return start[2:], unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(start, []byte{0xfe, 0xff}):
		return start[2:], unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return start, given
}
