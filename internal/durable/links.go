package durable

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
)

// FollowLinks returns the path at which a file lies or would be created. Unlike [filepath.EvalSymlinks], it
// also follows a link to what does not exist yet.
func FollowLinks(path string) string {
	const maxLinks = 255 // more is a loop, which shows when the path is used
	rest := ""
	for range maxLinks {
		if found, err := filepath.EvalSymlinks(path); err == nil {
			path = found
			break
		}
		dir, name := filepath.Split(strings.TrimRight(filepath.ToSlash(path), "/"))
		switch target, err := os.Readlink(dir + name); {
		case err != nil:
			path, rest = dir, filepath.Join(name, rest)
		case filepath.IsAbs(target):
			path = target
		default:
			path = dir + target // not joined: after a link, ".." is the parent of its target
		}
	}
	return filepath.Join(path, rest)
}

// CheckLink returns an error if a folder is reached through a link that leads nowhere, as when a disk is not mounted.
// Otherwise the folder would look new and empty.
func (f FS) CheckLink(dir string) error {
	links, ok := f.files.(disk)
	for at := f.Path(dir); ok && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := links.Stat(at); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if target, err := links.Readlink(at); err == nil {
			return fmt.Errorf("%s is a link to %s, which does not exist; mount its disk, or correct the link", at, target)
		}
	}
	return nil
}

// Misplaced returns where the first release of weft put a file whose folder is a link, if that is not where the link
// leads and the file is there.
func (f FS) Misplaced(name string) (string, bool) {
	if _, ok := f.files.(disk); !ok {
		return "", false
	}
	file, err := osfs.New(f.root, osfs.WithBoundOS(), osfs.WithDeduplicatePath(false)).Open(name)
	if err != nil {
		return "", false
	}
	defer file.Close()
	return file.Name(), FollowLinks(file.Name()) != FollowLinks(f.Path(name))
}
