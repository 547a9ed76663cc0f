package destination

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"
	"time"

	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/internal/engine"
)

// sftpServer is a server on which a file is written under a temporary name, and then renamed.
type sftpServer struct {
	to       *Target
	session  *remote.Session
	spillDir string
	// The protocol itself can neither sync a file nor rename it over another. OpenSSH and others have extensions.
	canSync, canReplace bool
	// folders has, for each folder, the function that prepares it once.
	folders sync.Map
}

func openSFTP(run *engine.Run, to *Target) (fileSystem, error) {
	s := &sftpServer{to: to, spillDir: run.SpillDir}
	return s, to.call(run.Context(), to.file, callLimit, func(ctx context.Context) (err error) {
		if s.session, err = to.server.SFTP(ctx); err == nil {
			_, s.canSync = s.session.HasExtension("fsync@openssh.com")
			_, s.canReplace = s.session.HasExtension("posix-rename@openssh.com")
		}
		return err
	})
}

func (s *sftpServer) close() { _ = s.session.Close() }

func (s *sftpServer) put(ctx context.Context, name string, write func(io.Writer) error) error {
	return s.to.upload(ctx, name, s.spillDir, write, func(ctx context.Context, content *io.SectionReader) error {
		defer s.session.CloseOn(ctx)()
		return s.replace(name, content)
	})
}

func (s *sftpServer) replace(name string, content io.Reader) error {
	dir := path.Dir(name)
	prepare, _ := s.folders.LoadOrStore(dir, sync.OnceValue(func() error { return s.prepare(dir) }))
	if err := prepare.(func() error)(); err != nil {
		return err
	}
	draft := path.Join(dir, ".weft-"+rand.Text()+".tmp")
	file, err := s.session.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return fmt.Errorf("cannot create a file in its folder: %w", err)
	}
	old, err := s.session.Stat(name)
	replacesFile := err == nil && old.Mode().IsRegular()
	if replacesFile {
		_ = file.Chmod(old.Mode().Perm()) // some servers have no permissions
	}
	if _, err = file.ReadFromWithConcurrency(content, 0); err == nil && s.canSync {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = s.rename(draft, name, replacesFile)
	}
	if err != nil {
		_ = s.session.Remove(draft)
	}
	return err
}

func (s *sftpServer) rename(draft, name string, replacesFile bool) error {
	if s.canReplace {
		return s.session.PosixRename(draft, name)
	}
	if !replacesFile {
		return s.session.Rename(draft, name)
	}
	// The old file is only set aside, so that it is not lost if the second step fails.
	aside := draft + ".old"
	if err := s.session.Rename(name, aside); err != nil {
		return err
	}
	if err := s.session.Rename(draft, name); err != nil {
		_ = s.session.Rename(aside, name)
		return err
	}
	return s.session.Remove(aside)
}

// prepare creates a folder if it may, and clears away what cut connections have left there.
func (s *sftpServer) prepare(dir string) error {
	const abandoned = 24 * time.Hour
	entries, err := s.session.ReadDir(dir) // a server may let its users write, but not list
	for _, entry := range entries {
		if isDraft, _ := path.Match(".weft-*.tmp", entry.Name()); isDraft && time.Since(entry.ModTime()) > abandoned {
			_ = s.session.Remove(path.Join(dir, entry.Name()))
		}
	}
	if !errors.Is(err, fs.ErrNotExist) || !s.to.MakeFolders {
		return nil
	}
	if err := s.session.MkdirAll(dir); err != nil {
		return fmt.Errorf("cannot create its folder: %w", err)
	}
	return nil
}

func (s *sftpServer) get(ctx context.Context, name string, w io.Writer) error {
	return s.to.call(ctx, name, downloadLimit, func(ctx context.Context) error {
		defer s.session.CloseOn(ctx)()
		file, err := s.session.Open(name)
		if err != nil {
			return unlessMissing(err)
		}
		defer file.Close()
		_, err = file.WriteTo(w)
		return err
	})
}

func (s *sftpServer) remove(ctx context.Context, name string) error {
	return s.to.call(ctx, name, callLimit, func(ctx context.Context) error {
		defer s.session.CloseOn(ctx)()
		return unlessMissing(s.session.Remove(name))
	})
}
