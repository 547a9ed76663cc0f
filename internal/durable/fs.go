// Package durable writes files so that they outlast a power cut, with their checksums and under locks.
package durable

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-billy/v5/util"
)

const (
	// Permissions are those of new files, less the umask.
	Permissions = 0o666
	// PieceBytes is a size for reads and writes that makes system calls few and still fits in a core's cache.
	PieceBytes = 256 << 10
)

// FS is a folder and all below it. What is written outlasts a power cut if its files have a Sync method.
type FS struct{ billy.Filesystem }

// OnDisk returns the file system under an absolute path, which need not exist yet.
func OnDisk(dir string) FS { return FS{disk{bound(dir)}} }

// bound returns the one kind of billy file system whose files can be synced.
func bound(dir string) billy.Filesystem {
	return osfs.New(dir, osfs.WithBoundOS(), osfs.WithDeduplicatePath(false))
}

// disk leaves the permissions of new folders to the umask, so that a group can share them.
type disk struct{ billy.Filesystem }

func (d disk) MkdirAll(dir string, perm os.FileMode) error {
	_, missing := os.Stat(d.Root())
	if err := os.MkdirAll(filepath.Join(d.Root(), dir), perm); err != nil || missing == nil {
		return err
	}
	// The name of a new root must be as durable as what goes into it.
	return FS{bound(filepath.Dir(d.Root()))}.SyncFolder(".")
}

// Exists reports whether there is a file or folder of this name.
func (f FS) Exists(name string) (bool, error) {
	_, err := f.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Folders lists the folders in dir, which need not exist.
func (f FS) Folders(dir string) ([]string, error) {
	infos, err := f.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if there, err := f.Exists(dir); !there {
			return nil, err
		}
		return f.Folders(dir) // an entry vanished while it was listed
	}
	var names []string
	for _, info := range infos {
		if info.IsDir() {
			names = append(names, info.Name())
		}
	}
	return names, err
}

// RemoveAll removes a file or a folder, if there is one.
func (f FS) RemoveAll(name string) error {
	if err := util.RemoveAll(f.Filesystem, name); !errors.Is(err, fs.ErrNotExist) {
		return Failed(err)
	}
	return nil
}

// SyncFolder makes the names in a folder durable. Windows has no such call.
func (f FS) SyncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	file, err := f.Open(dir)
	if err != nil {
		return Failed(err)
	}
	return Failed(errors.Join(Sync(file), file.Close()))
}

// Sync puts what has been written to a file on disk.
func Sync(file billy.File) error {
	if syncer, ok := file.(interface{ Sync() error }); ok {
		return syncer.Sync()
	}
	return nil
}

// Size returns the size of an open file. On a network file system that is current, and the answer of Stat may not be.
func Size(file io.Seeker) (int64, error) { return file.Seek(0, io.SeekEnd) }

// Lock waits for the lock of a folder, which it creates. The system releases the lock if the process dies.
func (f FS) Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := f.MkdirAll(dir, fs.ModePerm); err != nil {
		return nil, Failed(err)
	}
	file, err := f.OpenFile(f.Join(dir, ".lock"), os.O_RDWR|os.O_CREATE, Permissions)
	if err != nil {
		return nil, Failed(err)
	}
	release := func() {
		_ = file.Unlock()
		_ = file.Close()
	}
	locked := make(chan error, 1)
	go func() { locked <- file.Lock() }()
	select {
	case err := <-locked:
		if err != nil {
			_ = file.Close()
			return nil, Failed(err)
		}
		return release, nil
	case <-ctx.Done():
		go func() {
			if <-locked == nil {
				_ = file.Unlock()
			}
			_ = file.Close()
		}()
		return nil, context.Cause(ctx)
	}
}

// WriteError says that the store could not be written. Trying again may help.
type WriteError struct{ Err error }

func (e *WriteError) Error() string {
	return fmt.Sprintf("cannot write to the store: %v; check its disk's free space and its permissions", e.Err)
}

func (e *WriteError) Unwrap() error { return e.Err }

// Failed makes an error a [*WriteError], unless it is nil.
func Failed(err error) error {
	if err == nil {
		return nil
	}
	return &WriteError{err}
}
