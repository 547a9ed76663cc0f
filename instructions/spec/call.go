package spec

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/phrase"
)

// Argument is one argument as written: value, option = value, or {Column} = value.
type Argument struct {
	Option, Column, Value Text
}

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
	broken map[int32]bool
}

// Match pairs arguments with options, and parses their values.
func (s *Spec) Match(at Position, arguments []Argument) *Call {
	c := &Call{Spec: s, At: at, given: map[string]Formula{}, broken: map[int32]bool{}}
	leading := s.leading()
	named, stray := false, false
	for _, a := range arguments {
		switch {
		case len(c.Errors) >= diagnostic.Max:
			c.unusable = true
			return c
		case a.Column.Source != "":
			c.assign(a)
		case a.Option.Source != "":
			named = true
			c.giveByName(a)
		case stray: // one error is enough for all values that have no place
		case named:
			stray = true
			c.refuse(a.Value.At, "a value without a name cannot follow a named one; write it as option = value")
		case len(leading) == 0:
			stray = true
			c.refuse(a.Value.At, "%s has no place for this value; %s", s.Name, c.unnamedHint())
		default:
			c.give(leading[0], a)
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

func (c *Call) giveByName(a Argument) {
	name := a.Option.Source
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
		c.refuse(a.Option.At, "%s has no option %q; `weft help %[1]s` describes its options: %[3]s",
			c.Spec.Name, name, phrase.QuoteAll(names, "and"))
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

func (c *Call) give(option string, a Argument) {
	if c.given[option].IsSet() {
		c.refuse(a.Option.At, "%s is given twice; remove one", option)
		return
	}
	c.given[option] = c.parse(a.Value)
}

func (c *Call) assign(a Argument) {
	if !c.Spec.takes(Option.IsAssignments) {
		hint := "write " + c.Spec.Usage()
		if c.Spec.takes(func(o Option) bool { return o.kind == formulaType && o.Leading }) {
			hint = fmt.Sprintf("to compare, write %s == ...", a.Column.Source)
		}
		c.refuse(a.Column.At, "%s does not set columns; %s", c.Spec.Name, hint)
		return
	}
	name, ok := c.parse(a.Column).Expression.ColumnName()
	if !c.broken[a.Column.At.Start] && (!ok || name == "") {
		c.refuse(a.Column.At, "this column has no name; write {Name} = value")
	}
	c.unusable = c.unusable || !ok
	c.assignments = append(c.assignments, Assignment{name, a.Column.At, c.parse(a.Value)})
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

func (c *Call) parse(value Text) Formula {
	parsed, err := expression.Parse(value.Source)
	if err != nil {
		c.Errors = append(c.Errors, faultsOf(value.At, err)...)
		c.broken[value.At.Start] = true
	}
	return Formula{Expression: parsed, Text: value}
}

func (c *Call) refuse(at Position, format string, args ...any) {
	c.Errors = append(c.Errors, diagnostic.Errorf(at, format, args...))
	c.unusable = true
}
