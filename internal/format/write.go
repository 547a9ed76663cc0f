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

// Writer writes rows in any format.
type Writer struct {
	// AsTyped leaves every cell as it is, for a copy that is read with the settings of the original.
	AsTyped bool
	// Respelled is set to the columns that the last write has respelled.
	Respelled []string
}

// Write is [Writer.Write] for a caller that reports nothing.
func Write(run *engine.Run, w io.Writer, nameOrFormat string, s engine.Rows) error {
	return new(Writer).Write(run, w, nameOrFormat, s)
}

// Write writes rows in the format that is named, such as "csv.gz", or in that of a file's name. Anything else,
// the empty string too, means CSV.
func (to *Writer) Write(run *engine.Run, w io.Writer, nameOrFormat string, s engine.Rows) error {
	k, ok := kindNamed(nameOrFormat)
	if !ok {
		var err error
		if k, err = kindOf(nameOrFormat, ""); err != nil {
			return err
		}
	}
	return to.write(run, w, k, s)
}

// WriteFile writes rows to a path, in the format of its extension unless one is named. The file is put in place
// only on success. Devices and pipes are written to directly.
//
// The path may be that of an input. Windows cannot replace a file that is open, so each of closeInputs is called between
// the last row and the replacement.
func (to *Writer) WriteFile(run *engine.Run, path, format string, s engine.Rows, closeInputs ...func()) error {
	format, err := ToWrite(path, format)
	if err != nil {
		return err
	}
	return durable.WriteFile(path, func(w io.Writer) error {
		err := to.Write(run, w, format, s)
		for _, closeInput := range closeInputs {
			closeInput()
		}
		return err
	})
}

// ToWrite returns the format, such as "csv.gz", in which a file is written: that of its extension unless one is named.
func ToWrite(path, named string) (string, error) {
	k, err := kindOf(path, named)
	if err == nil && named == "" {
		err = checkExtension(path)
	}
	switch {
	case err != nil:
		return "", err
	case k.compression != nil:
		return k.extensions[0] + "." + k.compression.extensions[0], nil
	}
	return k.extensions[0], nil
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

func (to *Writer) write(run *engine.Run, w io.Writer, k kind, s engine.Rows) error {
	if len(s.Header) == 0 {
		return errors.New("the result has no columns; keep at least one")
	}
	respeller := Respell(s)
	defer func() { to.Respelled = respeller.Columns() }()
	if !to.AsTyped {
		s = respeller.Rows()
	}
	if k.encode == nil {
		return k.write(run, w, s)
	}
	text := k.encode(s.Header)
	if k.compression == nil {
		return text.Write(run, w, s, nil)
	}
	return text.Write(run, w, s, k.compression.pack)
}
