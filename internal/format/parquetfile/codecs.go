package parquetfile

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/pierrec/lz4/v4"

	"github.com/weft/weft/internal/format/input"
)

// boundedCodec unpacks a page into the room that its header asked for. The library's codecs go on for as long as the
// data does, and fail on the empty body of a page that holds only nulls.
type boundedCodec struct {
	compress.Codec
	decode func(dst, src []byte) ([]byte, error)
}

func (c boundedCodec) Decode(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return c.decode(dst[:cap(dst)], src)
}

var errPageSize = errors.New("a page is larger than its header says")

func boundedCodecs() []compress.Codec {
	return []compress.Codec{
		boundedCodec{&parquet.Snappy, decodeSnappy},
		boundedCodec{&parquet.Zstd, func(dst, src []byte) ([]byte, error) { return zstdDecoder().DecodeAll(src, dst[:0]) }},
		boundedCodec{&parquet.Gzip, decodeGzip},
		boundedCodec{&parquet.Brotli, func(dst, src []byte) ([]byte, error) {
			return readAllInto(dst, brotli.NewReader(bytes.NewReader(src)))
		}},
		boundedCodec{&parquet.Lz4Raw, func(dst, src []byte) ([]byte, error) {
			n, err := lz4.UncompressBlock(src, dst)
			return dst[:n], err
		}},
	}
}

func decodeSnappy(dst, src []byte) ([]byte, error) {
	if size, err := s2.DecodedLen(src); err == nil && size > len(dst) {
		return nil, errPageSize
	}
	return s2.Decode(dst, src)
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0)) // fails only for a bad option
	return d
})

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decodeGzip(dst, src []byte) ([]byte, error) {
	r := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(r)
	if err := r.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	return readAllInto(dst, r)
}

func readAllInto(dst []byte, r io.Reader) ([]byte, error) {
	n, ended, err := input.Fill(r, dst)
	if !ended && err == nil {
		var more int
		if more, _, err = input.Fill(r, make([]byte, 1)); more > 0 {
			err = errPageSize
		}
	}
	return dst[:n], err
}
