package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
)

// Folder is the source of a stream that has a pattern of file names.
type Folder struct {
	// Dir is the project's folder.
	Dir    string
	Stream *config.Stream
	// Taken has, by path, the files that have given an extract.
	Taken map[string]extracts.Received
	// ArrivedBy, if set, leaves the files that were modified after it for later.
	ArrivedBy time.Time
}

// NewFiles lists the files that have not been taken as they are now, in name order, and gives the youngest its time to
// settle.
func (f Folder) NewFiles(ctx context.Context) ([]Delivery, error) {
	paths, err := f.matchingFiles()
	if err != nil {
		return nil, err
	}
	var fresh []Delivery
	var wait time.Duration
	settle := f.Stream.SettleTime()
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || !f.ArrivedBy.IsZero() && info.ModTime().After(f.ArrivedBy) {
			continue
		}
		if d := diskFile(f.Dir, path, info, openForWriting); !f.isTaken(ctx, d) {
			fresh = append(fresh, limited(f.Stream, d))
			wait = max(wait, min(settle, settle-time.Since(info.ModTime())))
		}
	}
	select {
	case <-time.After(wait):
		return fresh, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (f Folder) matchingFiles() ([]string, error) {
	// Glob passes over a folder that it may not read, which would look like a day without files.
	if _, err := os.ReadDir(filepath.Dir(config.Path(f.Dir, f.Stream.Source))); errors.Is(err, fs.ErrPermission) {
		return nil, &Error{f.Stream.Name, err.Error() + "; check the folder's permissions"}
	}
	literalDir := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(f.Dir)
	paths, err := filepath.Glob(config.Path(literalDir, f.Stream.Source))
	slices.Sort(paths)
	return slices.DeleteFunc(paths, unfinished), err
}

// unfinished recognises the names under which programs download, upload or lock a file.
func unfinished(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{".tmp", ".part", ".partial", ".filepart", ".crdownload"}, filepath.Ext(name))
}

// isTaken reports whether a file is the one that was taken from its path. A copy can have the size and the
// modification time of the file that it replaces, so only an unchanged ctime saves reading it.
func (f Folder) isTaken(ctx context.Context, d Delivery) bool {
	taken, found := f.Taken[d.About.Path]
	if !found || taken.Bytes != d.About.Bytes {
		return false
	}
	if !taken.Changed.IsZero() && taken.Changed.Equal(d.About.Changed) && taken.Modified.Equal(d.About.Modified) {
		return true
	}
	file, err := d.Open(ctx)
	if err != nil {
		return false
	}
	defer file.Close()
	digest, err := durable.ReadDigest(file)
	return err == nil && digest == taken.Digest
}
