package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
)

// listFolder lists the files on a local disk that match the stream's pattern.
func listFolder(_ context.Context, p Pull) (files []Delivery, err error) {
	pattern, _, err := p.expand(p.Stream.Source)
	if err != nil {
		return nil, err
	}
	// Glob passes over a folder that it may not read, which would look like a day without files.
	if _, err := os.ReadDir(filepath.Dir(config.Path(p.Dir, pattern))); errors.Is(err, fs.ErrPermission) {
		return nil, fmt.Errorf("%w; check the folder's permissions", err)
	}
	literalDir := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(p.Dir)
	paths, err := filepath.Glob(config.Path(literalDir, pattern))
	settle := p.Stream.SettleTime()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			d := diskFile(p.Dir, path, info, openForWriting)
			d.settle = min(settle, settle-time.Since(info.ModTime()))
			files = append(files, d)
		}
	}
	return files, err
}
