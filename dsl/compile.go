package dsl

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/syntax"
	"github.com/weft/weft/subtable"
)

// compiler turns a script's tree into calls of built-in instructions.
//
// It writes each definition out where it is called, with the arguments in place of the parameters, so that nothing
// after it knows of definitions and they cost nothing per row. Each such copy has a [diagnostic.Source] of its own,
// while an argument keeps that of its caller. A name of `let`, `it` or a subtable counts only within one Source, so
// neither side can capture the other's, and an error can tell the calls that led to it.
type compiler struct {
	*Script
	imported      map[string]definitions // by file; nil for one that cannot be read
	importedBytes int
	// lacksImport says that an import failed, so that an unknown name may be no error.
	lacksImport bool
	// written is the length of the tokens that have been written out, and depth that of the current value.
	written, depth int
}

func compile(s *Script) {
	c := &compiler{Script: s, imported: map[string]definitions{}}
	file := syntax.Parse(s.Name, s.Source)
	s.defined = c.define(file, []string{path.Clean(filepath.ToSlash(s.Name))})
	if c.lacksImport {
		return // every use of what it lacks would be one more error
	}
	c.statements(file.Statements, &frame{source: file.Source, sees: s.defined})
	s.length = max(len(s.Source), c.written)
	scope := s.scope(Env{AnyParam: true})
	for _, name := range slices.Sorted(maps.Keys(s.defined)) {
		if d := s.defined[name]; !d.called && d.Err == nil && d.Span.Source == file.Source {
			c.checkUncalled(d, scope)
		}
	}
}

func (c *compiler) errorf(at diagnostic.Span, format string, args ...any) {
	if !c.full() {
		c.errors = append(c.errors, diagnostic.Errorf(at, format, args...))
	}
}

func (c *compiler) full() bool {
	return len(c.errors) >= 2*diagnostic.Max || c.written > syntax.MaxBytes
}

func (c *compiler) statements(all []*syntax.Statement, f *frame) {
	for _, s := range all {
		switch {
		case c.full():
			return
		case s.Err != nil, s.Form == syntax.Invocation && !c.statement(s, f):
			c.calls = append(c.calls, nil)
		}
	}
}

// statement adds the calls that a statement stands for, and reports whether it could.
func (c *compiler) statement(s *syntax.Statement, f *frame) bool {
	name, d, instruction := f.span(s.Name.At), f.sees[s.Name.Text], c.instruction(s.Name.Text)
	c.sources[name] = s
	switch {
	case instruction != nil:
		if len(f.sees) > 0 {
			s = c.copyStatement(s, f)
		}
		c.add(instruction.Match(s))
		return true
	case d == nil:
		known := slices.Concat(instructions.Names(), slices.Sorted(maps.Keys(c.instructions)), f.sees.names(syntax.Instruction))
		c.errorf(name, "there is no instruction %s; %s", phrase.Quote(s.Name.Text), instructions.Hint(s.Name.Text, known))
		return false
	case d.Form == syntax.Function:
		c.errorf(name, "%s is a function; use it in a value, as in addfield({New} = %s)", s.Name.Text, d.usage())
		return false
	}
	var routing, arguments []syntax.Argument
	for _, a := range s.Arguments {
		if c.errors = append(c.errors, a.Errors...); d.routes(a) {
			routing = append(routing, a)
		} else {
			arguments = append(arguments, a)
		}
	}
	inner := c.enter(d, name, arguments, f)
	if inner == nil {
		return false
	}
	c.scopes.Add(inner.source, routing != nil)
	if routing == nil {
		c.statements(d.Body, inner)
	} else {
		c.routed(s, routing, inner)
	}
	return true
}

// routes reports whether an argument is the subtable or into that every instruction takes.
func (d *definition) routes(a syntax.Argument) bool {
	return a.Option != nil && (a.Option.Text == "subtable" || a.Option.Text == "into") && !d.parameters[a.Option.Text]
}

func (c *compiler) add(call *spec.Call) {
	if !c.full() {
		c.errors, c.calls = append(c.errors, call.Errors...), append(c.calls, call)
	}
}

// routed adds a definition's statements for a call with subtable or into. They get an extract of their own, which
// starts as the table that the call reads, and then replaces the one that it names.
func (c *compiler) routed(s *syntax.Statement, routing []syntax.Argument, inner *frame) {
	call := c.copyStatement(&syntax.Statement{Name: s.Name, Arguments: routing}, inner.caller)
	given := map[string]*syntax.Node{}
	for _, a := range call.Arguments {
		if c.errors = append(c.errors, a.Errors...); given[a.Option.Text] != nil {
			c.errorf(a.Option.At, "%s is given twice; remove one", a.Option.Text)
		}
		if text := a.Value.Span().Text(); text != "None" && text != "nil" {
			given[a.Option.Text] = a.Value
		}
	}
	pass := func(from, to *syntax.Node) {
		both := []syntax.Argument{{Option: &syntax.Node{Text: "subtable"}, Value: from}, {Option: &syntax.Node{Text: "into"}, Value: to}}
		call.Arguments = slices.DeleteFunc(both, func(a syntax.Argument) bool { return a.Value == nil })
		c.add(passSpec.Match(call))
	}
	own := inner.copy(inner.of.Name)
	own.Kind, own.Text = syntax.Text, subtable.Main
	outer := *call.Name
	outer.Kind, outer.Text = syntax.Text, subtable.Main

	if given["into"] == nil {
		pass(given["subtable"], nil) // makes it if it is new
	}
	pass(given["subtable"], own)
	c.statements(inner.of.Body, inner)
	pass(own, cmp.Or(given["into"], given["subtable"], &outer))
}

// passSpec is the instruction that only moves a table. Reports leave it out.
var passSpec = &spec.Spec{Name: "the call", New: func() spec.Options { return &passOptions{} }}

type passOptions struct{}

func (*passOptions) Bind(_ *spec.Context, in *plan.Node) *plan.Node {
	return through(in, func(rows engine.Rows) engine.Rows { return rows })
}

// checkUncalled finds the errors that a definition has with any arguments, as in a file that is only imported.
func (c *compiler) checkUncalled(d *definition, scope *expression.Scope) {
	d.called = true
	f := &frame{source: d.Span.Source, sees: d.sees, of: d, arguments: map[string]argument{}}
	for name := range d.parameters {
		unknown := *d.Name
		unknown.Kind = syntax.Broken
		f.arguments[name] = argument{&unknown, f}
	}
	if d.Form == syntax.Function {
		errs, _ := errors.AsType[diagnostic.List](expression.Check(c.value(d.Value, f), scope))
		c.errors = append(c.errors, errs...)
		return
	}
	calls, binding := len(c.calls), &spec.Binding{Scope: scope}
	c.statements(d.Body, f)
	for _, call := range c.calls[calls:] {
		if call != nil {
			binding.Context(call, nil).CheckFormulas()
		}
	}
	c.errors, c.calls = append(c.errors, binding.Errors...), c.calls[:calls]
}
