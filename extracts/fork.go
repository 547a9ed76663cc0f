package extracts

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/durable"
)

// Fork makes a store in an empty folder that begins as this one is now. Changes to it do not reach this one. It copies
// only the journals, and links to the files that never change.
func (s *Store) Fork(ctx context.Context, dir string) (*Store, error) {
	streams, err := s.Streams()
	fork := &Store{Histories: s.Histories, Zone: s.Zone, fs: durable.OnDisk(dir), dir: dir}
	if err != nil || len(streams) == 0 {
		return fork, err
	}
	unlock, err := s.fs.Lock(ctx, ".")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := copyFile(filepath.Join(s.dir, deletingFile), filepath.Join(dir, deletingFile)); err != nil {
		return nil, err
	}
	for _, stream := range streams {
		if err := forkStream(filepath.Join(s.dir, stream), filepath.Join(dir, stream)); err != nil {
			return nil, err
		}
	}
	return fork, nil
}

func forkStream(from, to string) error {
	err := fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // a writer has just cleared it away
			return nil
		case err != nil:
			return err
		case name == stagingDir:
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o700)
		case strings.Contains(name, "/"):
			return os.Symlink(filepath.Join(from, name), filepath.Join(to, name))
		}
		return copyFile(filepath.Join(from, name), filepath.Join(to, name))
	})
	// A folder that the journal does not list has its name in staging. That is read last, as a commit may be under way.
	drafts, _ := os.ReadDir(filepath.Join(from, stagingDir))
	for _, draft := range drafts {
		err = errors.Join(err, os.MkdirAll(filepath.Join(to, stagingDir, draft.Name()), 0o700))
	}
	return err
}

// copyFile passes over a file that is not there, such as one that a writer has just renamed.
func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o600)
}
