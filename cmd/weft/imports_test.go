package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers is the import order of docs/architecture.md. A package imports from its own layer and those after it.
var layers = []string{
	"cmd", "internal", "dsl", "dsl/syntax", "instructions", "instructions/join", "instructions/sql", "instructions/spec",
	"instructions/expression", "subtable", "extracts", "extracts/format", "extracts/table", "extracts/internal", "tags",
}

// layerOf returns the layer whose folder is the longest prefix of a package's, or -1.
func layerOf(folder string) int {
	for ; folder != "."; folder = filepath.Dir(folder) {
		if i := slices.Index(layers, filepath.ToSlash(folder)); i >= 0 {
			return i
		}
	}
	return -1
}

func TestImportOrder(t *testing.T) {
	const root, module = "../..", "github.com/weft/weft/"
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own := layerOf(filepath.Dir(path[len(root)+1:]))
		if own < 0 {
			t.Errorf("%s is in no layer", path)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if folder, ours := strings.CutPrefix(imported, module); ours && layerOf(folder) < own {
				t.Errorf("%s imports %s, which is above it", path, folder)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
