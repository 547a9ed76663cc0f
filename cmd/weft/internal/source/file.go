package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format/input"
)

// File delivers a file that is handed to the project in dir by name.
func File(dir, path string) (Delivery, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder", path)
	}
	if err != nil {
		return Delivery{}, errs.Usagef("cannot fetch: %w; name a file that exists", err)
	}
	return diskFile(dir, path, info, func(*os.File) bool { return false }), nil
}

// diskFile returns the delivery of a file, which fails if the file is busy, or in the end no longer as info says.
func diskFile(dir, path string, info fs.FileInfo, busy func(*os.File) bool) Delivery {
	about := extracts.Received{Name: AsText(filepath.Base(path)), Path: relative(dir, path), Modified: info.ModTime().UTC()}
	about.Bytes, about.Changed = info.Size(), changeTime(path, info)
	return Delivery{About: about, Open: func(ctx context.Context) (Content, error) {
		file, err := os.Open(path)
		if err != nil {
			return Content{}, err
		}
		if busy(file) {
			_ = file.Close()
			return Content{}, stillWritten(about)
		}
		read := func(data []byte) (int, error) {
			n, err := file.Read(data)
			if errors.Is(err, io.EOF) && hasChanged(file, info) {
				return n, stillWritten(about)
			}
			return n, err
		}
		return Content{ReadCloser: input.Until(ctx, readCloser{read, file.Close})}, nil
	}}
}

func hasChanged(file *os.File, before fs.FileInfo) bool {
	now, err := file.Stat()
	return err != nil || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime())
}

// relative names a file so that the name holds wherever the project in dir is moved or mounted.
func relative(dir, path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return AsText(filepath.ToSlash(path))
}
