package output

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ToFile puts what write produces at path, and leaves the path as it was if write fails. A link is followed, and a
// file that is replaced keeps its permissions. Devices and pipes are written to directly.
func ToFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, nil, write)
	case err != nil:
		return cannotWrite(path, err)
	case !old.Mode().IsRegular() || namesDescriptor(path):
		return appendTo(path, write)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	return replace(target, old, write)
}

// namesDescriptor reports whether path stands for a file that the caller's shell has opened.
func namesDescriptor(path string) bool {
	return path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func appendTo(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return writeAndClose(file, write)
}

func replace(path string, old fs.FileInfo, write func(io.Writer) error) error {
	draft := filepath.Join(filepath.Dir(path), ".weft-"+rand.Text()+".tmp")
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	defer os.Remove(draft)
	if old != nil {
		// This undoes the umask. Where it fails, the file is only more private than before.
		_ = file.Chmod(mode)
	}
	if err := writeAndClose(file, write); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == draft {
			return cannotWrite(path, failed)
		}
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return cannotWrite(path, err)
	}
	return nil
}

func writeAndClose(file *os.File, write func(io.Writer) error) error {
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	return file.Close()
}

func cannotWrite(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w; name a file in a folder that exists, is writable and has room", path, err)
}
