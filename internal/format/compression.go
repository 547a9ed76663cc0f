package format

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/internal/format/input"
)

// compression is gzip or zstd. Both allow packed pieces to follow each other in one file, so each core packs its own.
type compression struct {
	extensions []string
	unpack     func(*bufio.Reader) (io.ReadCloser, error)
	// pack appends to dst.
	pack func(dst, text []byte) ([]byte, error)
}

func cutCompression(name string) (string, *compression) {
	for _, c := range []compression{
		{[]string{"gz", "gzip"}, unpackGzip, packGzip},
		{[]string{"zst", "zstd"}, unpackZstd, packZstd},
	} {
		for _, extension := range c.extensions {
			if bare, ok := strings.CutSuffix(name, "."+extension); ok {
				return bare, &c
			}
		}
	}
	return name, nil
}

// reader returns the bytes unpacked. Its errors say what to do.
func (c *compression) reader(name string, packed io.Reader) (io.ReadCloser, error) {
	explain := func(err error) error {
		return fmt.Errorf("%s: cannot unpack it as .%s: %w; download it again, or rename it if it is not compressed",
			name, c.extensions[0], err)
	}
	plain, err := c.unpack(input.Buffered(packed))
	if err != nil {
		return nil, explain(err)
	}
	return input.ReadAhead(explained{plain, explain}), nil
}

type explained struct {
	io.ReadCloser
	explain func(error) error
}

func (e explained) Read(into []byte) (int, error) {
	n, err := e.ReadCloser.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = e.explain(err)
	}
	return n, err
}

func unpackGzip(r *bufio.Reader) (io.ReadCloser, error) {
	member, err := gzip.NewReader(r)
	if err != nil {
		return nil, err
	}
	member.Multistream(false)
	return gzipMembers{member, r}, nil
}

// gzipMembers reads one member after another, and skips the zeros that fill a file up to a whole block.
type gzipMembers struct {
	*gzip.Reader
	packed *bufio.Reader
}

func (g gzipMembers) Read(into []byte) (int, error) {
	n, err := g.Reader.Read(into)
	for n == 0 && errors.Is(err, io.EOF) {
		if err := g.nextMember(); err != nil {
			return 0, err
		}
		n, err = g.Reader.Read(into)
	}
	if errors.Is(err, io.EOF) {
		err = nil // the next call finds out whether a member follows
	}
	return n, err
}

func (g gzipMembers) nextMember() error {
	for padded := false; ; padded = true {
		next, err := g.packed.Peek(1)
		switch {
		case err != nil:
			return err
		case next[0] == 0:
			_, _ = g.packed.Discard(1)
		case padded:
			// Zeros in the middle may stand where a member was never written.
			return errors.New("more data follows a stretch of zeros")
		default:
			defer g.Multistream(false)
			return g.Reset(g.packed)
		}
	}
}

// gzipLevel packs CSV almost as small as the default does, in much less time.
const gzipLevel = 3

var gzipWriters sync.Pool

func packGzip(dst, text []byte) (_ []byte, err error) {
	w, ok := gzipWriters.Get().(*gzip.Writer)
	if !ok {
		if w, err = gzip.NewWriterLevel(nil, gzipLevel); err != nil {
			return nil, err
		}
	}
	defer gzipWriters.Put(w)
	packed := bytes.NewBuffer(dst)
	w.Reset(packed)
	if _, err := w.Write(text); err != nil {
		return nil, err
	}
	err = w.Close()
	return packed.Bytes(), err
}

// maxZstdWindow is the most memory that a file may ask for, and what "zstd --long" uses.
const maxZstdWindow = 128 << 20

func unpackZstd(r *bufio.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderLowmem(false))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
})

func packZstd(dst, text []byte) ([]byte, error) {
	encoder, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(text, dst), nil
}
