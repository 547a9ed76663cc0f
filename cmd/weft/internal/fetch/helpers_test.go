package fetch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// must is for calls that the test does not mean to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// testProject is a project in a temporary folder.
type testProject struct {
	*project.Project
	t testing.TB
}

// newProject takes weft.toml, and then names and contents of other files.
func newProject(t testing.TB, settings string, files ...string) testProject {
	p := testProject{&project.Project{Dir: t.TempDir()}, t}
	p.write(append(files, config.FileName, settings)...)
	p.Project = must(project.Open(p.Dir))
	return p
}

// write takes names and contents of files, which look as if they had been there for a while.
func (p testProject) write(files ...string) {
	for i := 0; i < len(files); i += 2 {
		path, earlier := p.Path(files[i]), time.Now().Add(-time.Hour)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(files[i+1]), 0o600))
		must(0, os.Chtimes(path, earlier, earlier))
	}
}

// skipSyncs moves the store to a file system whose files have no Sync, which makes many commits quick.
func (p testProject) skipSyncs() { p.storeOn(osfs.New(p.StoreDir)) }

func (p testProject) storeOn(files billy.Filesystem) {
	store := extracts.New(files)
	store.Histories, store.Zone = p.Library.Store.Histories, p.Zone
	p.Library.Store = store
}

func at(text string) time.Time { return must(time.Parse(time.RFC3339, text)) }

// fetch hands a stream some text, and returns the names of what that made.
func (p testProject) fetch(f fetch.Request, text string) (string, error) {
	if text != "" {
		f.File, f.Input = "report.csv", strings.NewReader(text)
	}
	outcomes, err := fetch.Run(p.t.Context(), p.Project, f)
	return describe(outcomes), err
}

func describe(outcomes []*fetch.Outcome) string {
	var made []string
	for _, o := range outcomes {
		switch {
		case len(o.WaitsFor) > 0:
			made = append(made, fmt.Sprint(o.Stream, " waits for ", o.WaitsFor))
		case o.Unchanged:
			made = append(made, fmt.Sprintf("%s@%d unchanged", o.Stream, o.Number))
		default:
			made = append(made, fmt.Sprintf("%s@%d %s", o.Stream, o.Number, o.Status))
		}
	}
	return strings.Join(made, ", ")
}

func (p testProject) data(address string) (string, error) {
	x, err := p.Extract(address)
	if err != nil {
		return "", err
	}
	run := engine.NewRun(p.t.Context(), engine.Limits{})
	defer run.Close()
	var text strings.Builder
	err = format.Write(run, &text, "csv", x.Table())
	return text.String(), err
}

func (p testProject) wantSound() {
	p.t.Helper()
	if result := must(p.Library.Verify(p.t.Context())); len(result.Problems) > 0 {
		p.t.Errorf("verify: %v", result.Problems)
	}
}

func want(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
