package source

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/remote"
)

// sftpPiece is how much is asked for at once. The client splits it into requests that are under way together.
const sftpPiece = 2 << 20

// listSFTP lists the files on a server that match the stream's pattern.
func listSFTP(ctx context.Context, p Pull) (files []Delivery, err error) {
	pattern, err := p.address()
	if err != nil {
		return nil, err
	}
	session, err := pattern.SFTP(ctx)
	if err != nil {
		return nil, pattern.Explain(err)
	}
	session.CloseOn(ctx)
	err = glob(session, pattern.Path, func(name string, info fs.FileInfo) error {
		if info.Mode().IsRegular() {
			d := sftpFile(session, pattern.At(name), info)
			d.settle = p.Stream.SettleTime() // all of it, since the server's clock may differ
			files = append(files, d)
		}
		return nil
	})
	if err != nil {
		return nil, pattern.Explain(err)
	}
	return files, nil
}

// glob visits what matches a pattern. The client's own passes over errors, which would look like a day without files.
func glob(session *remote.Session, pattern string, visit func(string, fs.FileInfo) error) error {
	stat := func(name string) error {
		info, err := session.Stat(name)
		if err == nil {
			return visit(name, info)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	if !strings.ContainsAny(pattern, wildcards) {
		return stat(pattern)
	}
	return glob(session, path.Dir(pattern), func(folder string, info fs.FileInfo) (err error) {
		var entries []fs.FileInfo
		if info.IsDir() {
			entries, err = session.ReadDir(folder)
		}
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			switch matches, _ := path.Match(path.Base(pattern), entry.Name()); {
			case !matches || err != nil:
			case entry.Mode()&fs.ModeSymlink != 0:
				err = stat(name)
			default:
				err = visit(name, entry)
			}
		}
		return err
	})
}

func sftpFile(session *remote.Session, at remote.Address, listed fs.FileInfo) Delivery {
	about := remoteFile(at, listed.Size(), listed.ModTime())
	checkUnchanged := func() error {
		now, err := session.Stat(at.Path)
		if err != nil {
			return at.Explain(err)
		}
		if now.Size() != listed.Size() || !now.ModTime().Equal(listed.ModTime()) {
			return stillWritten(about)
		}
		return nil
	}
	return Delivery{About: about, Open: func(ctx context.Context) (Content, error) {
		defer session.CloseOn(ctx)()
		file, err := session.Open(at.Path)
		if err != nil {
			return Content{}, at.Explain(err)
		}
		readPiece := readCloser{read: func(data []byte) (int, error) {
			defer session.CloseOn(ctx)()
			n, err := explained(file.Read, at.Explain)(data)
			if err == io.EOF { //nolint:errorlint // it is never wrapped here
				err = cmp.Or(checkUnchanged(), err)
			}
			return n, err
		}}
		return Content{ReadCloser: readCloser{bufio.NewReaderSize(readPiece, sftpPiece).Read, func() error {
			closing, cancel := context.WithTimeout(context.Background(), strayDelay)
			defer cancel()
			defer session.CloseOn(closing)()
			return file.Close()
		}}}, nil
	}}
}
