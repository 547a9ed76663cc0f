package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/dsl"
)

// TestDocs runs the examples of the manual, by the rules at the end of docs/testing.md.
func TestDocs(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	for _, path := range append(pages, "../../README.md") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			checkLinks(t, path, string(text))
			scratch := t.TempDir()
			p := &docPage{t: t, scratch: scratch, cwd: scratch}
			for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
				p.block(strings.Fields(block[1]), block[2])
			}
		})
	}
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	localLink   = regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`)
	lineEnd     = regexp.MustCompile(`(?m)[ \r]+$`)
)

func checkLinks(t *testing.T, path, text string) {
	for _, link := range localLink.FindAllStringSubmatch(fencedBlock.ReplaceAllString(text, ""), -1) {
		if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
			t.Errorf("the link to %s leads nowhere", link[1])
		}
	}
}

// docPage is a reader who follows a page from top to bottom in one terminal.
type docPage struct {
	t            *testing.T
	scratch, cwd string
}

func (p *docPage) block(info []string, body string) {
	if len(info) == 0 {
		return
	}
	if name, ok := strings.CutPrefix(info[len(info)-1], "file="); ok {
		path := filepath.Join(p.scratch, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			p.t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(body), 0o666); err != nil {
			p.t.Fatal(err)
		}
	}
	switch info[0] {
	case "weft":
		if _, err := dsl.Compile("example", body, dsl.WithImports(func(name string) (string, error) {
			return dsl.ReadSource(filepath.Join(p.scratch, name))
		})); err != nil {
			p.t.Error(err)
		}
	case "console":
		for _, exchange := range strings.Split("\n"+body, "\n$ ")[1:] {
			command, want, _ := strings.Cut(strings.ReplaceAll(exchange, "\\\n", " "), "\n")
			p.command(command, want)
		}
	}
}

func (p *docPage) command(command, want string) {
	if _, err := exec.LookPath("sh"); err != nil {
		p.t.Skip("the examples need sh")
	}
	// The shell leaves its folder in a file, so that cd lasts to the next line.
	cwdFile := filepath.Join(p.t.TempDir(), "cwd")
	shell := exec.CommandContext(p.t.Context(), "sh", "-c", `trap 'pwd > "$0"' EXIT; `+command, cwdFile)
	shell.Dir = p.cwd
	output, err := shell.CombinedOutput()
	if cwd, err := os.ReadFile(cwdFile); err == nil {
		p.cwd = strings.TrimSuffix(string(cwd), "\n")
	}
	switch got := string(output); {
	case strings.Contains(got, "without cgo") && !strings.Contains(want, "without cgo"):
		p.t.Skipf("$ %s\n%s", command, got)
	case err != nil && strings.Trim(want, ". \n") == "":
		p.t.Errorf("$ %s\nfailed, and the page shows no error: %v\n%s", command, err, got)
	case !outputPattern(want).MatchString(tidyOutput(got)):
		p.t.Errorf("$ %s\ngot:\n%s\nwant:\n%s", command, got, want)
	}
}

func tidyOutput(text string) string {
	text = strings.TrimRight(lineEnd.ReplaceAllString(text, ""), "\n")
	if text == "" {
		return ""
	}
	return text + "\n"
}

func outputPattern(want string) *regexp.Regexp {
	pattern := `\A`
	for line := range strings.Lines(tidyOutput(want)) {
		if strings.TrimSpace(line) == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`)
		}
	}
	return regexp.MustCompile(pattern + `\z`)
}
