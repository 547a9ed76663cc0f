package durable

import (
	"errors"
	"os"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/zeebo/xxh3"
)

// syncEvery is how many bytes are written before the disk is asked to catch up.
const syncEvery = 32 << 20

// File is a new file that is synced in the background while it grows, so that the disk works beside the run.
type File struct {
	file         billy.File
	hash         *xxh3.Hasher // nil if no digest is wanted
	size, synced int64

	syncDue chan struct{}
	ending  sync.Once
	closed  chan struct{}
	err     error // of syncing and closing
}

// Create starts a file that does not exist yet, and keeps its digest. Call [File.Wait] on it.
func (f FS) Create(name string) (*File, error) { return f.create(name, Permissions, xxh3.New(), Sync) }

// CreateUnsynced is [FS.Create] for a file that nobody wants after a power cut.
func (f FS) CreateUnsynced(name string) (*File, error) {
	return f.create(name, Permissions, xxh3.New(), func(billy.File) error { return nil })
}

func (f FS) create(name string, mode os.FileMode, hash *xxh3.Hasher, sync func(billy.File) error) (*File, error) {
	file, err := f.files.OpenFile(f.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, Failed(err)
	}
	created := &File{file: file, hash: hash, syncDue: make(chan struct{}, 1), closed: make(chan struct{})}
	go created.keepSynced(sync)
	return created, nil
}

func (f *File) keepSynced(sync func(billy.File) error) {
	defer close(f.closed)
	for range f.syncDue {
		// A system reports a failed write-back only once, so no error may be dropped.
		f.err = errors.Join(f.err, sync(f.file))
	}
	f.err = errors.Join(f.err, sync(f.file), f.file.Close())
}

func (f *File) Write(data []byte) (int, error) {
	if n, err := f.file.Write(data); err != nil {
		return n, Failed(err)
	}
	f.size += int64(len(data))
	if f.size-f.synced >= syncEvery {
		select {
		case f.syncDue <- struct{}{}:
			f.synced = f.size
		default:
		}
	}
	if f.hash == nil {
		return len(data), nil
	}
	return f.hash.Write(data)
}

// Size returns the number of bytes so far.
func (f *File) Size() int64 { return f.size }

// End says that nothing more is written, starts the last sync, and returns the file's digest.
func (f *File) End() Digest {
	f.ending.Do(func() { close(f.syncDue) })
	return newDigest(f.size, f.hash.Sum128())
}

// Wait ends the file, and returns once it is whole on disk and closed.
func (f *File) Wait() error {
	f.ending.Do(func() { close(f.syncDue) })
	<-f.closed
	return Failed(f.err)
}
