package dsl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

// frame is one call of a definition, or the script itself.
type frame struct {
	source    *diagnostic.Source
	sees      definitions
	of        *definition // nil for the script
	arguments map[string]argument
	caller    *frame
	// hidden are the parameters whose names an enclosing let has taken.
	hidden []string
}

// argument is a value as its caller wrote it. It is written out anew for each use of its parameter.
type argument struct {
	value *syntax.Node
	in    *frame
}

func (f *frame) span(at diagnostic.Span) diagnostic.Span {
	at.Source = f.source
	return at
}

// copy returns a node as this call sees it. The copy still has the original's arguments.
func (f *frame) copy(n *syntax.Node) *syntax.Node {
	copied := *n
	copied.At.Source, copied.Shared = f.source, false
	return &copied
}

// enter returns the frame of a call, or nil after an error.
func (c *compiler) enter(d *definition, at diagnostic.Span, arguments []syntax.Argument, caller *frame) *frame {
	d.called = true
	depth := 0
	for f := caller; f != nil; f, depth = f.caller, depth+1 {
		if f.of == d {
			c.errorf(at, "%s would call itself for ever; a definition cannot be recursive", d.Name.Text)
			return nil
		}
	}
	if depth > syntax.MaxDepth {
		c.errorf(at, "definitions may call each other %d deep at most; put some of them together", syntax.MaxDepth)
		return nil
	}
	if d.Err != nil || !c.spend(at, len(d.Name.Text)+len(d.Arguments)+len(d.Body)) {
		return nil
	}
	f := &frame{source: d.Span.Source.CalledAt(at), sees: d.sees, of: d, arguments: map[string]argument{}, caller: caller}
	if !c.give(f, arguments) {
		return nil
	}
	for _, parameter := range d.Arguments {
		switch name := parameter.Option; {
		case name == nil && f.arguments[parameter.Value.Text].value == nil:
			c.errorf(at, "%s needs a value for %s; write %s", d.Name.Text, parameter.Value.Span().Text(), d.usage())
			return nil
		case name != nil && f.arguments[name.Text].value == nil: // a default sees no parameter
			f.arguments[name.Text] = argument{parameter.Value, &frame{source: f.source, sees: d.sees, of: d, caller: caller}}
		}
	}
	return f
}

// give pairs a call's arguments with parameters, by the rules of built-in instructions.
func (c *compiler) give(f *frame, arguments []syntax.Argument) bool {
	d, caller, named := f.of, f.caller, false
	for i, a := range arguments {
		at, name := caller.span(a.Value.Span()), ""
		switch {
		case a.Column != nil:
			c.errorf(caller.span(a.Column.Span()), "%s does not set columns; write %s", d.Name.Text, d.usage())
		case a.Option != nil:
			at, name, named = caller.span(a.Option.At), a.Option.Text, true
		case named:
			c.errorf(at, "a value without a name cannot follow a named one; write it as parameter = value")
		case i >= len(d.Arguments):
			c.errorf(at, "%s has no place for this value; write %s", d.Name.Text, d.usage())
		default:
			name = cmp.Or(d.Arguments[i].Option, d.Arguments[i].Value).Text
		}
		switch {
		case name == "":
		case !d.parameters[name]:
			c.errorf(at, "%s has no parameter %q; %s", d.Name.Text, name,
				phrase.Suggest(name, slices.Sorted(maps.Keys(d.parameters))))
		case f.arguments[name].value != nil:
			c.errorf(at, "%s is given twice; remove one", name)
		default:
			f.arguments[name] = argument{a.Value, caller}
			continue
		}
		return false
	}
	return true
}

// spend counts text that is written out, and reports whether there is room for it.
func (c *compiler) spend(at diagnostic.Span, length int) bool {
	if !c.full() && c.written+length > syntax.MaxBytes {
		c.errorf(at.Outermost(), "with its definitions written out, the script would have more than 1 MiB; "+
			"keep a value that is used many times in a column")
	}
	c.written += length
	return !c.full()
}

// copyStatement returns a call of a built-in instruction with its values written out.
func (c *compiler) copyStatement(s *syntax.Statement, f *frame) *syntax.Statement {
	copied := &syntax.Statement{Name: f.copy(s.Name), Arguments: slices.Clone(s.Arguments)}
	c.spend(copied.Name.At, len(s.Name.Text))
	for i := range copied.Arguments {
		a := &copied.Arguments[i]
		if a.Option != nil {
			a.Option = f.copy(a.Option)
		}
		if a.Value.Kind == syntax.Call && f.sees[a.Value.Text] != nil {
			a.Written = f.span(a.Value.Span())
		}
		a.Column, a.Value = c.value(a.Column, f), c.value(a.Value, f)
	}
	return copied
}

// value returns a node with its parameters and defined functions written out. What has an error is [syntax.Broken].
func (c *compiler) value(n *syntax.Node, in *frame) *syntax.Node {
	if n == nil {
		return nil
	}
	c.depth++
	defer func() { c.depth-- }()
	copied := in.copy(n)
	a, isParameter := in.arguments[n.Text]
	switch {
	case !c.spend(copied.At, max(int(n.At.End-n.At.Start), 1)):
	case c.depth > syntax.MaxOperations+syntax.MaxDepth:
		c.errorf(copied.At, "%v", syntax.ErrTooLarge)
	case n.Kind == syntax.Name && isParameter && !slices.Contains(in.hidden, n.Text):
		return c.value(a.value, a.in)
	case n.Kind == syntax.Call && in.sees[n.Text] != nil:
		if f := c.enterFunction(copied, in); f != nil {
			return c.value(f.of.Value, f)
		}
	default:
		return c.withArguments(copied, in)
	}
	copied.Kind, copied.Args = syntax.Broken, nil
	return copied
}

func (c *compiler) withArguments(n *syntax.Node, in *frame) *syntax.Node {
	originals := n.Args
	n.Args = make([]*syntax.Node, len(originals))
	for i, original := range originals {
		if _, isParameter := in.arguments[n.Text]; n.Kind == syntax.Let && i == 1 && isParameter {
			body := *in
			body.hidden = append(slices.Clip(in.hidden), n.Text)
			in = &body
		}
		n.Args[i] = c.value(original, in)
	}
	// col(name) takes both "Cost" and {Cost} for its parameter, as an option that names a column does.
	if n.Kind == syntax.Call && n.Text == "col" && len(originals) == 1 && originals[0].Kind == syntax.Name {
		if name := n.Args[0]; name.Kind == syntax.Column || name.Kind == syntax.Broken {
			return name
		}
	}
	return n
}

func (c *compiler) enterFunction(call *syntax.Node, in *frame) *frame {
	d := in.sees[call.Text]
	if d.Form != syntax.Function && d.Err == nil {
		c.errorf(call.At, "%s is an instruction; call it on a line of its own", call.Text)
		return nil
	}
	arguments := make([]syntax.Argument, len(call.Args))
	for i, value := range call.Args {
		arguments[i].Value = value
	}
	return c.enter(d, call.At, arguments, in)
}
