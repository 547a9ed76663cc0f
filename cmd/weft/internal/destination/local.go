package destination

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
)

// localDisk is the file system of this machine.
type localDisk struct{ to *Target }

func openDisk(_ *engine.Run, to *Target) (fileSystem, error) { return localDisk{to}, nil }

func (d localDisk) put(_ context.Context, path string, write func(io.Writer) error) error {
	if err := d.to.makeFoldersOf(path); err != nil {
		return err
	}
	return durable.WriteFile(path, write)
}

func (localDisk) get(_ context.Context, path string, w io.Writer) error {
	file, err := os.Open(path)
	if err != nil {
		return unlessMissing(err)
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func (localDisk) remove(_ context.Context, path string) error {
	if err := os.Remove(path); err != nil {
		return unlessMissing(err)
	}
	return errors.Unwrap(durable.OnDisk(filepath.Dir(path)).SyncFolder("."))
}

func (localDisk) close() {}

// makeFoldersOf creates the folders of a local file, if there is one and the settings ask for that.
func (t *Target) makeFoldersOf(path string) error {
	if !t.MakeFolders || path == "" {
		return nil
	}
	return errors.Unwrap(durable.OnDisk(filepath.Dir(path)).MakeFolder(".")) // without the words about the store
}
