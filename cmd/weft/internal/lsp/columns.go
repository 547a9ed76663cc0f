package lsp

import (
	"slices"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/syntax"
)

// probe is an instruction that notes the columns of its input. Putting it into a copy of the script asks the checker
// itself which columns exist there, also within a definition or after a statement with an error.
type probe struct{ seen *engine.Header }

const probeName = "weft_probe"

func (p *probe) Bind(_ *spec.Context, in *spec.Node) *spec.Node {
	*p.seen = in.Header
	return nil
}

// probeColumns returns the columns of a table, at a place where the text from start to end is left out.
func (d *document) probeColumns(start, end int32, table []syntax.Token) (seen engine.Header) {
	call := "\n" + probeName + "()\n"
	if len(table) > 0 {
		call = "\n" + probeName + "(subtable = " + table[0].Text + ")\n"
	}
	instruction := &spec.Spec{Name: probeName, New: func() spec.Options { return &probe{&seen} }}
	_, _ = d.script(d.text[:start]+call+d.text[end:], dsl.WithInstruction(instruction)).Check(d.inputs.columns, d.inputs.env)
	return seen
}

func (d *document) columnsBefore(s *syntax.Statement) engine.Header {
	return d.probeColumns(s.Span.Start, s.Span.End, valuesOf(s.Tokens, "subtable"))
}

func (d *document) columnsAfter(s *syntax.Statement) engine.Header {
	return d.probeColumns(s.Span.End, s.Span.End, append(valuesOf(s.Tokens, "into"), valuesOf(s.Tokens, "subtable")...))
}

// column is one that a statement can name. Its stream is set if it is not of the statement's input.
type column struct {
	engine.Field
	stream string
}

// columnsAt returns the columns of the statement's input, those that it has made so far, and those of the streams
// that it names.
func (d *document) columnsAt(c cursor) (all []column) {
	add := func(header engine.Header, stream string) {
		known := map[string]bool{}
		for _, other := range all {
			known[other.Name] = true
		}
		for _, field := range header {
			if !known[field.Name] {
				all = append(all, column{field, stream})
			}
		}
	}
	add(d.columnsBefore(c.statement), "")
	for _, made := range assigned(c.before) {
		if made.Text != c.option {
			add(engine.NewHeader(nameOf(made)), "")
		}
	}
	if !slices.ContainsFunc(c.options(), func(o spec.Option) bool { return o.NamesStreams }) {
		return all
	}
	for _, t := range c.statement.Tokens {
		if t.Kind == syntax.Text && slices.Contains(d.inputs.streams, nameOf(t)) {
			if chosen, err := d.inputs.env.Catalog.Choose(nameOf(t), extracts.Choice{}); err == nil {
				add(chosen[0].Rows.Header, nameOf(t))
			}
		}
	}
	return all
}

// describe says what the column holds.
func (c column) describe() string {
	kind := string(c.Type)
	if c.Fixed != "" {
		kind = string(c.Fixed)
	} else if c.Type == engine.Untyped {
		kind = "cells as they were read"
	}
	if c.stream != "" {
		kind += ", from " + c.stream
	}
	return kind
}
