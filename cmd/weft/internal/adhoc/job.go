// Package adhoc opens a script and its input as a user names them, for the commands that store nothing. These also
// work outside a project, so the project may be nil everywhere.
package adhoc

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format"
)

// Options say what a script sees besides its input.
type Options struct {
	// Read is how the input is read.
	Read format.Settings
	// Received lets STREAM@N mean its file as received.
	Received bool
	// NoInput leaves the input out. A script can be checked without one.
	NoInput bool
	// Streams has the paths of files that stand for streams, and StreamSettings how each is read.
	Streams        map[string]string
	StreamSettings map[string]format.Settings
	Params         map[string]string
	// Timezone is by default the project's, or UTC.
	Timezone string
}

// Job is a script with its input and all that it can see. Close it.
type Job struct {
	Script *dsl.Script
	Input  *Input
	Env    dsl.Env
	files  *extracts.FileCatalog
}

// Open opens a script and its input.
func Open(ctx context.Context, p *project.Project, scriptPath, input string, o Options) (*Job, error) {
	if err := checkStdin(input, o.Streams); err != nil {
		return nil, err
	}
	script, err := dsl.ReadFile(scriptPath)
	if err != nil {
		return nil, errs.Usagef("cannot read the script: %w; check the path", err)
	}
	zone, err := Zone(p, o.Timezone)
	if err != nil {
		return nil, err
	}
	in := new(Input)
	if o.Received && !o.NoInput {
		in, err = openReceived(ctx, p, input, o.Read)
	} else if !o.NoInput {
		in, err = OpenInput(ctx, p, input, o.Read)
	}
	if err != nil {
		return nil, err
	}
	j := &Job{Script: script, Input: in, Env: dsl.Env{Params: o.Params, Zone: zone}}
	j.Env.Meta.Source = source.AsText(in.Name)
	stored, err := j.catalog(p)
	if err != nil {
		in.Close()
		return nil, err
	}
	j.files = extracts.Files(o.Streams, format.Settings{}, stored)
	j.files.Open = func(stream, path string) (*format.File, error) { return openFile(ctx, path, o.StreamSettings[stream]) }
	j.Env.Catalog = j.files
	return j, nil
}

// catalog returns the project's streams as the script sees them. On a stored extract, the job also gets the parameters
// and the date that a fetch would have.
func (j *Job) catalog(p *project.Project) (extracts.Catalog, error) {
	if p == nil {
		return nil, nil
	}
	if j.Input.extract == nil {
		j.Env.Params = config.Overlay(p.Params, j.Env.Params)
		return p.Snapshot(j.Script.Streams(j.Env.Params)), nil
	}
	trial := p.TrialManifest(j.Script.Name, j.Input.extract)
	if x := j.Input.extract; j.Input.file == nil && trial.Stream != x.KnownAs() {
		// The script is that of a stream which is computed from this one, and so starts from its history.
		view, err := p.Library.View(x.KnownAs())
		if err != nil {
			return nil, err
		}
		if view.HistoryRule() != nil {
			history, err := view.History(x.Number)
			if err != nil {
				return nil, err
			}
			j.Input.Rows = history.Rows(false)
		}
	}
	trial.Recipe.Params = config.Overlay(config.Overlay(p.Params, trial.Recipe.Params), j.Env.Params)
	snapshot := p.Snapshot(j.Script.Streams(trial.Recipe.Params))
	graph, cycle := p.Graph()
	if cycle == nil { // a cycle of computed streams does not keep a fetched one's script from being tried
		snapshot.Following = graph.Following(trial.Stream)
	}
	if trial.From.Number > 0 {
		if cycle != nil {
			return nil, cycle
		}
		number, asOf, err := backlog.New(p, graph, nil).ResultFor(trial.Stream, trial.From.Number)
		if err != nil {
			return nil, err
		}
		trial.Number, snapshot.Start, snapshot.AsOf = cmp.Or(trial.Number, number), trial.From, asOf
	}
	j.Env = project.Env(trial, j.Env.Zone, snapshot)
	return snapshot, nil
}

// Skipped returns, by name, what was left out of the job's files.
func (j *Job) Skipped() map[string][]format.Skipped {
	all := j.files.Skipped()
	if some := j.Input.Skipped(); len(some) > 0 {
		all[j.Input.Name] = some
	}
	return all
}

// Close closes the job's files.
func (j *Job) Close() {
	j.Input.Close()
	_ = j.files.Close()
}

// checkStdin refuses two readers of standard input, each of which would get a part of it.
func checkStdin(input string, streams map[string]string) error {
	taken := input == Stdin
	for _, name := range slices.Sorted(maps.Keys(streams)) {
		if streams[name] != Stdin {
			continue
		}
		if taken {
			return errs.Usagef("--stream %s=%s reads standard input, which is taken already; name a file", name, Stdin)
		}
		taken = true
	}
	return nil
}

// Zone returns the time zone of a name. Without one it is the project's, or UTC.
func Zone(p *project.Project, name string) (*time.Location, error) {
	if name == "" && p != nil {
		return p.Zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, errs.Usagef("there is no time zone %q; write a name such as Europe/Vienna", name)
	}
	return zone, nil
}
