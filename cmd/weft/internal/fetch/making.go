package fetch

import (
	"encoding/json"
	"errors"
	"io"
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

// making is one extract on its way.
type making struct {
	*extracts.Draft
	cycle    *cycle
	stream   *config.Stream
	writer   *extracts.Writer
	started  time.Time
	scripts  []*dsl.Script
	snapshot *extracts.Snapshot
	// keep lists the columns that the result must have.
	keep engine.Header
	// lastFile lists the columns of the stream's last file, of which this one must have at least one.
	lastFile []string
}

func (c *cycle) begin(stream *config.Stream, writer *extracts.Writer, number int) (*making, error) {
	draft, err := writer.Begin(number)
	if err != nil {
		return nil, err
	}
	draft.Recipe = extracts.Recipe{Params: stream.Params, Read: stream.Settings, Timezone: c.Zone.String()}
	return &making{Draft: draft, cycle: c, stream: stream, writer: writer, started: time.Now()}, nil
}

// use sets the scripts, and takes the snapshot that they run on.
func (m *making) use(scripts []*dsl.Script) {
	m.scripts, m.Recipe.Scripts = scripts, texts(scripts)
	m.snapshot = m.cycle.Library.Snapshot(project.StreamsRead(m.stream.From, scripts, m.Recipe.Params))
}

// useToday is [making.use] with the stream's scripts as they are now.
func (m *making) useToday() error {
	scripts, err := m.cycle.Scripts(m.stream)
	m.use(scripts)
	return err
}

func texts(scripts []*dsl.Script) []extracts.Script {
	var all []extracts.Script
	for _, script := range scripts {
		all = append(all, extracts.Script{Name: script.Name, Source: script.Source})
	}
	return all
}

// runFile is [making.run] on a received file.
func (m *making) runFile(kept io.Reader) error {
	m.Recipe.Read = config.Override(m.Recipe.Read, m.Recipe.ReadFlags)
	file, err := format.OpenReaderContext(m.cycle.ctx, m.Received.Name, kept, m.Recipe.Read, m.cycle.Limits)
	if err != nil {
		return err
	}
	defer file.Close()
	rows := file.Stream()
	m.FileColumns = rows.Header.Names()
	if err := m.checkFileColumns(); err != nil {
		return err
	}
	err = m.run(rows)
	m.Skipped = file.Skipped()
	return err
}

// runFrom is [making.run] on a stored extract.
func (m *making) runFrom(from extracts.Ref) error {
	if _, err := m.dateSnapshot(); err != nil {
		return err
	}
	start, err := m.snapshot.From(from)
	if err != nil {
		return err
	}
	m.Inputs = m.snapshot.Inputs()
	return m.run(handle.Rows(start.Rows))
}

// dateSnapshot tells the snapshot which extract is being made, and returns the time zone of its recipe.
func (m *making) dateSnapshot() (*time.Location, error) {
	zone, err := time.LoadLocation(m.Recipe.Timezone)
	if err == nil {
		m.snapshot.Stream, m.snapshot.Number, m.snapshot.Date = m.Stream, m.Number, m.Date.In(zone)
	}
	return zone, err
}

// run runs the scripts into the draft, and notes what they did, also if they fail.
func (m *making) run(rows engine.Rows) error {
	zone, err := m.dateSnapshot()
	if err != nil {
		return err
	}
	if m.cycle.Watch != nil {
		rows = m.cycle.Watch(extracts.Name(m.Stream, m.Number), rows)
	}
	run := engine.NewRun(m.cycle.ctx, m.cycle.Limits)
	defer run.Close()
	env := dsl.Env{Catalog: m.snapshot, Params: m.Recipe.Params, Meta: project.Meta(&m.Manifest, zone), Zone: zone}
	result, err := dsl.RunAll((*table.Run)(run), m.scripts, handle.Of(rows), env, func(out table.Stream) error {
		if err := m.checkColumns(out.Header); err != nil {
			return err
		}
		return m.Write(run, handle.Rows(out))
	})
	if err == nil {
		m.ScriptTags = m.Recipe.Tags.With(result.AddedTags...).Without(result.RemovedTags...)
		m.Tags = m.ScriptTags
	}
	m.Inputs = inputsUsed(m.snapshot.Inputs(), result.Steps)
	return errors.Join(err, m.noteSteps(result.Steps))
}

func (m *making) noteSteps(steps []*spec.Report) (err error) {
	if len(steps) > 0 {
		m.Steps, err = json.Marshal(steps)
	}
	return err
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

// conclude commits the draft: as completed, or as failed if there is a failure. It returns that failure.
func (m *making) conclude(failure error) error {
	switch {
	case failure != nil && m.worthKeeping(failure):
		return m.keepFailed(failure)
	case failure != nil:
		return failure
	}
	m.stamp()
	m.ExportDue = m.stream.Export != ""
	if err := m.Commit(m.cycle.ctx); err != nil {
		return err
	}
	m.cycle.export(m.stream, m.cycle.note(m.Manifest))
	return nil
}

// worthKeeping is false for a failure that would hide a good revision, or that says nothing about the data.
func (m *making) worthKeeping(failure error) bool {
	return m.Revision == 1 && m.cycle.ctx.Err() == nil && !IsTransient(failure)
}

func (m *making) keepFailed(failure error) error {
	m.stamp()
	if err := m.Fail(m.cycle.ctx, failure); err != nil {
		return errors.Join(failure, err)
	}
	m.cycle.note(m.Manifest)
	return failure
}

func (m *making) stamp() {
	m.Made, m.Seconds = m.cycle.Now().In(m.cycle.Zone), time.Since(m.started).Round(time.Millisecond).Seconds()
}
