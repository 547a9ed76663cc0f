// Package durable writes files so that they outlast a power cut, with their checksums and under locks.
package durable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"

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
type FS struct {
	files interface {
		billy.Basic
		billy.Dir
	}
	root string
}

// On returns the whole of a file system.
func On(files billy.Filesystem) FS { return FS{files, "."} }

// OnDisk returns the file system under a path, which need not exist yet. Links in it are followed, wherever they lead.
// Billy's own file systems with a root would look for a link's target below that root.
func OnDisk(dir string) FS { return FS{disk{osfs.Default}, dir} }

type disk struct{ *osfs.ChrootOS }

// MkdirAll leaves the permissions to the umask, so that a group can share a store. ChrootOS would ignore them.
func (disk) MkdirAll(dir string, perm os.FileMode) error { return os.MkdirAll(dir, perm) }

// Path returns where a file lies.
func (f FS) Path(name string) string { return f.files.Join(f.root, name) }

// Open opens a file for reading.
func (f FS) Open(name string) (billy.File, error) { return f.files.Open(f.Path(name)) }

// OpenFile is [os.OpenFile] with the usual permissions.
func (f FS) OpenFile(name string, flag int) (billy.File, error) {
	return f.files.OpenFile(f.Path(name), flag, Permissions)
}

// MakeFolder creates a folder and those above it, and makes their names durable.
func (f FS) MakeFolder(dir string) error {
	parent := f.files.Join(dir, "..")
	if there, err := f.Exists(dir); there || err != nil {
		return Failed(err)
	}
	if f.Path(dir) == filepath.Dir(f.Path(dir)) { // the root of the file system
		return f.MakeDraftFolder(dir)
	}
	if err := f.MakeFolder(parent); err != nil {
		return err
	}
	return cmp.Or(f.MakeDraftFolder(dir), f.SyncFolder(parent))
}

// MakeDraftFolder is [FS.MakeFolder] without the syncs, for a folder that a power cut may take.
func (f FS) MakeDraftFolder(dir string) error {
	return Failed(f.files.MkdirAll(f.Path(dir), fs.ModePerm))
}

// Publish gives a draft, which is a file or a folder, its final name at once and for good. Call [File.Wait] on its files
// first, so that not even a power cut can leave the name standing for a part.
func (f FS) Publish(draft, name string) error {
	if err := f.Move(draft, name); err != nil {
		return err
	}
	return f.SyncFolder(path.Dir(name))
}

// Move is [FS.Publish] without the sync, for a caller that moves many files into one folder and then syncs that.
func (f FS) Move(draft, name string) error {
	return Failed(f.files.Rename(f.Path(draft), f.Path(name)))
}

// ReadFile returns all of a file.
func (f FS) ReadFile(name string) ([]byte, error) { return util.ReadFile(f.files, f.Path(name)) }

// Exists reports whether there is a file or folder of this name.
func (f FS) Exists(name string) (bool, error) {
	_, err := f.files.Stat(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Folders lists the folders in dir, which need not exist. Links count too, since they may stand for folders.
func (f FS) Folders(dir string) ([]string, error) {
	return f.list(dir, func(info fs.FileInfo) bool {
		return info.IsDir() || info.Mode()&fs.ModeSymlink != 0 && !f.isFile(path.Join(dir, info.Name()))
	})
}

// Files lists the files in dir, which need not exist.
func (f FS) Files(dir string) ([]string, error) {
	return f.list(dir, func(info fs.FileInfo) bool { return !info.IsDir() })
}

func (f FS) list(dir string, fits func(fs.FileInfo) bool) (names []string, err error) {
	infos, err := f.files.ReadDir(f.Path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		if there, err := f.Exists(dir); !there {
			return nil, err
		}
		return f.list(dir, fits) // an entry vanished while it was listed
	}
	for _, info := range infos {
		if fits(info) {
			names = append(names, info.Name())
		}
	}
	return names, err
}

func (f FS) isFile(name string) bool {
	info, err := f.files.Stat(f.Path(name))
	return err == nil && !info.IsDir()
}

// RemoveAll removes a file or a folder, if there is one.
func (f FS) RemoveAll(name string) error {
	if err := util.RemoveAll(f.files, f.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return Failed(err)
	}
	return nil
}

// SyncFolder makes the names in a folder durable, where that can be done. It cannot on Windows, on some network file
// systems, or in a folder that may be written to but not read.
func (f FS) SyncFolder(dir string) error {
	file, err := f.Open(dir)
	if err == nil {
		err = errors.Join(Sync(file), file.Close())
	}
	if runtime.GOOS == "windows" || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) ||
		errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return Failed(err)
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
	if err := f.CheckLink(dir); err != nil {
		return nil, Failed(err)
	}
	if err := f.MakeFolder(dir); err != nil {
		return nil, err
	}
	file, err := f.OpenFile(path.Join(dir, ".lock"), os.O_RDWR|os.O_CREATE)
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
			release()
			return nil, Failed(err)
		}
		return release, nil
	case <-ctx.Done():
		go func() {
			<-locked //nolint:errcheck // nobody wants the lock any more
			release()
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
