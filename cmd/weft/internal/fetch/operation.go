package fetch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// Options apply to every extract that a fetch, rerun or refresh makes.
type Options struct {
	// AllowDroppedColumns lets a computed stream lose columns, and a file have none in common with the last one.
	AllowDroppedColumns bool
	// AllowEmpty lets an extract without rows remove some from its history.
	AllowEmpty bool
	// Watch, if set, may wrap the input of each run, to show progress.
	Watch func(name string, rows engine.Rows) engine.Rows
}

// Outcome is what became of one stream.
type Outcome struct {
	// Manifest is that of the extract, completed or failed. While the stream waits, only its Stream is set.
	extracts.Manifest
	// Unchanged says that the extract was there already.
	Unchanged bool `json:"unchanged,omitempty"`
	// Exports has the destinations that were sent something, and Exported the first of those that is a file.
	Exports  []destination.Receipt `json:"exports,omitempty"`
	Exported string                `json:"exported,omitempty"`
	// Respelled names the columns whose numbers or dates that file has in plain notation.
	Respelled []string `json:"respelled,omitempty"`
	// WaitsFor lists the inputs of a computed stream that have no extract yet or have failed, or names a file of a
	// source that is still being written.
	WaitsFor []string `json:"waits_for,omitempty"`
}

// operation is one fetch, rerun or refresh, with all that follows from it.
type operation struct {
	*project.Project
	Options
	ctx      context.Context
	computed *project.Graph
	outcomes []*Outcome
	// fetched is the file that the fetch was handed, or nil.
	fetched fs.FileInfo
	// sideErrors are failures of exports and computed streams, which stop nothing else.
	sideErrors []error
}

func runOperation(ctx context.Context, p *project.Project, o Options, do func(*operation) error) ([]*Outcome, error) {
	computed, err := p.ComputedGraph()
	if err != nil {
		return nil, err
	}
	op := &operation{Project: p, Options: o, ctx: ctx, computed: computed}
	failure := do(op)
	if failure == nil && len(op.sideErrors) == 0 {
		return op.outcomes, nil
	}
	return op.outcomes, cmp.Or(context.Cause(ctx), errors.Join(append([]error{failure}, op.sideErrors...)...))
}

// locked calls do under a stream's lock. The only other stream locks that do takes are those of computed streams that
// read this one. Those form no cycle, so no two processes can wait for each other.
func (op *operation) locked(stream *config.Stream, do func(*extracts.Writer) error) error {
	writer, err := op.Library.Store.Lock(op.ctx, stream.Name)
	if err != nil {
		return err
	}
	defer writer.Close()
	return do(writer)
}

func (op *operation) note(m extracts.Manifest) *Outcome {
	outcome := &Outcome{Manifest: m}
	op.outcomes = append(op.outcomes, outcome)
	return outcome
}

func (op *operation) noteUnchanged(x *extracts.Extract) *Outcome {
	outcome := op.note(x.Manifest)
	outcome.Unchanged = true
	return outcome
}

func (op *operation) noteWaiting(stream string, waitsFor ...string) {
	op.note(extracts.Manifest{Stream: stream}).WaitsFor = waitsFor
}
