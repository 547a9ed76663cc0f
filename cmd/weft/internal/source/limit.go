package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/internal/phrase"
)

// limited puts a delivery under its stream's time limit, and makes its failures [*Error].
func limited(stream *config.Stream, d Delivery) Delivery {
	return Delivery{d.About, func(outer context.Context) (io.ReadCloser, error) {
		ctx, cancel := context.WithCancel(outer)
		r := &limitedReader{stream: stream, outer: outer, cancel: cancel, left: stream.TimeLimit()}
		err := r.timed(func() (err error) {
			r.file, err = d.Open(ctx)
			return err
		})
		if err != nil {
			cancel()
			return nil, err
		}
		return r, nil
	}}
}

// limitedReader counts only the time that it waits for the source, because scripts run between two reads.
type limitedReader struct {
	stream *config.Stream
	file   io.ReadCloser
	outer  context.Context
	cancel func()
	left   time.Duration
}

func (r *limitedReader) Read(data []byte) (n int, err error) {
	err = r.timed(func() error {
		n, err = r.file.Read(data)
		return err
	})
	return n, err
}

func (r *limitedReader) Close() error {
	r.cancel()
	return r.file.Close()
}

func (r *limitedReader) timed(wait func() error) error {
	started := time.Now()
	alarm := time.AfterFunc(r.left, r.cancel)
	err := wait()
	alarm.Stop()
	r.left -= time.Since(started)
	switch {
	case err == nil || errors.Is(err, io.EOF) || errors.Is(err, ErrStillWritten) || errs.IsUsage(err):
		return err
	case r.outer.Err() != nil:
		return context.Cause(r.outer)
	case r.left <= 0:
		err = fmt.Errorf("it took longer than %s; raise timeout if it needs more", phrase.Span(r.stream.TimeLimit()))
	}
	return &Error{r.stream.Name, err.Error()}
}
