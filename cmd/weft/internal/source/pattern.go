package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
)

// ErrStillWritten is wrapped by the error for a file that changes while it is delivered.
var ErrStillWritten = errors.New("is still being written")

func stillWritten(about extracts.Received) error {
	return fmt.Errorf("%s %w; fetch it when it is complete", about.Path, ErrStillWritten)
}

// expand returns an address or a path of the stream with its environment variables filled in, and their secrets.
func (p Pull) expand(setting string) (string, *secret.Set, error) {
	secrets := new(secret.Set)
	address, err := secrets.ExpandAddress(setting)
	if err != nil {
		return "", nil, errs.Usagef("stream %q %w", p.Stream.Name, err)
	}
	return address, secrets, nil
}

func (p Pull) hasScheme(scheme string) bool {
	pattern, _, _ := p.expand(p.Stream.Source)
	return strings.HasPrefix(strings.ToLower(pattern), scheme+"://")
}

// address returns the pattern of a stream whose files are on a server.
func (p Pull) address() (remote.Address, error) {
	pattern, secrets, err := p.expand(p.Stream.Source)
	if err != nil {
		return remote.Address{}, err
	}
	address, err := remote.Parse(pattern, secrets)
	if err != nil {
		return address, errs.Usagef("the source of %q %w", p.Stream.Name, err)
	}
	return address, nil
}

// remoteFile describes a file on a server.
func remoteFile(at remote.Address, size int64, modified time.Time) extracts.Received {
	about := extracts.Received{Name: AsText(path.Base(at.Path)), Path: AsText(at.String()), Modified: modified.UTC()}
	about.Bytes = size
	return about
}

// newFiles keeps the files that have not been taken as they are now, in name order, and gives them their time to settle.
// These are the rules of a folder, wherever it is.
func (p Pull) newFiles(ctx context.Context, files []Delivery) (fresh []Delivery, err error) {
	slices.SortFunc(files, func(a, b Delivery) int { return strings.Compare(a.About.Path, b.About.Path) })
	var wait time.Duration
	for _, d := range files {
		if unfinished(d.About.Name) || !p.ArrivedBy.IsZero() && d.About.Modified.After(p.ArrivedBy) {
			continue
		}
		taken, err := p.isTaken(ctx, d)
		if err != nil && !errors.Is(err, ErrStillWritten) { // to guess that it is new might take it twice
			return nil, err
		}
		if err != nil {
			d.Open = func(context.Context) (Content, error) { return Content{}, err }
		}
		if !taken {
			fresh, wait = append(fresh, d), max(wait, d.settle)
		}
	}
	return fresh, sleep(ctx, wait)
}

// unfinished recognises the names under which programs download, upload or lock a file.
func unfinished(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{".tmp", ".part", ".partial", ".filepart", ".crdownload"}, strings.ToLower(path.Ext(name)))
}

// isTaken reports whether a file is the one that was taken from its path. A copy can have the size and the
// modification time of the file that it replaces, so only an unchanged ctime or ETag saves reading it.
func (p Pull) isTaken(ctx context.Context, d Delivery) (bool, error) {
	taken, found := p.Taken[d.About.Path]
	if !found || taken.Bytes != d.About.Bytes {
		return false, nil
	}
	if !taken.Changed.IsZero() && taken.Changed.Equal(d.About.Changed) && taken.Modified.Equal(d.About.Modified) ||
		taken.ETag != "" && taken.ETag == d.About.ETag {
		return true, nil
	}
	file, err := d.Open(ctx)
	if err != nil {
		return false, err
	}
	defer file.Close()
	digest, err := durable.ReadDigest(file)
	return err == nil && digest == taken.Digest, err
}
