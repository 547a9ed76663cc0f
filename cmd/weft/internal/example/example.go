// Package example has the projects that `weft init` makes.
package example

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
)

//go:embed all:project all:agency
var embedded embed.FS

// Project is an example, with what to look at once it is fetched.
type Project struct {
	folder string
	// Next lists commands to try after the first fetch.
	Next  []string
	Shown []Result
}

// Result is a stream that is worth a look.
type Result struct{ Stream, Caption string }

// Small is the project of the tutorial.
var Small = Project{
	folder: "project",
	Next:   []string{"weft export spend", "weft show facebook_ads"},
	Shown: []Result{
		{"spend", "three pulls that restate each other, as one table"},
		{"facebook_ads", "a report, joined with google_ads"},
	},
}

// Agency is the project of the manual's worked example.
var Agency = Project{
	folder: "agency",
	Next:   []string{"weft export pacing", "weft test"},
	Shown: []Result{
		{"ads", "the first rows of all clients and platforms, in euros, as in out/agency.sqlite"},
		{"roas", "the first rows of the daily report, as in each client's workbook in out"},
		{"pacing", "spend against budget"},
	},
}

// Write puts the project in a folder, unless that would overwrite a file.
func (p Project) Write(dir string) error {
	files, err := fs.Sub(embedded, p.folder)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(filepath.Join(dir, config.FileName)); err == nil {
		return errs.Usagef("%s is a project already, and init overwrites nothing; see its streams with "+
			"`weft list -C %[1]s`, or to start again remove it or name a new folder", dir)
	}
	err = eachFile(files, dir, func(path string) error {
		if _, err := os.Lstat(path); err == nil {
			return errs.Usagef("%s exists, and init overwrites nothing; name a new folder", path)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Lstat(ignore); err != nil {
		if err := os.WriteFile(ignore, []byte("/data/\n/out/\n"), 0o666); err != nil {
			return err
		}
	}
	// A source would wait to see whether files this young are still being written.
	earlier := time.Now().Add(-time.Minute)
	return eachFile(files, dir, func(path string) error { return os.Chtimes(path, earlier, earlier) })
}

// eachFile calls visit with the path that each of the files has in dir.
func eachFile(files fs.FS, dir string, visit func(path string) error) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return visit(filepath.Join(dir, name))
	})
}
