package lsp

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/internal/syntax"
)

// document is a script that is open in the editor.
type document struct {
	uri string
	// path has forward slashes, as the names of imports do.
	path   string
	source func(path string) (string, error)

	text  string
	file  *syntax.File
	lines []int // the offset at which each starts

	inputs      inputs
	samples     samples
	stopLoading context.CancelFunc
}

func (s *server) newDocument(uri, text string) *document {
	d := &document{uri: uri, path: pathOf(uri), source: s.source, inputs: noInputs(), stopLoading: func() {}}
	d.setText(text)
	return d
}

func (d *document) setText(text string) {
	d.text, d.file, d.lines = text, syntax.Parse(d.path, text), []int{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			d.lines = append(d.lines, i+1)
		}
	}
}

// script compiles the document's text, or a variant of it.
func (d *document) script(text string, options ...dsl.Option) *dsl.Script {
	return dsl.Parse(d.path, text, append(options, dsl.WithImports(d.source))...)
}

func (d *document) position(offset int) position {
	next, _ := slices.BinarySearch(d.lines, offset+1)
	return position{next - 1, len(utf16.Encode([]rune(d.text[d.lines[next-1]:offset])))}
}

func (d *document) rangeOf(start, end int) textRange {
	return textRange{d.position(start), d.position(end)}
}

func (d *document) tokenRange(t syntax.Token) textRange { return d.rangeOf(int(t.Start), int(t.End())) }

// offset takes a position past the end of a line for that end.
func (d *document) offset(p position) int {
	if p.Line < 0 || p.Line >= len(d.lines) {
		return len(d.text)
	}
	start, units := d.lines[p.Line], 0
	for i, r := range d.text[start:] {
		if units >= p.Character || r == '\n' || r == '\r' {
			return start + i
		}
		units += utf16.RuneLen(r)
	}
	return len(d.text)
}

// positionOf converts a place in any script, whose column counts characters.
func positionOf(p dsl.Place) position {
	line := []rune(p.Text)
	return position{max(p.Line-1, 0), len(utf16.Encode(line[:min(max(p.Column-1, 0), len(line))]))}
}

// format leaves a script alone if its statements cannot be told apart.
func (d *document) format() []textEdit {
	formatted, err := dsl.Format(d.path, d.text)
	if err != nil || formatted == d.text {
		return []textEdit{}
	}
	return []textEdit{{d.rangeOf(0, len(d.text)), formatted}}
}

func pathOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" {
		return uri
	}
	if withDrive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(withDrive) != "" {
		return withDrive
	}
	return parsed.Path
}

func uriOf(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
}
