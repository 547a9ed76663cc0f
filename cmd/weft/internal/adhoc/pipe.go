package adhoc

import (
	"context"
	"io"
	"io/fs"
	"os"
)

// Stdin is the argument that stands for standard input.
const Stdin = "-"

// DisplayName returns what messages call the file at a path.
func DisplayName(path string) string {
	if path == Stdin {
		return "stdin"
	}
	return path
}

// Piped returns the bytes of standard input or of a pipe, and nil for any other path.
func Piped(ctx context.Context, path string) io.Reader {
	if path == Stdin {
		if position, err := os.Stdin.Seek(0, io.SeekCurrent); err == nil && position == 0 && !CanBlock(os.Stdin.Stat()) {
			return os.Stdin
		}
		return interruptible(ctx, func() (*os.File, error) { return os.Stdin, nil })
	}
	if CanBlock(os.Stat(path)) {
		return interruptible(ctx, func() (*os.File, error) { return os.Open(path) })
	}
	return nil
}

// CanBlock takes the result of a Stat, and reports whether it is that of a pipe or a device.
func CanBlock(info fs.FileInfo, err error) bool {
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// interruptible returns the bytes of a pipe or a terminal, where opening and reading can block for ever, as a reader
// that fails when ctx ends.
func interruptible(ctx context.Context, open func() (*os.File, error)) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(context.Cause(ctx)) })
	go func() {
		file, err := open()
		if err == nil {
			defer file.Close()
			_, err = io.CopyBuffer(writer, struct{ io.Reader }{file}, make([]byte, 256<<10))
		}
		writer.CloseWithError(err)
	}()
	return reader
}
