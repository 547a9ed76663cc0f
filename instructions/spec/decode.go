package spec

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/expression/pattern"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

// Decode fills in a fresh struct of options from the call's arguments. A formula is passed on as it is. Any other value
// is worked out now, taken as a list of constants (one value is a list of one), and converted to its field's type; the
// place of each is kept for [Context.At]. The options are nil if they are too wrong to bind.
func (c *Context) Decode() (Options, *Routing) {
	options, routing := c.call.Spec.New(), &Routing{}
	usable := !c.call.unusable
	for _, o := range c.call.Spec.Options() {
		owner := reflect.ValueOf(options)
		if o.routing {
			owner = reflect.ValueOf(routing)
		}
		field := owner.Elem().FieldByIndex(o.index)
		if o.IsAssignments() {
			field.Set(reflect.ValueOf(slices.Clone(c.call.assignments)))
		} else if value := c.call.given[o.Name]; value.IsSet() {
			usable = c.decode(o, value, field) && usable
		}
	}
	if !usable {
		return nil, routing
	}
	return options, routing
}

// Streams yields the streams that the call names, as far as its arguments can be worked out.
func (c *Context) Streams(yield func(at Position, name string) bool) {
	for _, o := range c.call.Spec.Options() {
		if value := c.call.given[o.Name]; o.NamesStreams && value.IsSet() {
			items, _ := c.items(o, value)
			for _, item := range items {
				if name, ok := asText(item.value); ok && !yield(item.at, name) {
					return
				}
			}
		}
	}
}

// item is a constant and where it was written.
type item struct {
	value any
	at    Position
}

func (c *Context) decode(o Option, value Formula, field reflect.Value) bool {
	// As in Python, None leaves an option out. As a condition it would quietly hold for no row.
	none := value.At.Text() == "None" || value.At.Text() == "nil"
	if none && !o.Required {
		return true
	}
	c.places[field.Addr().Interface()] = value.At
	if o.kind == formulaType && !none {
		field.Set(reflect.ValueOf(value))
		return true
	}
	items, ok := c.items(o, value)
	switch {
	case !ok:
		return false
	case o.Required && (none || len(items) == 0):
		c.Errorf(value.At, "%s cannot be empty; %s", o.Name, o.advice())
		return false
	case o.kind.Kind() == reflect.Slice:
		field.Set(reflect.MakeSlice(o.kind, len(items), len(items)))
		for i, item := range items {
			c.places[field.Index(i).Addr().Interface()] = item.at
			ok = c.set(o, field.Index(i), item) && ok
		}
		return ok
	case len(items) != 1:
		c.Errorf(value.At, "%s takes one value, not a list; %s", o.Name, o.advice())
		return false
	}
	return c.set(o, field, items[0])
}

// items returns the elements of a list, or a single value as a list of one.
func (c *Context) items(o Option, f Formula) (items []item, ok bool) {
	if c.call.broken[startOf(f.At)] {
		return nil, false
	}
	if written := f.Expression.Args; f.Expression.Kind == syntax.List {
		items, ok = make([]item, len(written)), true
		for i := 0; i < len(written) && !c.binding.Full(); i++ {
			value, valid := c.constant(o, written[i])
			items[i], ok = item{value, written[i].Span()}, ok && valid
		}
		return items, ok && !c.binding.Full()
	}
	value, ok := c.constant(o, f.Expression)
	values, isList := value.([]any)
	if !isList {
		values = []any{value}
	}
	for _, value := range values {
		items = append(items, item{value, f.At})
	}
	return items, ok
}

// constant works out a value that is the same for all rows. Where an option takes columns, {Name} is the name.
func (c *Context) constant(o Option, n *syntax.Node) (any, bool) {
	if name, ok := n.ColumnName(); ok {
		if o.kind == columnType || o.kind == reflect.SliceOf(columnType) {
			return name, true
		}
		c.Errorf(n.Span(),
			"%s is the same for all rows, so it cannot read a column; for the name itself, write %s",
			o.Name, phrase.Quote(name))
		return nil, false
	}
	if n.Kind == syntax.Call && n.Text == "matching" && len(n.Args) == 1 {
		return c.columnPattern(o, n.Span(), Formula{n.Args[0], n.Args[0].Span()})
	}
	value, err := expression.Constant(n, c.Scope)
	return value, c.Check(n.Span(), err)
}

// columnPattern returns the column that stands for matching(argument).
func (c *Context) columnPattern(o Option, at Position, argument Formula) (any, bool) {
	if o.kind != reflect.SliceOf(columnType) {
		c.Errorf(at, "matching stands for a list of existing columns, which %s does not take; %s", o.Name, o.advice())
		return nil, false
	}
	value, ok := c.Constant(argument)
	text, isText := value.(string)
	_, err := pattern.Compile(text)
	if !isText {
		err = errors.New(`matching takes a regular expression as text, as in matching("^utm_")`)
	}
	return Column{Name: text, Pattern: true, At: at}, ok && c.Check(argument.At, err)
}

func (c *Context) set(o Option, field reflect.Value, from item) bool {
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	value, ok := convert(from, field.Type())
	if !ok {
		c.Errorf(from.at, "%s cannot be %s; %s", o.Name, describe(from.value), o.advice())
		return false
	}
	if o.routing && value == "" {
		c.Errorf(from.at, "%s cannot be empty; give a subtable's name", o.Name)
		return false
	}
	if text, _ := value.(string); len(o.Choices) > 0 {
		choice := slices.IndexFunc(o.Choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if choice < 0 {
			c.Errorf(from.at, "%s cannot be %s; %s", o.Name, phrase.Quote(text), phrase.Suggest(text, o.Choices))
			return false
		}
		value = o.Choices[choice]
	}
	field.Set(reflect.ValueOf(value).Convert(field.Type()))
	return true
}
