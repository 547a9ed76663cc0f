package destination

import (
	"errors"
	"path/filepath"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// localFile is a file on this machine.
type localFile struct{}

func (localFile) Send(run *engine.Run, to *Target, data Data) (Receipt, error) {
	if err := to.makeFolders(); err != nil {
		return Receipt{}, err
	}
	var closeInputs []func()
	if data.CloseInputs != nil {
		closeInputs = append(closeInputs, data.CloseInputs)
	}
	var writer format.Writer
	err := writer.WriteFile(run, to.address, to.Format, data.Rows, closeInputs...)
	return Receipt{Respelled: writer.Respelled}, err
}

// makeFolders creates the folders of a local file, if the settings ask for that.
func (t *Target) makeFolders() error {
	if !t.MakeFolders {
		return nil
	}
	return errors.Unwrap(durable.OnDisk(filepath.Dir(t.address)).MakeFolder(".")) // without the words about the store
}
