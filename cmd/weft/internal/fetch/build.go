package fetch

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
)

// build runs a stream's scripts into a draft, and commits it.
type build struct {
	*extracts.Draft
	op       *operation
	stream   *config.Stream
	writer   *extracts.Writer
	started  time.Time
	scripts  []*dsl.Script
	snapshot *extracts.Snapshot
	// lastFile lists the columns of the stream's last file, of which this one must have at least one.
	lastFile []string
	// recorded is the revision that is made again with its own recipe and inputs, if any.
	recorded *extracts.Extract
	// byDay is set if the scripts run only on the days of a history that have changed.
	byDay *byDay
	// mayDropColumns starts as [Options.AllowDroppedColumns].
	mayDropColumns bool
	// unasked says that the extract is made because it is due or stale, and not by request.
	unasked bool
	// position follows its name in the progress, if it is one of several.
	position string
}

// begin starts a revision of an extract, or with number 0 the next extract, in a stream whose lock is held.
func (op *operation) begin(name string, number int) (*build, error) {
	stream, writer := op.Streams[name], op.writers[name]
	draft, err := writer.Begin(number)
	if err != nil {
		return nil, err
	}
	draft.Recipe = extracts.Recipe{Params: stream.Params, Read: stream.Settings, Timezone: op.Zone.String()}
	return &build{Draft: draft, op: op, stream: stream, writer: writer, started: time.Now(), mayDropColumns: op.AllowDroppedColumns}, nil
}

// latest opens the stream's latest extract, or returns nil if there is none.
func (b *build) latest() (*extracts.Extract, error) {
	view, err := b.writer.View()
	if err != nil {
		return nil, err
	}
	return view.Open(view.Latest())
}

// use sets the scripts, and takes the snapshot that they run on.
func (b *build) use(scripts []*dsl.Script) {
	b.scripts, b.Recipe.Scripts = scripts, project.Texts(scripts)
	b.snapshot = b.op.Library.Snapshot(project.StreamsRead(b.stream.From, scripts, b.Recipe.Params))
}

// useToday is [build.use] with the stream's scripts as they are now.
func (b *build) useToday() error {
	scripts, err := b.op.Scripts(b.stream)
	b.use(scripts)
	return err
}

// runFile is [build.run] on a received file.
func (b *build) runFile(kept io.Reader) error {
	b.Recipe.Read = config.Override(b.Recipe.Read, b.Recipe.ReadFlags)
	file, err := format.OpenReaderContext(b.op.ctx, b.Received.Name, kept, b.Recipe.Read, b.op.Limits)
	if errors.Is(err, format.ErrNoRecords) {
		return b.runWithoutRows(err)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	rows := file.Stream()
	b.FileColumns = rows.Header.Names()
	if err := b.checkFileColumns(); err != nil {
		return err
	}
	err = b.run(func(*engine.Run, dsl.Env) (engine.Rows, error) { return rows, nil })
	b.Skipped = file.Skipped()
	return err
}

// runFrom is [build.run] on a stored extract.
func (b *build) runFrom(from extracts.Ref) error {
	return b.run(func(run *engine.Run, env dsl.Env) (engine.Rows, error) { return b.rowsToCompute(run, from, env) })
}

// run runs the scripts into the draft, and notes what they did, also if they fail.
func (b *build) run(input func(*engine.Run, dsl.Env) (engine.Rows, error)) error {
	zone, err := time.LoadLocation(b.Recipe.Timezone)
	if err != nil {
		return err
	}
	run := engine.NewRun(b.op.ctx, b.op.Limits)
	defer run.Close()
	env := project.Env(&b.Manifest, zone, b.snapshot)
	rows, err := input(run, env)
	if err != nil {
		return err
	}
	if b.op.Watch != nil {
		rows = b.op.Watch(extracts.Name(b.Stream, b.Number)+b.position, rows)
	}
	result, err := dsl.RunAll((*table.Run)(run), b.scripts, handle.Of(rows), env, func(out table.Stream) error {
		if err := b.checkColumns(out.Header); err != nil {
			return err
		}
		return b.store(run, handle.Rows(out))
	})
	if err == nil {
		b.ScriptTags = b.Recipe.Tags.With(result.AddedTags...).Without(result.RemovedTags...)
		b.Tags = b.ScriptTags
	}
	b.Inputs = inputsUsed(b.snapshot.Inputs(), result.Steps)
	var unwritten error
	if len(result.Steps) > 0 {
		b.Steps, unwritten = json.Marshal(result.Steps)
	}
	return errors.Join(err, unwritten)
}

// inputsUsed leaves out what a check looked up only to see that a stream exists.
func inputsUsed(inputs []extracts.Input, steps []*spec.Report) []extracts.Input {
	reported := map[string]bool{}
	for _, step := range steps {
		for _, used := range step.Extracts {
			reported[used.Name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(inputs), func(in extracts.Input) bool {
		return in.Role == extracts.ChosenRole && !reported[in.Extracts[0].Name]
	})
}

func (b *build) commit() error {
	b.stamp()
	b.ExportDue = len(b.stream.Exports) > 0 && !b.repeatsExported()
	if err := b.Commit(b.op.ctx); err != nil {
		return err
	}
	b.saveHistory()
	b.op.note(b.Manifest)
	return nil
}

// repeatsExported reports whether a revision that nobody has asked for by name has the rows that are exported already.
func (b *build) repeatsExported() bool {
	if !b.unasked || b.Revision == 1 {
		return false
	}
	old, err := b.op.Extract(b.Previous.Name) // as it is now, since a delete may have made its export due
	return err == nil && !old.ExportDue && old.Date.Equal(b.Date) && old.Data == b.Data && reflect.DeepEqual(old.Columns, b.Columns)
}

// keepFailed commits the draft as a failed extract, and returns the failure.
func (b *build) keepFailed(failure error) error {
	b.stamp()
	if err := b.Fail(b.op.ctx, failure); err != nil {
		return errors.Join(failure, err)
	}
	b.op.note(b.Manifest)
	return failure
}

func (b *build) stamp() {
	b.Made, b.Seconds = b.op.Now().In(b.op.Zone), time.Since(b.started).Round(time.Millisecond).Seconds()
}
