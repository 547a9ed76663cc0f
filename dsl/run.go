package dsl

import (
	"cmp"
	"errors"
	"time"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/syntax"
)

// Env is what a script can see beside its input. The zero value is ready to use.
type Env struct {
	// Catalog has the streams that the script reads.
	Catalog extracts.Catalog
	Params  map[string]string
	Meta    Meta
	// Zone is that of times which give none. The default is UTC.
	Zone *time.Location

	// Observe, if set, is called for each step that gives rows. What it returns sees them, and must not change them.
	Observe func(step *spec.Report, header table.Header) table.Visit
	// Unmatched, if set, asks a join for its unmatched keys.
	Unmatched *spec.UnmatchedKeys
	// Waiting, if set, hears from [Script.Check] of each stream that has no extract to use yet.
	Waiting func(error)
	// AnyParam makes [Script.Check] pass a parameter that is not set.
	AnyParam bool
}

// Meta is what a script sees as meta: the Stream, Extract, Date, Scheduled, Tags and Source of its input.
type Meta = expression.Meta

func (s *Script) scope(e Env) *expression.Scope {
	return &expression.Scope{
		Params: e.Params, Meta: e.Meta, Zone: cmp.Or(e.Zone, time.UTC), Functions: s.functions,
		Defined: s.defined.names(syntax.Function), AnyParam: e.AnyParam, Columns: engine.Finder{},
	}
}

// Result is what a run did beside making rows.
type Result struct {
	Steps                  []*spec.Report
	AddedTags, RemovedTags []string
	// Respelled names the columns whose numbers or dates [Script.RunFiles] wrote in plain notation.
	Respelled []string
}

// Check finds the script's errors for an input with these columns, and returns the columns of its result. A nil header
// stands for columns that are not known, and then what depends on them is not checked. It reads no row.
func (s *Script) Check(in table.Header, env Env) (table.Header, error) {
	p, err := Bind([]*Script{s}, in, env)
	if err != nil || p.result.Node == nil {
		return nil, err
	}
	return p.result.Node.Header, nil
}

// Bind is [Script.Check] for scripts that follow each other, and returns their plan.
func Bind(scripts []*Script, in table.Header, env Env) (*Plan, error) {
	var input *plan.Node
	if in != nil {
		input = plan.Source(engine.Empty(in))
	}
	env.Observe = nil
	p := bind(scripts, input, env)
	if err := p.scriptErrors(); err != nil {
		return nil, err
	}
	if p.result.Node != nil {
		// Whoever takes the result is one more reader of it.
		p.nodes.Add(len(p.steps), through(p.result.Node, nil))
	}
	for _, b := range p.bindings {
		for _, stream := range b.Unavailable {
			err := runError(stream.At, stream.Err)
			if _, waiting := errors.AsType[*extracts.NoExtractError](err); !waiting {
				return nil, err
			}
			if env.Waiting != nil {
				env.Waiting(err)
			}
		}
	}
	return p, nil
}

// Run checks the script, and calls write with the stream of its result, which write must run before it returns.
//
// Errors of the script are [Errors]. A step that stops the run gives a [*RunError]; errors of the input and of write
// come back as they are. With an error, the result is that of the run as far as it got.
func (s *Script) Run(run *table.Run, in table.Stream, env Env, write func(table.Stream) error) (*Result, error) {
	return RunAll(run, []*Script{s}, in, env, write)
}

// RunAll is [Script.Run] for scripts that follow each other, each on the result of the one before. They share the
// rows and nothing else: a subtable ends with its script.
func RunAll(run *table.Run, scripts []*Script, in table.Stream, env Env, write func(table.Stream) error) (*Result, error) {
	if len(scripts) == 0 {
		return &Result{}, write(in)
	}
	env.AnyParam = false
	p := bind(scripts, plan.Source(handle.Rows(in)), env)
	if err := p.err(); err != nil {
		return &Result{}, err
	}
	defer p.nodes.Free()
	err := p.open((*engine.Run)(run))
	if err == nil {
		err = write(handle.Of(unmarked(p.nodes.Result(p.result.Node))))
	}
	return p.report(err != nil), err
}
