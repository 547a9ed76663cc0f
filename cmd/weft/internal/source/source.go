// Package source gets a stream's files: from a folder, a command or a URL, or as they are handed over.
package source

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/weft/weft/extracts"
)

// Delivery is a file that is about to be received.
type Delivery struct {
	About extracts.Received
	// Open starts the delivery. The file is whole only if reading it ends in [io.EOF].
	Open func(context.Context) (io.ReadCloser, error)
}

// Error says that a stream's source gave no file. It holds no secret.
type Error struct {
	Stream  string
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("the source of %q failed: %s", e.Stream, e.Message)
}

// Reader delivers the bytes of r under a name.
func Reader(name string, r io.Reader) Delivery {
	return Delivery{extracts.Received{Name: AsText(name)}, func(ctx context.Context) (io.ReadCloser, error) {
		return readCloser{stoppable(ctx, r.Read), func() error { return nil }}, nil
	}}
}

// readCloser is an [io.ReadCloser] made of functions.
type readCloser struct {
	read  func([]byte) (int, error)
	close func() error
}

func (r readCloser) Read(data []byte) (int, error) { return r.read(data) }

func (r readCloser) Close() error { return r.close() }

// stoppable makes a read fail once ctx has ended.
func stoppable(ctx context.Context, read func([]byte) (int, error)) func([]byte) (int, error) {
	return func(data []byte) (int, error) {
		if err := context.Cause(ctx); err != nil {
			return 0, err
		}
		return read(data)
	}
}

// AsText spells out the bytes of a file's name that are not UTF-8, so that it fits in a manifest and in a cell.
func AsText(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	quoted := strconv.Quote(name)
	return quoted[1 : len(quoted)-1]
}
