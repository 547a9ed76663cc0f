package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// limited puts a delivery under its stream's time limit, and makes its failures [*Error].
func limited(stream *config.Stream, d Delivery) Delivery {
	open := d.Open
	d.Open = func(outer context.Context) (file Content, err error) {
		limit, ctx := newTimeLimit(outer, stream)
		err = limit.time(func() (err error) {
			file, err = open(ctx)
			return err
		})
		if err != nil {
			limit.cancel()
			return Content{}, err
		}
		unlimited := input.Until(ctx, file.ReadCloser)
		file.ReadCloser = readCloser{func(data []byte) (n int, err error) {
			err = limit.time(func() error {
				n, err = unlimited.Read(data)
				return err
			})
			return n, err
		}, func() error {
			limit.cancel()
			return unlimited.Close()
		}}
		return file, nil
	}
	return d
}

// timeLimit counts only the time that is spent waiting for the source, because scripts run between two reads.
type timeLimit struct {
	stream *config.Stream
	outer  context.Context
	cancel func()
	left   time.Duration
}

// newTimeLimit also returns a context that ends when the time is up.
func newTimeLimit(outer context.Context, stream *config.Stream) (*timeLimit, context.Context) {
	ctx, cancel := context.WithCancel(outer)
	return &timeLimit{stream, outer, cancel, stream.TimeLimit()}, ctx
}

func (l *timeLimit) time(wait func() error) error {
	started := time.Now()
	alarm := time.AfterFunc(l.left, l.cancel)
	err := wait()
	alarm.Stop()
	l.left -= time.Since(started)
	switch {
	case err == nil || err == io.EOF || errors.Is(err, ErrStillWritten) || errs.IsUsage(err): //nolint:errorlint // a failure may wrap it
		return err
	case l.outer.Err() != nil:
		return context.Cause(l.outer)
	case l.left <= 0:
		err = fmt.Errorf("it took longer than %s; raise timeout if it needs more", phrase.Span(l.stream.TimeLimit()))
	}
	failure := &Error{Stream: l.stream.Name, Message: err.Error()}
	if busy, ok := errors.AsType[*temporary](err); ok {
		failure.RetryAt = busy.retryAt
	}
	return failure
}

// sleep waits, unless ctx ends first.
func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
