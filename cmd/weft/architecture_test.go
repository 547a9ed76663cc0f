package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers is the import order of docs/architecture.md. A package imports from its own layer and those after it.
var layers = []string{"cmd", "dsl", "instructions", "subtable", "extracts", "tags", "internal"}

// mostImportable keeps the public API small. Any other package belongs in a folder named internal.
const mostImportable = 10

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
	importable := map[string]bool{}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own := layerOf(filepath.Dir(path[len(root)+1:]))
		if parts := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/"); file.Name.Name != "main" &&
			!slices.Contains(parts, "internal") && !slices.Contains(parts, "testdata") {
			importable[strings.Join(parts[2:], "/")] = true
		}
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
	if len(importable) > mostImportable {
		t.Errorf("other modules can import more than %d packages: %v", mostImportable, slices.Sorted(maps.Keys(importable)))
	}
}

func TestPagesQuoteRealCode(t *testing.T) {
	words := func(path string) string {
		text, err := os.ReadFile(filepath.Join("../..", path))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(string(text)), " ")
	}
	quotes := regexp.MustCompile("```go from=(\\S+) (.*?) ```").FindAllStringSubmatch(words("docs/architecture.md")+" "+words("docs/go.md"), -1)
	if len(quotes) == 0 {
		t.Error("the pages quote no code")
	}
	for _, quote := range quotes {
		if !strings.Contains(words(quote[1]), quote[2]) {
			t.Errorf("the quote of %s is out of date", quote[1])
		}
	}
}
