package dsl

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/syntax"
)

// definition is a function or an instruction that a script defines.
type definition struct {
	*syntax.Statement
	// sees is what its own file defines and imports. It never sees the definitions of a script that imports it.
	sees       definitions
	parameters map[string]bool
	called     bool
}

// definitions are those that a file can call, by name.
type definitions map[string]*definition

// names returns those of one form, sorted.
func (all definitions) names(form syntax.Form) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return all[name].Form != form })
}

// usage returns the name and the parameters, as they are written.
func (d *definition) usage() string {
	parameters := make([]string, len(d.Arguments))
	for i, a := range d.Arguments {
		if parameters[i] = a.Value.Span().Text(); a.Option != nil {
			parameters[i] = a.Option.Text + " = " + parameters[i]
		}
	}
	return d.Name.Text + "(" + strings.Join(parameters, ", ") + ")"
}

// Definition describes a function or an instruction that a script defines or imports.
type Definition struct {
	// Place is that of its name.
	Place
	Name string
	// Usage is the name with the parameters, and Text is the whole definition with the comments right above it.
	Usage, Text string
	IsFunction  bool
}

// Definitions returns those that the script can call, by name.
func (s *Script) Definitions() []Definition {
	var all []Definition
	for _, name := range slices.Sorted(maps.Keys(s.defined)) {
		if d := s.defined[name]; d.Err == nil {
			all = append(all, Definition{d.Name.At.Place(), name, d.usage(), d.text(), d.Form == syntax.Function})
		}
	}
	return all
}

func (d *definition) text() string {
	source, start := d.Span.Source.Text, int(d.Span.Start)
	for start > 0 {
		line := strings.LastIndexByte(source[:start-1], '\n') + 1
		if !strings.HasPrefix(source[line:start], "#") {
			break
		}
		start = line
	}
	return source[start:d.Span.End]
}

// define returns what a file imports and defines. The chain is the names of the files that led to it, and its own.
func (c *compiler) define(file *syntax.File, chain []string) definitions {
	c.errors = append(c.errors, file.Errors...)
	all := definitions{}
	for _, s := range file.Statements {
		switch {
		case s.Form == syntax.Invocation || c.full():
		case s.Form != syntax.Import:
			c.addDefinition(all, s.Name, c.newDefinition(s, all))
		case s.Err == nil:
			imported := c.importFile(s.Value, chain)
			c.lacksImport = c.lacksImport || imported == nil
			for _, name := range slices.Sorted(maps.Keys(imported)) {
				c.addDefinition(all, s.Value, imported[name])
			}
		}
	}
	return all
}

func (c *compiler) addDefinition(all definitions, at *syntax.Node, d *definition) {
	switch name := d.Name.Text; {
	case expression.IsBuiltIn(name), c.functions[name].Call != nil, c.instruction(name) != nil, isKeyword(name):
		c.errorf(d.Name.At, "%s is built in; give the definition another name", name)
	case all[name] != nil && all[name] != d:
		c.errorf(at.At, "%s is defined twice, at %s and at %s; rename one", name, all[name].Name.At.Place(), d.Name.At.Place())
	default:
		all[name] = d
	}
}

func isKeyword(name string) bool { return syntax.IsKeyword(name) || expression.IsBuiltInName(name) }

func (c *compiler) newDefinition(s *syntax.Statement, sees definitions) *definition {
	d := &definition{Statement: s, sees: sees, parameters: map[string]bool{}}
	if s.Err != nil {
		return d
	}
	c.errors = append(c.errors, s.ValueErrors...)
	for _, a := range s.Arguments {
		name := cmp.Or(a.Option, a.Value)
		switch {
		case a.Errors != nil:
			c.errors = append(c.errors, a.Errors...)
		case name.Kind != syntax.Name || a.Column != nil:
			c.errorf(name.Span(), "a parameter is a plain name; write one such as cost, or with a default cost = {Spend}")
		case d.parameters[name.Text]:
			c.errorf(name.At, "there are two parameters called %s; rename one", name.Text)
		case isKeyword(name.Text):
			c.errorf(name.At, "%s has a meaning of its own; give the parameter another name", name.Text)
		}
		d.parameters[name.Text] = true
	}
	return d
}
