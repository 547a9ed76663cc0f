// Package config reads and checks weft.toml.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// FileName is the name of a project's settings file.
const FileName = "weft.toml"

// ErrNoProject is wrapped by the error for a folder that has no such file.
var ErrNoProject = errors.New("there is no " + FileName)

// File is weft.toml.
type File struct {
	Timezone string             `toml:"timezone"`
	Store    string             `toml:"store"`
	Streams  map[string]*Stream `toml:"streams"`
	Mounts   map[string]string  `toml:"mounts"`
	// Params are those of every stream that does not set its own.
	Params map[string]string `toml:"params"`
	Each   Each              `toml:"each"`
	Alerts []Receiver        `toml:"alerts"`

	// Zone is what Timezone names.
	Zone *time.Location `toml:"-"`

	dir string
}

// Read reads the file in a project's folder, and reports all that is wrong with it.
func Read(dir string) (*File, error) {
	text, err := os.ReadFile(filepath.Join(dir, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s; name a project's own folder", ErrNoProject, dir)
	}
	if err != nil {
		return nil, err
	}
	f := &File{dir: dir}
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if err := f.decode(text); err != nil {
		return nil, err
	}
	f.Store = cmp.Or(f.Store, "data")
	return f, errors.Join(after(FileName+": ", f.check()...)...)
}

// after returns the problems that are not nil, each after a prefix that says what it is about.
func after(prefix string, problems ...error) (all []error) {
	for _, problem := range problems {
		if problem != nil {
			all = append(all, fmt.Errorf("%s%w", prefix, problem))
		}
	}
	return all
}

// check returns the outcome of each check, which is nil where all is well.
func (f *File) check() []error {
	var problems []error
	var err error
	if f.Zone, err = time.LoadLocation(f.Timezone); err != nil || f.Zone == time.Local {
		problems = append(problems, fmt.Errorf(`there is no timezone %q; write a name such as "Europe/Vienna"`, f.Timezone))
	}
	problems = append(problems, checkLocal("store", f.Store))
	for _, name := range slices.Sorted(maps.Keys(f.Mounts)) {
		problems = append(problems, after("[mounts]: ", cmp.Or(extracts.CheckName(name), checkLocal(name, f.Mounts[name])))...)
	}
	folded := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(f.Streams)) {
		if f.Streams[name] == nil {
			f.Streams[name] = new(Stream)
		}
		f.Streams[name].Name, f.Streams[name].Params = name, Overlay(f.Params, f.Streams[name].Params)
		own := f.Streams[name].check(f)
		if twin, taken := folded[engine.FoldName(name)]; taken {
			own = append(own, fmt.Errorf("on some systems it would share a folder with %q; rename one", twin))
		}
		folded[engine.FoldName(name)] = name
		problems = append(problems, after("stream "+phrase.Quote(name)+": ", own...)...)
	}
	return slices.Concat(problems, f.checkExportsApart(), f.checkAlerts())
}

// Overlay returns the parameters of both, with own in place of the usual ones.
func Overlay(usual, own map[string]string) map[string]string {
	if len(usual) == 0 {
		return own
	}
	all := maps.Clone(usual)
	maps.Copy(all, own)
	return all
}

// Path resolves a path from the weft.toml in dir.
func Path(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// checkLocal refuses an address such as s3://bucket/file where a path belongs. It shows only the scheme, because the
// rest may hold a password.
func checkLocal(setting, path string) error {
	if scheme, _, isAddress := strings.Cut(path, "://"); isAddress {
		return fmt.Errorf("%s starts with %s://, which weft does not support there; write a local path", setting, scheme)
	}
	return nil
}
