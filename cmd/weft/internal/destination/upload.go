package destination

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/scratch"
)

// A server that hangs must not hold a stream's lock for good. It gets callLimit for a call, and more for each byte.
const (
	callLimit     = 2 * time.Minute
	slowestUpload = 32 << 10 // bytes per second
	downloadLimit = 30 * time.Minute
)

var errTooSlow = errors.New("the server takes too long")

func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, errTooSlow)
}

// upload hands send what write produces. That goes to a temporary file in dir first, so that the server sees nothing
// of a run that fails, never waits for a slow one, and can be sent any piece again.
func upload(ctx context.Context, dir string, write func(io.Writer) error, send func(context.Context, *io.SectionReader) error) error {
	file, err := scratch.Create(dir)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := write(file); err != nil {
		return err
	}
	size, err := durable.Size(file)
	if err != nil {
		return err
	}
	ctx, cancel := within(ctx, callLimit+time.Duration(size/slowestUpload)*time.Second)
	defer cancel()
	return send(ctx, io.NewSectionReader(file, 0, size))
}

// explain rewords an error of a server, if there is one. An interrupt stays what it is.
func explain(ctx context.Context, file remote.Address, err error) error {
	switch stopped := context.Cause(ctx); {
	case err == nil:
		return nil
	case errors.Is(stopped, errTooSlow):
		err = stopped
	case stopped != nil:
		return stopped
	}
	return file.Explain(err)
}
