package extracts

// A stream with a history keeps its received files compressed. The run still reads a plain copy, in any order, but
// that one is never synced and goes with the draft.
//
// Compressing it is the largest cost of a morning. S2 followed by gzip's Huffman coding takes half the time of zstd's
// fastest level, for a file that is a fifth larger.

import (
	"bufio"
	"cmp"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/format/input"
)

const packedReceivedSuffix = ".s2.gz"

// pack compresses an incoming file whose size is known. It stops early if the draft is closed.
func (d *Draft) pack(in *Incoming, file *durable.File) error {
	defer file.End()
	plain := in.section()
	buffered := bufio.NewWriterSize(file, durable.PieceBytes)
	coded, _ := gzip.NewWriterLevel(buffered, gzip.HuffmanOnly)
	matched := s2.NewWriter(coded, s2.WriterConcurrency(1), s2.WriterBlockSize(durable.PieceBytes))
	piece := make([]byte, durable.PieceBytes)
	for !d.closed.Load() {
		n, err := plain.Read(piece)
		if errors.Is(err, io.EOF) {
			break
		}
		if err := cmp.Or(err, matched.EncodeBuffer(piece[:n])); err != nil {
			return err
		}
	}
	return cmp.Or(matched.Close(), coded.Close(), buffered.Flush())
}

// unpackReceived writes the received file as it came, and checks it.
func (x *Extract) unpackReceived(to io.Writer) error {
	file, err := x.openFile(x.receivedPath())
	if err != nil {
		return err
	}
	defer file.Close()
	matched, err := gzip.NewReader(bufio.NewReaderSize(file, durable.PieceBytes))
	if err != nil {
		return x.mismatch(x.receivedPath())
	}
	if got, err := durable.ReadDigest(io.TeeReader(s2.NewReader(matched), to)); err != nil || got != x.Received.Digest {
		return x.mismatch(x.receivedPath())
	}
	return nil
}

func (x *Extract) openPacked() (io.ReadSeekCloser, error) {
	plain := new(input.Spool)
	if err := x.unpackReceived(plain); err != nil {
		_, unwritten := plain.Write(nil) // a spool repeats its error, and a full disk is no damage
		return nil, errors.Join(cmp.Or(unwritten, err), plain.Close())
	}
	return struct {
		*io.SectionReader
		io.Closer
	}{plain.Reader(), plain}, nil
}
