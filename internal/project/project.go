// Package project reads weft.toml and runs the fetch cycle: receive a file, run the stream's scripts on it, commit the
// result, export it, and refresh the computed streams that read it.
package project

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
)

// FileName is the name of a project's settings file.
const FileName = "weft.toml"

// ErrNoProject is wrapped by the error of [Find] when there is nothing to find.
var ErrNoProject = errors.New("there is no " + FileName)

// Project is a folder with a weft.toml, as that was when it was opened. Scripts are read anew for each run. Any
// number of goroutines may use a project at once.
type Project struct {
	// Dir and StoreDir are absolute.
	Dir      string
	StoreDir string
	Zone     *time.Location
	Streams  map[string]*Stream
	// Library has the project's store and those of its mounts.
	Library *extracts.Library

	// Limits are the resources of each run.
	Limits table.Limits
	// Now is the clock.
	Now func() time.Time
}

// Find opens the project in dir or in the nearest folder above it.
func Find(dir string) (*Project, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for dir = start; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, FileName)); !errors.Is(err, fs.ErrNotExist) {
			return Open(dir)
		}
		if dir == filepath.Dir(dir) {
			return nil, Wrongf("%w in %s or above it; name a project with -C DIR, or make one with `weft init DIR`",
				ErrNoProject, start)
		}
	}
}

// Open opens the project in dir.
func Open(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	settings, err := readSettings(filepath.Join(dir, FileName))
	if err != nil {
		return nil, &WrongError{err}
	}
	p := &Project{Dir: dir, Zone: settings.zone, Streams: settings.Streams, Now: time.Now}
	p.StoreDir = p.Path(cmp.Or(settings.Store, defaultStore))
	store, err := extracts.Open(p.StoreDir)
	if err != nil {
		return nil, err
	}
	p.Library = &extracts.Library{
		Shelf:  extracts.Shelf{Store: store, Streams: p.Names()},
		Mounts: map[string]func() (extracts.Shelf, error){},
	}
	for name, dir := range settings.Mounts {
		p.Library.Mounts[name] = mount(name, p.Path(dir))
	}
	return p, nil
}

// mount opens a project on first use. It keeps no failure, because a mounted disk may come back.
func mount(name, dir string) func() (extracts.Shelf, error) {
	var mu sync.Mutex
	var mounted *Project
	return func() (extracts.Shelf, error) {
		mu.Lock()
		defer mu.Unlock()
		if mounted == nil {
			var err error
			if mounted, err = Open(dir); err != nil {
				return extracts.Shelf{}, Wrongf("cannot open the mount %q: %w; check [mounts] in %s", name, err, FileName)
			}
		}
		return mounted.Library.Shelf, nil
	}
}

// Path resolves a path from weft.toml.
func (p *Project) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Names returns the names of the project's own streams, sorted.
func (p *Project) Names() []string { return slices.Sorted(maps.Keys(p.Streams)) }

// Stream returns one of the project's own streams.
func (p *Project) Stream(name string) (*Stream, error) {
	if stream := p.Streams[name]; stream != nil {
		return stream, nil
	}
	if slices.Contains(p.Library.Names(), name) {
		return nil, Wrongf("%q is mounted, and so read-only; change it in its own project", name)
	}
	return nil, p.Library.Unknown(name)
}

// Scripts reads a stream's scripts. Their faults show when they are checked or run.
func (p *Project) Scripts(stream *Stream) ([]*dsl.Script, error) {
	scripts := make([]*dsl.Script, len(stream.Scripts))
	for i, name := range stream.Scripts {
		var err error
		if scripts[i], err = dsl.ReadFile(p.Path(name)); err != nil {
			return nil, Wrongf("stream %q: cannot read a script: %w; check scripts in %s", stream.Name, err, FileName)
		}
		scripts[i].Name = name
	}
	return scripts, nil
}

// Snapshot returns the catalog of a run, dated now, of scripts that read these streams.
func (p *Project) Snapshot(streams []string) *extracts.Snapshot {
	snapshot := p.Library.Snapshot(streams)
	snapshot.Date = p.Now().In(p.Zone)
	return snapshot
}
