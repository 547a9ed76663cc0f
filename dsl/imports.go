package dsl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

// maxImports also ends a cycle that links hide, in which each turn has a longer name.
const maxImports = 100

// WithImports lets a script import files, which load reads. A file's name is the path in the import, joined to the
// folder of the name of the script that imports it, with forward slashes. It may start with "../", and ends in ".weft".
// [ReadFile] reads imports from disk by default; for [Parse] and [Compile], an import is an error without this option.
func WithImports(load func(name string) (source string, err error)) Option {
	return func(s *Script) { s.load = load }
}

// Imports returns the name and text of each file that the script imports, directly or not.
func (s *Script) Imports() []extracts.Script { return slices.Clone(s.imports) }

// ReadSource returns the text of a script's file, or enough of it to show that it is too long.
func ReadSource(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, syntax.MaxBytes+1))
	return string(source), err
}

// importFile returns the definitions that an import brings, or nil after an error. The chain is the names of the files
// that led to it.
func (c *compiler) importFile(written *syntax.Node, chain []string) definitions {
	name := path.Join(path.Dir(chain[len(chain)-1]), written.Text)
	cycle := slices.Index(chain, name)
	known, tried := c.imported[name]
	switch {
	case path.Ext(name) != ".weft" || path.IsAbs(written.Text) || strings.ContainsAny(written.Text, `\:`):
		c.errorf(written.At, `an import is the path of a .weft file from this script's folder, such as "lib/naming.weft"`)
	case cycle >= 0:
		c.errorf(written.At, "the imports form a cycle: %s imports %s; move what they share to a file of its own",
			strings.Join(chain[cycle:], " imports "), name)
	case tried:
		return known
	case c.load == nil:
		c.errorf(written.At, "this program gives scripts nothing to import; put the definitions in the script")
	case len(c.imports) == maxImports:
		c.errorf(written.At, "a script may import at most %d files; put some of them together", maxImports)
	default:
		c.imported[name] = c.readImport(written, append(chain, name))
		return c.imported[name]
	}
	return nil
}

func (c *compiler) readImport(written *syntax.Node, chain []string) definitions {
	name := chain[len(chain)-1]
	source, err := c.load(name)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		c.errorf(written.At, "cannot read %s: %v; write the path from this script's folder", phrase.Quote(name), err)
		return nil
	}
	if c.importedBytes += len(source); c.importedBytes > syntax.MaxBytes {
		c.errorf(written.At, "the files that a script imports may have at most 1 MiB together; import fewer")
		return nil
	}
	c.imports = append(c.imports, extracts.Script{Name: name, Source: source, Imported: true})
	file := syntax.Parse(name, source)
	isCall := func(s *syntax.Statement) bool { return s.Form == syntax.Invocation && s.Err == nil }
	if i := slices.IndexFunc(file.Statements, isCall); i >= 0 {
		c.errorf(file.Statements[i].Name.At, "an import brings only definitions, so this would never run; "+
			"put it between def and end, and call that")
	}
	return c.define(file, chain)
}
