package dsl

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/subtable"
)

// Plan is scripts that follow each other, bound to the columns of an input.
//
// Binding turns each statement into nodes, and moves no row. A statement that reads a table whose columns are not
// known, such as the result of a pivot, is checked as far as it can be and then waits. If there is no error, a run
// opens each such table in its turn and binds the statements that waited for it.
type Plan struct {
	env       Env
	nodes     plan.Plan
	tables    subtable.Set
	bindings  []*binding
	steps     []*step
	shown     int // how many steps have a report
	tags      map[string]bool
	readsMeta bool

	input  *plan.Node // nil if its columns are not known
	result *subtable.Table
	// length is that of the scripts' text, which bounds the scratch memory that a row takes.
	length int
}

// binding is what the statements of one script share.
type binding struct {
	spec.Binding
	script *Script
}

// inputStep is the number of the step that stands for the input.
const inputStep = -1

func bind(scripts []*Script, input *plan.Node, env Env) *Plan {
	p := &Plan{env: env, input: input, tags: map[string]bool{}}
	p.tables.Statement = inputStep
	p.result = p.tables.Put(subtable.Main)
	if input != nil {
		p.result.Node = through(input, new(step).guard)
		p.result.Node.Name = subtable.Main
		p.nodes.Add(inputStep, input)
		p.nodes.Add(inputStep, p.result.Node)
	}
	for _, s := range scripts {
		b := &binding{spec.Binding{
			Scope: s.scope(env), Catalog: env.Catalog, Input: input, Tables: &p.tables, Scopes: s.scopes, Tags: p.tags,
			Extracts: map[*plan.Node]extracts.Used{},
		}, s}
		p.bindings, p.length = append(p.bindings, b), p.length+s.length
		b.Scope.OnMeta = func() { p.readsMeta = true }
		for i := 0; i < len(s.calls) && !b.Full(); i++ {
			p.add(b, s.calls[i])
		}
		p.tables.Statement = len(p.steps)
		p.tables.EndScript()
		// The gap keeps the subtables that the last statement made from the first of the next script.
		p.steps = append(p.steps, &step{})
	}
	p.tables.Statement = len(p.steps)
	p.result = p.tables.Find(subtable.Main)
	return p
}

func (p *Plan) add(b *binding, call *spec.Call) {
	s := &step{binding: b, call: call, number: len(p.steps)}
	p.steps, p.tables.Statement = append(p.steps, s), s.number
	if call != nil {
		if s.position = -1; call.Spec != passSpec {
			s.position, p.shown = p.shown, p.shown+1
		}
		p.bindStep(s)
		return
	}
	// A statement that cannot be read might have changed any table.
	b.Lost = true
	for _, name := range append(p.tables.Names(), subtable.Main) {
		p.tables.Put(name)
	}
}

// bindStep adds the nodes of a statement, unless it has to wait for the columns of a table.
func (p *Plan) bindStep(s *step) {
	instruction := s.call.Spec
	p.tables.Statement = s.number
	s.report = s.newReport()
	c := s.Context(s.call, s.report)
	if asked := p.env.Unmatched; asked != nil && asked.Step == s.position {
		c.Unmatched = asked
	}
	options, routing := c.Decode()
	if instruction.NoRows {
		if s.finished = true; options != nil {
			options.Bind(c, nil)
		}
		return
	}

	from, to := p.route(c, routing)
	if name := spec.TableName(to); name != subtable.Main {
		s.report.Subtable = name
	}
	in := p.tables.Find(from).Node
	s.from = in
	if instruction.Source {
		in, s.from = plan.Source(engine.Empty(engine.Header{})), nil
	} else if in != nil {
		in = through(in, func(rows engine.Rows) engine.Rows { return counted(p.sliced(rows), &s.report.RowsIn, nil) })
	}
	if options != nil && in != nil {
		s.node = options.Bind(c, in)
	} else {
		c.CheckUnbound()
		if checker, ok := options.(spec.Checker); ok {
			checker.Check(c)
		}
	}
	if s.table == nil {
		s.table = p.tables.Put(to)
	}
	if s.node != nil {
		p.nodes.Add(s.number, s.node)
		p.publish(s)
	}
}

// route returns the keys of the table that a statement reads and of the one that it replaces.
func (p *Plan) route(c *spec.Context, r *spec.Routing) (from, to string) {
	key := func(name *string) string {
		if *name == "" {
			return ""
		}
		return c.TableKey(c.At(name), *name)
	}
	main, named := c.TableKey(c.At(nil), subtable.Main), key(&r.Subtable)
	from = main
	if p.tables.Find(named) != nil {
		from = named
	} else if r.Subtable != "" && r.Into != "" {
		// The subtable is neither read nor made, so its name may well be misspelled.
		if _, near := phrase.Nearest(r.Subtable, c.Subtables(c.At(&r.Subtable))); near {
			c.Subtable(c.At(&r.Subtable), r.Subtable)
		}
		c.Notef("there is no subtable %s, so this read the extract", phrase.Quote(r.Subtable))
	}
	return from, cmp.Or(key(&r.Into), named, main)
}

// publish lets later statements read a step's result, if its columns are known.
func (p *Plan) publish(s *step) {
	if s.node.Deferred() {
		return
	}
	var observe engine.Visit
	s.table.Node = through(s.node, func(rows engine.Rows) engine.Rows {
		if p.env.Observe != nil && s.isShown() {
			if visit := p.env.Observe(s.report, rows.Header); visit != nil {
				observe = handle.Visit(visit)
			}
		}
		return counted(s.guard(rows), &s.report.RowsOut, observe)
	})
	if p.env.Observe != nil {
		s.table.Node.Reading(engine.Positions(len(s.node.Header))...).AnyOrder = false
	}
	s.table.Node.Name = cmp.Or(s.report.Subtable, subtable.Main)
	p.nodes.Add(s.number, s.table.Node)
}

// through returns a node that passes all rows on unchanged.
func through(n *plan.Node, wrap func(engine.Rows) engine.Rows) *plan.Node {
	return n.Apply(n.Header, wrap).Reading().RowByRow()
}

// sliced keeps a long script within the memory budget. Every step takes scratch memory for each row of a batch, and
// none of it is free again before the batch is through, so the more steps there are, the fewer rows go at a time.
func (p *Plan) sliced(rows engine.Rows) engine.Rows {
	const scratchPerCharacter = 4
	return rows.Sliced(scratchPerCharacter * p.length)
}

// open runs the steps whose columns come from the data, and binds the statements that waited for them.
func (p *Plan) open(run *engine.Run) error {
	for i, s := range p.steps {
		if s.waits() && !s.Full() {
			if p.bindStep(s); s.node == nil && p.err() == nil {
				return runError(s.call.At, errors.New("the instruction or its catalog gave neither rows nor an error"))
			}
		}
		if s.node == nil || !s.node.Deferred() || p.err() != nil {
			continue
		}
		if err := p.nodes.Open(run, s.node, p.tables.SeenFrom(p.nextWaiting(i))); err != nil {
			return cmp.Or(p.scriptErrors(), unmark(s.blame(run, err)))
		}
		p.publish(s)
	}
	return p.err()
}

// nextWaiting returns the number of the first step from this one on that waits, or else the number of steps.
func (p *Plan) nextWaiting(from int) int {
	for from < len(p.steps) && !p.steps[from].waits() {
		from++
	}
	return from
}

// report returns what the run did. If it failed, the steps that it did not see through say so.
func (p *Plan) report(failed bool) *Result {
	result := &Result{}
	for _, tag := range slices.Sorted(maps.Keys(p.tags)) {
		if p.tags[tag] {
			result.AddedTags = append(result.AddedTags, tag)
		} else {
			result.RemovedTags = append(result.RemovedTags, tag)
		}
	}
	for _, s := range p.steps {
		if !s.isShown() || s.waits() {
			continue
		}
		if failed && !s.finished {
			s.report.Abandon()
		}
		result.Steps = append(result.Steps, s.report)
	}
	return result
}

// scriptErrors returns the errors of the first script that has any.
func (p *Plan) scriptErrors() error {
	for _, b := range p.bindings {
		if err := slices.Concat(b.script.errors, b.Errors).Err(); err != nil {
			return err
		}
	}
	return nil
}

// err returns why the plan cannot run.
func (p *Plan) err() error {
	if err := p.scriptErrors(); err != nil {
		return err
	}
	for _, b := range p.bindings {
		if len(b.Unavailable) > 0 {
			return runError(b.Unavailable[0].At, b.Unavailable[0].Err)
		}
	}
	return nil
}
