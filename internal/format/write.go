package format

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/phrase"
)

// Write writes a stream in the format that is named, such as "csv.gz", or in that of a file's name. Anything else,
// the empty string too, means CSV.
func Write(run *engine.Run, w io.Writer, nameOrFormat string, s engine.Rows) error {
	k, ok := kindNamed(nameOrFormat)
	if !ok {
		var err error
		if k, err = kindOf(nameOrFormat, ""); err != nil {
			return err
		}
	}
	return k.writeTo(run, w, s)
}

// WriteFile writes a stream to a path, in the format of its extension unless one is named. The file is put in place
// only on success, so it may be the one that is being read. Devices and pipes are written to directly.
func WriteFile(run *engine.Run, path, format string, s engine.Rows) error {
	k, err := kindOf(path, format)
	if err == nil && format == "" {
		err = checkExtension(path)
	}
	if err != nil {
		return err
	}
	return output.ToFile(path, func(w io.Writer) error { return k.writeTo(run, w, s) })
}

// checkExtension refuses to put CSV in a file whose name promises something else.
func checkExtension(path string) error {
	foreign := []string{".xls", ".xlsm", ".xlsb", ".ods", ".zip", ".bz2", ".xz", ".avro", ".orc", ".arrow", ".xml"}
	if extension := strings.ToLower(filepath.Ext(path)); slices.Contains(foreign, extension) {
		return fmt.Errorf("%s: weft does not write %s; end the name in %s", path, extension, phrase.QuoteAll(Names(), "or"))
	}
	return nil
}

func (k kind) writeTo(run *engine.Run, w io.Writer, s engine.Rows) error {
	switch {
	case len(s.Header) == 0:
		return errors.New("the result has no columns; keep at least one")
	case k.encode == nil:
		return k.write(run, w, s)
	case k.compression == nil:
		return k.encode(s.Header).Write(run, w, s, nil)
	}
	return k.encode(s.Header).Write(run, w, s, k.compression.pack)
}

// ReplaceFile is [WriteFile] for bytes of any kind.
func ReplaceFile(path string, write func(io.Writer) error) error { return output.ToFile(path, write) }
