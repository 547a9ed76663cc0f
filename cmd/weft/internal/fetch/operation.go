package fetch

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// busyAfter is how long an operation waits for the lock of a stream whose work it would only finish for another.
const busyAfter = 2 * time.Second

// Options apply to every extract that a fetch, rerun or refresh makes.
type Options struct {
	// AllowDroppedColumns lets a computed stream lose columns, and a file have none in common with the last one.
	AllowDroppedColumns bool
	// AllowEmpty lets an extract without rows remove some from its history.
	AllowEmpty bool
	// Watch, if set, may wrap the input of each run, to show progress.
	Watch func(name string, rows engine.Rows) engine.Rows
	// Slots returns the open slots that computed streams wait for. The default is those that a scheduler has published.
	Slots func() []agenda.Slot
	// Ended, if set, is told how the fetch of each stream that is not computed has ended.
	Ended func(stream string, err error)
}

// Outcome is what became of one stream.
type Outcome struct {
	// Manifest is that of the extract, completed or failed. With WaitsFor or Problem, only its Stream is set.
	extracts.Manifest
	// Unchanged says that the extract was there already.
	Unchanged bool `json:"unchanged,omitempty"`
	// Exports has the destinations that were sent something, and Exported the first of those that is a file.
	Exports  []destination.Receipt `json:"exports,omitempty"`
	Exported string                `json:"exported,omitempty"`
	// Respelled names the columns whose numbers or dates that file has in plain notation.
	Respelled []string `json:"respelled,omitempty"`
	// WaitsFor lists the inputs that have no extract yet, have failed or have an open slot, or names a file of a
	// source that is still being written.
	WaitsFor []string `json:"waits_for,omitempty"`
	// Problem is why work that was left in a stream could not be finished, where the command was not about that stream.
	Problem string `json:"problem,omitempty"`
}

// IsNew reports whether a completed revision was committed.
func (o *Outcome) IsNew() bool { return o.Status == extracts.Completed && !o.Unchanged }

// interest is how much a command is about a stream. Each level does all that the one before it does.
type interest int

const (
	// ignored leaves the stream alone.
	ignored interest = iota
	// incidental finishes what is due there, unless another process is busy with it, and only reports a failure.
	incidental
	// watched makes a failure that of the command.
	watched
	// awaited waits for the stream's lock, and connects to its tables to see that they are still there.
	awaited
	// retried tries the newest result again if it has failed, though nothing has changed.
	retried
)

// operation is one command, with all that follows from it.
type operation struct {
	*project.Project
	Options
	ctx      context.Context
	graph    *project.Graph
	outcomes []*Outcome
	// fetched is the file that the fetch was handed, or nil.
	fetched fs.FileInfo
	// sideErrors are failures of exports and computed streams, which stop nothing else.
	sideErrors []error

	interest  map[string]interest
	refreshed map[string]bool             // the streams that need no refresh at the end
	broken    map[string]bool             // the streams that have failed without a trace in the store
	gaveUp    map[extracts.Ref]bool       // the tasks that have failed; see [keyOf]
	writers   map[string]*extracts.Writer // the locks that are held
}

// runOperation calls do, and then makes the results and writes the exports that are due, each once.
func runOperation(ctx context.Context, p *project.Project, o Options, do func(*operation) error) ([]*Outcome, error) {
	graph, err := p.Graph()
	if err != nil {
		return nil, err
	}
	op := &operation{
		Project: p, Options: o, ctx: ctx, graph: graph,
		interest: map[string]interest{}, refreshed: map[string]bool{}, broken: map[string]bool{},
		gaveUp: map[extracts.Ref]bool{}, writers: map[string]*extracts.Writer{},
	}
	op.concern(incidental, graph.Order...)
	if o.Slots == nil {
		op.Slots = func() []agenda.Slot { return agenda.Published(p.StoreDir) }
	}
	defer func() {
		for _, writer := range op.writers {
			writer.Close()
		}
	}()
	failure := do(op)
	if failure == nil || len(op.outcomes) > 0 {
		op.refresh(graph.Order)
		op.writeDueExports()
	}
	return op.outcomes, cmp.Or(context.Cause(ctx), errors.Join(append([]error{failure}, op.sideErrors...)...))
}

// concern sets the interest in these streams, and in the computed ones that read them.
func (op *operation) concern(level interest, streams ...string) {
	for _, name := range op.graph.Downstream(streams, op.IsComputed) {
		op.interest[name] = level
	}
}

// skips reports whether the operation does no more in a stream.
func (op *operation) skips(name string) bool {
	return op.interest[name] == ignored || op.ctx.Err() != nil
}

// sideError fails the command if it is about the stream, and otherwise only reports the error.
func (op *operation) sideError(stream string, err error) {
	if op.interest[stream] >= watched {
		op.sideErrors = append(op.sideErrors, err)
	} else {
		op.note(extracts.Manifest{Stream: stream}).Problem = err.Error()
	}
}

// locked calls do under a stream's lock. An operation holds one lock at a time, or takes all that it needs in the
// order of their names, so no two can wait for each other. Unless it is to wait, it leaves a stream to a process that is
// busy with it.
func (op *operation) locked(stream string, wait bool, do func() error) error {
	if op.writers[stream] != nil {
		return do()
	}
	ctx, cancel := op.ctx, func() {}
	if !wait {
		ctx, cancel = context.WithTimeoutCause(ctx, busyAfter, errBusy)
	}
	defer cancel()
	writer, err := op.Library.Store.Lock(ctx, stream)
	if err != nil {
		if op.broken[stream] = true; errors.Is(err, errBusy) {
			return nil
		}
		return err
	}
	defer writer.Close()
	op.writers[stream] = writer
	defer delete(op.writers, stream)
	return do()
}

var errBusy = errors.New("the stream is busy")

// hold locks streams and the computed ones that read them until the operation ends, so that no other process
// publishes them half done.
func (op *operation) hold(streams ...string) error {
	op.concern(retried, streams...)
	for _, name := range op.Names() {
		if op.interest[name] == retried {
			writer, err := op.Library.Store.Lock(op.ctx, name)
			if err != nil {
				return err
			}
			op.writers[name] = writer
		}
	}
	return nil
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

// noteWaiting reports that a stream waits, once, and only if the command is about it.
func (op *operation) noteWaiting(stream string, waitsFor ...string) {
	noted := func(o *Outcome) bool { return o.Stream == stream && slices.Equal(o.WaitsFor, waitsFor) }
	if op.interest[stream] >= watched && !slices.ContainsFunc(op.outcomes, noted) {
		op.note(extracts.Manifest{Stream: stream}).WaitsFor = waitsFor
	}
}
