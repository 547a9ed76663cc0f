// Package project is a folder with a weft.toml: its streams, their scripts, how they feed each other, and the extracts
// that users name. Package fetch makes those extracts.
package project

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// Project is a folder with a weft.toml, as that was when it was opened. Scripts are read anew for each run. Any
// number of goroutines may use a project at once.
type Project struct {
	// Dir and StoreDir are absolute.
	Dir      string
	StoreDir string
	Zone     *time.Location
	Streams  map[string]*config.Stream
	Alerts   []config.Receiver
	// Params are those of [params], which each stream's already include.
	Params map[string]string
	// Library has the project's store and those of its mounts.
	Library *extracts.Library

	// Limits are the resources of each run.
	Limits engine.Limits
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
		if p, err := Open(dir); !errors.Is(err, config.ErrNoProject) {
			return p, err
		}
		if dir == filepath.Dir(dir) {
			return nil, errs.Usagef("%w in %s or above it; name a project with -C DIR, or make one with `weft init DIR`",
				config.ErrNoProject, start)
		}
	}
}

// Open opens the project in dir.
func Open(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	settings, err := config.Read(dir)
	if err != nil {
		return nil, errs.Usage(err)
	}
	p := &Project{Dir: dir, Zone: settings.Zone, Streams: settings.Streams, Alerts: settings.Alerts, Params: settings.Params, Now: time.Now}
	p.StoreDir = p.Path(settings.Store)
	store, err := extracts.Open(p.StoreDir)
	if err != nil {
		return nil, err
	}
	p.Library = &extracts.Library{
		Store: store, Streams: p.Names(), Settings: map[string]extracts.StreamSettings{},
		Mounts: map[string]func() (*extracts.Library, error){},
		Hint:   "add it to " + config.FileName + ", as [streams.NAME] or under [mounts]",
	}
	store.Histories, store.Zone = map[string]history.Rule{}, p.Zone
	for name, stream := range p.Streams {
		p.Library.Settings[name] = extracts.StreamSettings{
			From: stream.From, Undated: stream.Dated != nil && !*stream.Dated, EmptyIfMissing: stream.MissingColumns == "empty",
		}
		if stream.History != nil {
			stream.History.Zone = p.Zone
			store.Histories[name] = stream.History.Rule
		}
	}
	for name, dir := range settings.Mounts {
		p.Library.Mounts[name] = mount(name, p.Path(dir))
	}
	return p, nil
}

// mount opens a project on first use. It keeps no failure, because a mounted disk may come back.
func mount(name, dir string) func() (*extracts.Library, error) {
	var mu sync.Mutex
	var mounted *Project
	return func() (*extracts.Library, error) {
		mu.Lock()
		defer mu.Unlock()
		if mounted == nil {
			var err error
			if mounted, err = Open(dir); err != nil {
				return nil, errs.Usagef("cannot open the mount %q: %w; check [mounts] in %s", name, err, config.FileName)
			}
		}
		return mounted.Library, nil
	}
}

// Path resolves a path from weft.toml.
func (p *Project) Path(name string) string { return config.Path(p.Dir, name) }

// Names returns the names of the project's own streams, sorted.
func (p *Project) Names() []string { return slices.Sorted(maps.Keys(p.Streams)) }

// IsComputed reports whether a name is that of one of the project's own computed streams.
func (p *Project) IsComputed(name string) bool {
	return p.Streams[name] != nil && p.Streams[name].Computed()
}

// Stream returns one of the project's own streams.
func (p *Project) Stream(name string) (*config.Stream, error) {
	if stream := p.Streams[name]; stream != nil {
		return stream, nil
	}
	if slices.Contains(p.Library.Names(), name) {
		return nil, errs.Usagef("%q is mounted, and so read-only; change it in its own project", name)
	}
	return nil, p.Library.Unknown(name)
}

// Scripts reads a stream's scripts. Their errors show when they are checked or run.
func (p *Project) Scripts(stream *config.Stream) ([]*dsl.Script, error) {
	scripts := make([]*dsl.Script, len(stream.Scripts))
	for i, name := range stream.Scripts {
		source, err := p.readSource(name)
		if err != nil {
			return nil, errs.Usagef("stream %q: cannot read a script: %w; check scripts in %s", stream.Name, err, config.FileName)
		}
		scripts[i] = dsl.Parse(name, source, dsl.WithImports(p.readSource)) // messages name it as weft.toml does
	}
	return scripts, nil
}

// ScriptPosition returns where the file at a path comes among a stream's scripts, or -1.
func (p *Project) ScriptPosition(stream *config.Stream, path string) int {
	script, missing := os.Stat(path)
	return slices.IndexFunc(stream.Scripts, func(name string) bool {
		own, err := os.Stat(p.Path(name))
		return missing == nil && err == nil && os.SameFile(own, script)
	})
}

// Snapshot returns the catalog of a run, dated now, of scripts that read these streams.
func (p *Project) Snapshot(streams []string) *extracts.Snapshot {
	snapshot := p.Library.Snapshot(streams)
	snapshot.Date, snapshot.Workers = p.Now().In(p.Zone), p.Limits.Workers
	return snapshot
}

// CheckOutput refuses a file that would overwrite a part of the store.
func (p *Project) CheckOutput(path string) error {
	file, _ := filepath.Abs(path)
	for _, stream := range p.Names() {
		if config.IsWithin(durable.FollowLinks(filepath.Join(p.StoreDir, stream)), durable.FollowLinks(file)) {
			return errs.Usagef("%s is inside the store's folder of %q, which only weft may change; write it elsewhere", path, stream)
		}
	}
	return nil
}
