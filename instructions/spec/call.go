package spec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

// Call is a statement whose arguments have been matched to the options of its instruction.
type Call struct {
	Spec *Spec
	At   Position
	// Errors are the errors that show without parameters or columns.
	Errors diagnostic.List

	given       map[string]Formula
	assignments []Assignment
	// unusable says that an argument is missing or has no option, so that binding would report false errors.
	unusable bool
	// broken is where the values start that did not parse. Further errors about them are dropped.
	broken map[Position]bool
}

func startOf(at Position) Position { return Position{Source: at.Source, Start: at.Start} }

// Match pairs a statement's arguments with options. Values without a name fill the leading options in order, named ones
// may follow in any order, and {Column} = value may stand anywhere. What the values are is left to [Context.Decode].
func (s *Spec) Match(statement *syntax.Statement) *Call {
	c := &Call{Spec: s, At: statement.Name.At, given: map[string]Formula{}, broken: map[Position]bool{}}
	leading := slices.DeleteFunc(slices.Clone(s.Options()), func(o Option) bool { return !o.Leading })
	named, stray := false, false
	for _, a := range statement.Arguments {
		switch {
		case len(c.Errors) >= diagnostic.Max:
			c.unusable = true
			return c
		case a.Column != nil:
			c.assign(a)
		case a.Option != nil:
			named = true
			c.giveByName(a)
		case stray: // one error is enough for all values that have no place
		case named:
			stray = true
			c.refuse(a.Value.Span(), "a value without a name cannot follow a named one; write it as option = value")
		case len(leading) == 0:
			stray = true
			c.refuse(a.Value.Span(), "%s has no place for this value; %s", s.Name, c.unnamedHint())
		default:
			c.give(leading[0].Name, a)
			leading = leading[1:]
		}
	}
	if !c.unusable {
		c.requireOptions()
	}
	return c
}

func (c *Call) unnamedHint() string {
	if c.Spec.takes(Option.IsAssignments) {
		return "write each column as {Name} = value"
	}
	return "put several values in a list, as in [\"a\", \"b\"], or name the option: " + c.Spec.Usage()
}

func (c *Call) giveByName(a syntax.Argument) {
	name := a.Option.Text
	var names []string
	for _, o := range c.Spec.Options() {
		if !o.IsAssignments() {
			names = append(names, o.Name)
		}
	}
	if slices.Contains(names, name) {
		c.give(name, a)
		return
	}
	near, ok := nearestOption(name, names)
	switch {
	case c.Spec.takes(Option.IsAssignments):
		hint := fmt.Sprintf("for a column, write {%s} = ...", name)
		if ok {
			hint = fmt.Sprintf("did you mean %q? Or, %s", near, hint)
		}
		c.refuse(a.Option.At, "%s has no option %q; %s", c.Spec.Name, name, hint)
	case ok:
		c.refuse(a.Option.At, "%s has no option %q; did you mean %q?", c.Spec.Name, name, near)
	default:
		c.refuse(a.Option.At, "%s has no option %q; %s: %s", c.Spec.Name, name,
			phrase.Advice("`weft help "+c.Spec.Name+"` describes its options", "its options are"), phrase.QuoteAll(names, "and"))
	}
}

// nearestOption also knows what pandas and petl call some options.
func nearestOption(name string, names []string) (string, bool) {
	foreign := map[string]string{
		"on": "keys", "left_on": "left_key", "right_on": "right_key", "suffixes": "right_prefix", "validate": "relation",
		"by": "keys", "subset": "keys", "id_vars": "keys", "keys": "by", "ascending": "reverse",
		"n": "rows", "sep": "separator", "field": "column", "fields": "columns",
	}
	if meant := foreign[name]; slices.Contains(names, meant) {
		return meant, true
	}
	return phrase.Nearest(name, names)
}

func (c *Call) give(option string, a syntax.Argument) {
	if c.given[option].IsSet() {
		c.refuse(a.Option.At, "%s is given twice; remove one", option)
		return
	}
	c.given[option] = c.accept(a)
}

func (c *Call) assign(a syntax.Argument) {
	if !c.Spec.takes(Option.IsAssignments) {
		hint := "write " + c.Spec.Usage()
		if c.Spec.takes(func(o Option) bool { return o.kind == formulaType && o.Leading }) {
			hint = fmt.Sprintf("to compare, write %s == ...", a.Column.Span().Text())
		}
		c.refuse(a.Column.Span(), "%s does not set columns; %s", c.Spec.Name, hint)
		return
	}
	name, ok := a.Column.ColumnName()
	if a.Column.Kind != syntax.Broken && (!ok || name == "") {
		c.refuse(a.Column.Span(), "this column has no name; write {Name} = value")
	}
	c.unusable = c.unusable || !ok
	c.assignments = append(c.assignments, Assignment{name, a.Column.Span(), c.accept(a)})
}

func (c *Call) requireOptions() {
	for _, o := range c.Spec.Options() {
		switch {
		case !o.Required, c.given[o.Name].IsSet():
		case !o.IsAssignments():
			c.refuse(c.At, "%s needs the option %s; %s", c.Spec.Name, o.Name, o.advice())
		case len(c.assignments) == 0:
			c.refuse(c.At, "%s needs a column; write %s", c.Spec.Name, c.Spec.Usage())
		}
	}
}

func (o Option) advice() string {
	if len(o.Choices) > 0 {
		return "give " + phrase.QuoteAll(o.Choices, "or")
	}
	return "give " + o.Takes
}

// accept reports the syntax errors of an argument that has found its place, and returns its value.
func (c *Call) accept(a syntax.Argument) Formula {
	at := cmp.Or(a.Written, a.Value.Span())
	c.Errors = append(c.Errors, a.Errors...)
	if a.Value.Kind == syntax.Broken {
		c.broken[startOf(at)] = true
	}
	return Formula{a.Value, at}
}

func (c *Call) refuse(at Position, format string, args ...any) {
	c.Errors = append(c.Errors, diagnostic.Errorf(at, format, args...))
	c.unusable = true
}
