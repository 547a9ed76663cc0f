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
	d.Open = func(outer context.Context) (Content, error) {
		limit, ctx := newTimeLimit(outer, stream)
		file, err := timed(limit, func() (Content, error) { return open(ctx) })
		if err != nil {
			limit.cancel()
			return Content{}, err
		}
		unlimited := input.Until(ctx, file.ReadCloser)
		file.ReadCloser = readCloser{func(data []byte) (int, error) {
			return timed(limit, func() (int, error) { return unlimited.Read(data) })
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

// timed counts the time that wait takes against a limit.
func timed[T any](l *timeLimit, wait func() (T, error)) (T, error) {
	started := time.Now()
	alarm := time.AfterFunc(l.left, l.cancel)
	result, err := wait()
	alarm.Stop()
	l.left -= time.Since(started)
	switch {
	case err == nil || err == io.EOF || errors.Is(err, ErrStillWritten) || errs.IsUsage(err): //nolint:errorlint // a failure may wrap it
		return result, err
	case l.outer.Err() != nil:
		return result, context.Cause(l.outer)
	case l.left <= 0:
		err = fmt.Errorf("it took longer than %s; raise timeout if it needs more", phrase.Span(l.stream.TimeLimit()))
	}
	failure := &Error{Stream: l.stream.Name, Message: err.Error()}
	if busy, ok := errors.AsType[*temporary](err); ok {
		failure.RetryAt = busy.retryAt
	}
	return result, failure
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
