package dsl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/subtable"
)

// plan is a script that is bound to an input.
type plan struct {
	spec.Binding
	script *Script
	env    Env
	run    *engine.Run // nil in a check
	steps  []*step
	// stopped is the error of a step that had to run for its columns to be known.
	stopped error
}

func (s *Script) bind(run *engine.Run, in engine.Rows, env Env) *plan {
	p := &plan{script: s, env: env, run: run}
	p.Binding = spec.Binding{
		Scope:   env.scope(),
		Catalog: env.Catalog,
		Tables:  subtable.NewSet(new(step).guard(in)),
		Tags:    map[string]bool{},
	}
	for _, st := range s.statements {
		if st.call == nil {
			p.lose()
		} else {
			p.add(st)
		}
		if p.stopped != nil || p.Full() {
			break
		}
	}
	return p
}

// lose forgets the columns of every table, after a statement that might have changed any of them.
func (p *plan) lose() {
	p.Lost = true
	for _, name := range append(p.Tables.Names(), subtable.Main) {
		p.Tables.Put(name, engine.Rows{})
	}
}

func (p *plan) add(st statement) {
	instruction := st.call.Spec
	report := &spec.Report{Script: p.script.Name, Line: st.line, Instruction: instruction.Name, NoRows: instruction.NoRows}
	step := &step{script: p.script, at: st.call.At, report: report, finished: instruction.NoRows}
	p.steps = append(p.steps, step)
	c := p.Context(st.call, report)
	options, routing := c.Decode()
	if instruction.NoRows {
		if options != nil {
			options.Bind(c, engine.Rows{})
		}
		return
	}

	from, to := p.route(c, routing)
	if to != subtable.Main {
		report.Subtable = to
	}
	in := engine.Empty(engine.Header{})
	if !instruction.Source {
		in = counted(p.Tables.Read(from), &report.RowsIn, nil)
	}
	var out engine.Rows
	if options != nil && spec.Known(in) {
		out = options.Bind(c, in)
	} else {
		c.CheckUnbound()
	}
	if open := c.Deferred(); open != nil && p.run != nil && p.err() == nil {
		// The table that is being replaced need not be held for later readers.
		p.Tables.Put(to, engine.Empty(nil))
		var err error
		if out, err = open(p.run); err != nil {
			p.stopped = unmark(step.blame(p.run, err))
		}
	}
	p.Tables.Put(to, counted(step.guard(out), &report.RowsOut, p.observer(report, out)))
}

// route returns the table that a statement reads and the one that it replaces.
func (p *plan) route(c *spec.Context, r *spec.Routing) (from, to string) {
	from = subtable.Main
	if p.Tables.Has(r.Subtable) {
		from = r.Subtable
	} else if r.Subtable != "" && r.Into != "" {
		// The subtable is neither read nor made, so its name may well be a slip.
		if _, slip := phrase.Nearest(r.Subtable, p.Tables.Names()); slip {
			c.Subtable(c.At(&r.Subtable), r.Subtable)
		}
		c.Notef("there is no subtable %s, so this read the extract", phrase.Quote(r.Subtable))
	}
	return from, cmp.Or(r.Into, r.Subtable, subtable.Main)
}

func (p *plan) observer(report *spec.Report, out engine.Rows) engine.Visit {
	if p.env.Observe == nil || out.Each == nil {
		return nil
	}
	return p.env.Observe(report, out.Header)
}

// result returns what the run did. If it failed, the steps that it did not see through say so.
func (p *plan) result(failed bool) *Result {
	result := &Result{}
	for _, tag := range slices.Sorted(maps.Keys(p.Tags)) {
		if p.Tags[tag] {
			result.AddedTags = append(result.AddedTags, tag)
		} else {
			result.RemovedTags = append(result.RemovedTags, tag)
		}
	}
	for _, step := range p.steps {
		if failed && !step.finished {
			step.report.Abandon()
		}
		result.Steps = append(result.Steps, step.report)
	}
	return result
}

func (p *plan) faults() error { return slices.Concat(p.script.errors, p.Errors).Err() }

// err returns why the plan cannot run.
func (p *plan) err() error {
	if err := cmp.Or(p.faults(), p.stopped); err != nil || len(p.Unavailable) == 0 {
		return err
	}
	return p.script.runError(p.Unavailable[0].At, p.Unavailable[0].Err)
}
