package destination

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/internal/format/input"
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

// upload hands send what write produces. That goes to a spool in dir first, so that the server sees nothing
// of a run that fails, never waits for a slow one, and can be sent any piece again.
func upload(ctx context.Context, dir string, write func(io.Writer) error, send func(context.Context, *io.SectionReader) error) error {
	file := &input.Spool{Dir: dir}
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	ctx, cancel := within(ctx, callLimit+time.Duration(file.Size()/slowestUpload)*time.Second)
	defer cancel()
	return send(ctx, file.Reader())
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
