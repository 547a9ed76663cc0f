package extracts

// A stream with a history keeps its received files compressed. The run still reads a plain copy, in any order, but
// that one is never synced and goes with the draft.

import (
	"cmp"
	"io"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/history"
	"github.com/weft/weft/internal/scratch"
)

// packer compresses an incoming file beside the run.
type packer struct {
	file    *durable.File
	started sync.Once
	running sync.WaitGroup
	stopped atomic.Bool
	err     error
}

// start needs the file's size to be known.
func (p *packer) start(in *Incoming) {
	size := in.about.Bytes
	p.started.Do(func() {
		p.running.Go(func() {
			plain, packed := make([]byte, min(size, durable.PieceBytes)), []byte(nil)
			for offset := int64(0); offset < size && p.err == nil && !p.stopped.Load(); offset += durable.PieceBytes {
				plain = plain[:min(size-offset, durable.PieceBytes)]
				if _, p.err = in.ReadAt(plain, offset); p.err == nil {
					packed = history.Compress(packed[:0], plain)
					_, p.err = p.file.Write(packed)
				}
			}
			p.file.End()
		})
	})
}

func (p *packer) finish(in *Incoming) error {
	p.start(in)
	p.running.Wait()
	return p.err
}

func (p *packer) stop() {
	p.stopped.Store(true)
	p.running.Wait()
}

// unpackReceived writes the received file as it came, and checks it.
func (x *Extract) unpackReceived(to io.Writer) error {
	file, err := x.openFile(x.receivedPath())
	if err != nil {
		return err
	}
	defer file.Close()
	plain, err := zstd.NewReader(file, zstd.WithDecoderLowmem(false))
	if err != nil {
		return err
	}
	defer plain.Close()
	written := &firstError{Writer: to}
	if got, err := durable.ReadDigest(io.TeeReader(plain, written)); err != nil || got != x.Received.Digest {
		return cmp.Or(written.err, x.damaged(x.receivedPath(), durable.ChecksumDiffers))
	}
	return nil
}

// firstError tells a writer's error from its reader's.
type firstError struct {
	io.Writer
	err error
}

func (w *firstError) Write(data []byte) (n int, err error) {
	n, w.err = w.Writer.Write(data)
	return n, w.err
}

// unpacked is a received file in a temporary one.
type unpacked struct{ *scratch.File }

func (u unpacked) Close() error {
	u.Discard()
	return nil
}

func (x *Extract) openPacked() (io.ReadSeekCloser, error) {
	file, err := scratch.Create("")
	if err != nil {
		return nil, err
	}
	if err = x.unpackReceived(file); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Discard()
		return nil, err
	}
	return unpacked{file}, nil
}
