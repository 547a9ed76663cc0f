package fetch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// Options apply to every extract that a fetch, rerun or refresh makes.
type Options struct {
	// AllowDroppedColumns lets a computed stream lose columns, and a file have none in common with the last one.
	AllowDroppedColumns bool
	// Watch, if set, may wrap the input of each run, to show progress.
	Watch func(name string, rows engine.Rows) engine.Rows
}

// Outcome is what became of one stream.
type Outcome struct {
	// Manifest is that of the extract, completed or failed. While the stream waits, only its Stream is set.
	extracts.Manifest
	// Unchanged says that the extract was there already.
	Unchanged bool `json:"unchanged,omitempty"`
	// Exported is the file that the stream's export wrote.
	Exported string `json:"exported,omitempty"`
	// Misreadings warn of cells that would read otherwise from that file.
	Misreadings []string `json:"misreadings,omitempty"`
	// WaitsFor lists the inputs of a computed stream that have no extract yet or have failed, or names a file of a
	// source that is still being written.
	WaitsFor []string `json:"waits_for,omitempty"`
}

// cycle is one fetch, rerun or refresh, with all that follows from it.
type cycle struct {
	*project.Project
	Options
	ctx      context.Context
	computed *project.Graph
	outcomes []*Outcome
	// fetched is the file that the fetch was handed, or nil.
	fetched fs.FileInfo
	// mishaps are failures of exports and computed streams, which stop nothing else.
	mishaps []error
}

func runCycle(ctx context.Context, p *project.Project, o Options, do func(*cycle) error) ([]*Outcome, error) {
	computed, err := p.ComputedGraph()
	if err != nil {
		return nil, err
	}
	c := &cycle{Project: p, Options: o, ctx: ctx, computed: computed}
	failure := do(c)
	if failure == nil && len(c.mishaps) == 0 {
		return c.outcomes, nil
	}
	return c.outcomes, cmp.Or(context.Cause(ctx), errors.Join(append([]error{failure}, c.mishaps...)...))
}

// locked calls do with the right to make a stream's extracts. Under it, only the locks of computed streams that read
// this one are taken, and those form no cycle, so no two processes can wait for each other.
func (c *cycle) locked(stream *config.Stream, do func(*extracts.Writer) error) error {
	writer, err := c.Library.Store.Lock(c.ctx, stream.Name)
	if err != nil {
		return err
	}
	defer writer.Close()
	return do(writer)
}

func (c *cycle) note(m extracts.Manifest) *Outcome {
	outcome := &Outcome{Manifest: m}
	c.outcomes = append(c.outcomes, outcome)
	return outcome
}

func (c *cycle) noteUnchanged(x *extracts.Extract) *Outcome {
	outcome := c.note(x.Manifest)
	outcome.Unchanged = true
	return outcome
}

func (c *cycle) noteWaiting(stream string, waitsFor ...string) {
	c.note(extracts.Manifest{Stream: stream}).WaitsFor = waitsFor
}
