package extracts

import (
	"encoding/hex"
	"errors"
	"hash/crc32"
	"os"
	"runtime"
	"sync"

	"github.com/go-git/go-billy/v5"
	"github.com/zeebo/xxh3"
)

const (
	filePermissions = 0o666 // less the umask
	// syncEvery is how many bytes are written before the disk is asked to catch up.
	syncEvery = 32 << 20
)

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// blockSum is the checksum of a block of rows or of a line of the journal.
func blockSum(data []byte) uint32 { return crc32.Checksum(data, castagnoli()) }

// Digest is the size and checksum of a file.
type Digest struct {
	Bytes int64 `json:"bytes"`
	// XXH128 is what the xxh128sum program prints.
	XXH128 string `json:"xxh128"`
}

// Digester works out the digest of what is written to it.
type Digester struct {
	hash  *xxh3.Hasher
	bytes int64
}

// NewDigester returns a digester that has seen nothing.
func NewDigester() *Digester { return &Digester{hash: xxh3.New()} }

func (d *Digester) Write(data []byte) (int, error) {
	d.bytes += int64(len(data))
	return d.hash.Write(data)
}

// Digest returns the digest so far.
func (d *Digester) Digest() Digest { return newDigest(d.bytes, d.hash.Sum128()) }

func digestOf(data []byte) Digest { return newDigest(int64(len(data)), xxh3.Hash128(data)) }

func newDigest(size int64, sum xxh3.Uint128) Digest {
	bytes := sum.Bytes()
	return Digest{size, hex.EncodeToString(bytes[:])}
}

// durableFile is a new file that is synced in the background while it grows, so that the disk works beside the run.
type durableFile struct {
	*Digester
	file     billy.File
	unsynced int
	due      chan struct{}
	endOnce  sync.Once
	// wait returns once the file is whole on disk and closed.
	wait func() error
}

func (s *Store) create(name string) (*durableFile, error) {
	file, err := s.fs.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, filePermissions)
	if err != nil {
		return nil, writeError(err)
	}
	f := &durableFile{Digester: NewDigester(), file: file, due: make(chan struct{}, 1)}
	done := make(chan error, 1)
	go func() {
		var err error
		for range f.due {
			// A system reports a failed write-back only once, so no error may be dropped.
			err = errors.Join(err, syncFile(file))
		}
		done <- errors.Join(err, syncFile(file), file.Close())
	}()
	f.wait = sync.OnceValue(func() error {
		f.end()
		return writeError(<-done)
	})
	return f, nil
}

func (f *durableFile) Write(data []byte) (int, error) {
	if n, err := f.file.Write(data); err != nil {
		return n, writeError(err)
	}
	if f.unsynced += len(data); f.unsynced >= syncEvery {
		select {
		case f.due <- struct{}{}:
			f.unsynced = 0
		default:
		}
	}
	return f.Digester.Write(data)
}

// end says that nothing more is written, and starts the last sync.
func (f *durableFile) end() { f.endOnce.Do(func() { close(f.due) }) }

func syncFile(file billy.File) error {
	if syncer, ok := file.(interface{ Sync() error }); ok {
		return syncer.Sync()
	}
	return nil
}

// syncFolder makes the names in a folder durable. Windows has no such call.
func (s *Store) syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	file, err := s.fs.Open(dir)
	if err != nil {
		return writeError(err)
	}
	return writeError(errors.Join(syncFile(file), file.Close()))
}
