package durable

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteFile puts what write produces at path, whole and synced, and leaves the path as it was if write fails. A link is
// followed, and a file that is replaced keeps its permissions. Devices and pipes are written to directly.
func WriteFile(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	if err == nil && (!old.Mode().IsRegular() || namesDescriptor(path)) {
		return appendTo(path, write)
	}
	target := FollowLinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(filepath.Dir(target))
	}
	if err != nil {
		return cannotWrite(path, err)
	}
	err = OnDisk(filepath.Dir(target)).Replace(filepath.Base(target), ".weft-"+rand.Text()+".tmp", old, write)
	if failed, ok := errors.AsType[*WriteError](err); ok {
		return cannotWrite(path, failed.Err)
	}
	return err
}

// WriteBytes is [WriteFile] for content that is at hand.
func WriteBytes(path string, data []byte) error { return WriteFile(path, Bytes(data)) }

// Bytes returns a function that writes data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// KeptName returns the name in a file. If there is none it keeps fresh there, under the lock of the file's folder.
func KeptName(ctx context.Context, path, fresh string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		unlock, err := OnDisk(filepath.Dir(path)).Lock(ctx, ".")
		if err != nil {
			return "", err
		}
		defer unlock()
	}
	text, err := os.ReadFile(path) // another process may have been first
	if errors.Is(err, fs.ErrNotExist) {
		return fresh, WriteBytes(path, []byte(fresh+"\n"))
	}
	return strings.TrimSpace(string(text)), err
}

// Replace writes a file under the name of a draft, and publishes it. It gets the permissions of old, unless that is nil.
func (f FS) Replace(name, draft string, old fs.FileInfo, write func(io.Writer) error) error {
	mode := fs.FileMode(Permissions)
	if old != nil {
		mode = old.Mode().Perm()
	}
	file, err := f.create(draft, mode, nil, Sync)
	if err != nil {
		return err
	}
	defer func() {
		_ = file.Wait()
		_ = f.RemoveAll(draft)
	}()
	if old != nil {
		// This undoes the umask. Where it fails, the file is only more private than before.
		_ = os.Chmod(f.Path(draft), mode)
	}
	if err := write(file); err != nil {
		return err
	}
	if err := file.Wait(); err != nil {
		return err
	}
	return f.Publish(draft, name)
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
	return cmp.Or(write(file), file.Close())
}

func cannotWrite(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w; name a file in a folder that exists, is writable and has room", path, err)
}
