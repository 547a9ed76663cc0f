package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/authoring"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

const (
	loadLimit    = time.Minute
	sampleRows   = 100
	sampleValues = 5
	sampleMemory = 256 << 20
)

// inputs is what a script is checked against.
type inputs struct {
	// stream is the one that runs the script, if any. Its columns are nil if they are not known.
	stream  string
	columns engine.Header
	env     dsl.Env
	// streams are those that the script could read.
	streams []string
}

func noInputs() inputs { return inputs{env: dsl.Env{Catalog: anyStream{}, AnyParam: true}} }

// anyStream is the catalog of a script that no stream runs. Its streams come from the command line, so any may exist.
type anyStream struct{}

func (anyStream) Choose(stream string, _ extracts.Choice) ([]extracts.Chosen, error) {
	return nil, &extracts.NoExtractError{Stream: stream}
}

func (anyStream) Earlier() ([]extracts.Chosen, error) { return nil, nil }

// openInputs finds the first stream with data that runs the script at a path. Sample must be called, once.
func openInputs(ctx context.Context, path string) (in inputs, sample func(*dsl.Script) samples) {
	in, sample = noInputs(), func(*dsl.Script) samples { return nil }
	p, err := project.Find(filepath.Dir(path))
	if err != nil {
		return in, sample
	}
	in.streams = p.Library.Names()
	for _, name := range p.Names() {
		stream := p.Streams[name]
		position := p.ScriptPosition(stream, path)
		scripts, err := p.Scripts(stream)
		if position < 0 || err != nil {
			continue
		}
		in.stream, in.env = name, authoring.StreamEnv(p, stream, nil)
		rows, closeRows, err := authoring.OpenInput(ctx, p, stream)
		if err != nil {
			continue
		}
		in.columns = rows.Header
		for _, earlier := range scripts[:position] {
			if in.columns != nil {
				in.columns, _ = earlier.Check(in.columns, in.env)
			}
		}
		return in, func(script *dsl.Script) samples {
			defer closeRows()
			return takeSamples(ctx, scripts[:position], script, rows, authoring.StreamEnv(p, stream, nil))
		}
	}
	return in, sample
}

// samples has the first rows of a script's input, as its line 0, and then those after each statement.
type samples []sampleTable

type sampleTable struct {
	line    int
	columns engine.Header
	rows    [][]string
}

// takeSamples runs a script on the first rows of its stream's input, as far as it gets without an error.
func takeSamples(ctx context.Context, earlier []*dsl.Script, script *dsl.Script, in engine.Rows, env dsl.Env) (all samples) {
	run := engine.NewRun(ctx, engine.Limits{Memory: sampleMemory, Workers: 1})
	defer run.Close()
	head := dsl.Parse("", fmt.Sprintf("head(%d)", sampleRows))
	preview := func(script *dsl.Script) (steps []*authoring.Step) {
		scripts := slices.Concat([]*dsl.Script{head}, earlier)
		_, _ = dsl.RunAll((*table.Run)(run), scripts, handle.Of(in), env, func(out table.Stream) (err error) {
			steps, err = authoring.Preview(run, script, handle.Rows(out), env, sampleRows)
			return err
		})
		return steps
	}
	for _, step := range preview(head) {
		all = append(all, sampleTable{0, step.Columns, step.Rows})
	}
	for _, step := range preview(script) {
		if step.Call != "" && len(all) > 0 { // the line of a definition says nothing about the order
			step.Line = all[len(all)-1].line + 1
		}
		all = append(all, sampleTable{step.Line, step.Columns, step.Rows})
	}
	return all
}

// of returns a few values of a column, as it is after a line, or else where it first appears.
func (all samples) of(name string, line int) (values []string) {
	var found sampleTable
	for _, t := range all {
		if t.columns.Exact(name) >= 0 && (t.line <= line || found.columns == nil) {
			found = t
		}
	}
	for _, row := range found.rows {
		if cell := row[found.columns.Exact(name)]; cell != "" && len(values) < sampleValues && !slices.Contains(values, cell) {
			values = append(values, cell)
		}
	}
	return values
}
