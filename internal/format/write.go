package format

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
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
// only on success. Devices and pipes are written to directly.
//
// The path may be that of an input. Windows cannot replace a file that is open, so each of closeInputs is called between
// the last row and the replacement.
func WriteFile(run *engine.Run, path, format string, s engine.Rows, closeInputs ...func()) error {
	k, err := kindOf(path, format)
	if err == nil && format == "" {
		err = checkExtension(path)
	}
	if err != nil {
		return err
	}
	return durable.WriteFile(path, func(w io.Writer) error {
		err := k.writeTo(run, w, s)
		for _, closeInput := range closeInputs {
			closeInput()
		}
		return err
	})
}

// checkExtension refuses to put CSV in a file whose name promises something else.
func checkExtension(path string) error {
	foreign := []string{".xls", ".xlsm", ".xlsb", ".ods", ".zip", ".bz2", ".xz", ".avro", ".orc", ".arrow", ".xml",
		".duckdb", ".sqlite", ".sqlite3", ".db", ".feather", ".html", ".pdf"}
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
