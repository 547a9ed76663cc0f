package destination

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/weft/weft/internal/format/input"
)

// A server that hangs must not hold a stream's lock for good. It gets callLimit for a call, and more for each byte.
const (
	callLimit     = 2 * time.Minute
	slowestUpload = 32 << 10 // bytes per second
	downloadLimit = 30 * time.Minute
)

var errTooSlow = errors.New("the server takes too long")

// call makes some calls about a file on the target's server within a time limit, and rewords their error. An interrupt
// stays what it is.
func (t *Target) call(ctx context.Context, path string, limit time.Duration, calls func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTooSlow)
	defer cancel()
	err := calls(ctx)
	switch stopped := context.Cause(ctx); {
	case err == nil:
		return nil
	case errors.Is(stopped, errTooSlow):
		err = stopped
	case stopped != nil:
		return stopped
	}
	return t.server.At(path).Explain(err)
}

// upload hands send what write produces. That goes to a spool in spillDir first, so that the server sees nothing
// of a run that fails, never waits for a slow one, and can be sent any piece again.
func (t *Target) upload(ctx context.Context, path, spillDir string, write func(io.Writer) error,
	send func(context.Context, *io.SectionReader) error,
) error {
	file := &input.Spool{Dir: spillDir}
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	limit := callLimit + time.Duration(file.Size()/slowestUpload)*time.Second
	return t.call(ctx, path, limit, func(ctx context.Context) error { return send(ctx, file.Reader()) })
}
