package spec

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression/pattern"
	"github.com/weft/weft/internal/phrase"
)

// Column returns the position of a column, or 0 after recording an error.
func (c *Context) Column(h engine.Header, column Column) int {
	position, _ := c.Find(h, column)
	return position
}

// Find is [Context.Column] that also says whether the column exists.
func (c *Context) Find(h engine.Header, column Column) (int, bool) {
	if c.binding.Full() {
		c.failed = true
		return 0, false
	}
	position, err := c.position(h, column)
	return position, c.Check(cmp.Or(column.At, c.call.At), err)
}

func (c *Context) position(h engine.Header, column Column) (int, error) {
	switch {
	case !column.ByIndex:
		return c.Scope.Columns.Find(h, column.Name)
	case column.Index < -len(h) || column.Index >= len(h):
		return 0, fmt.Errorf("there is no column at position %d; give 0 to %d, or -1 to -%d from the end",
			column.Index, len(h)-1, len(h))
	}
	return (column.Index + len(h)) % len(h), nil
}

// Expand replaces each pattern of a list with the columns whose names it matches, but for those that the list has
// already. As with a name, letter case counts only if some column matches with it. To match none is an error.
func (c *Context) Expand(h engine.Header, columns []Column) []Column {
	if !slices.ContainsFunc(columns, func(column Column) bool { return column.Pattern }) {
		return columns
	}
	listed := map[string]bool{}
	for _, column := range columns {
		if position, err := c.position(h, column); err == nil && !column.Pattern {
			listed[h[position].Name] = true
		}
	}
	var expanded []Column
	for _, column := range columns {
		if !column.Pattern {
			expanded = append(expanded, column)
			continue
		}
		names := namesMatching(h, column.Name)
		if len(names) == 0 {
			names = namesMatching(h, "(?i)"+column.Name)
		}
		if len(names) == 0 {
			c.Errorf(column.At, "no column matches %s; %s", phrase.Quote(column.Name), phrase.Suggest(column.Name, h.Names()))
		}
		for _, name := range names {
			if !listed[name] {
				expanded, listed[name] = append(expanded, Column{Name: name, At: column.At}), true
			}
		}
	}
	return expanded
}

func namesMatching(h engine.Header, text string) []string {
	p, err := pattern.Compile(text)
	return slices.DeleteFunc(h.Names(), func(name string) bool { return err != nil || !p.Matches(name) })
}

// Columns is [Context.Column] for each column, after [Context.Expand].
func (c *Context) Columns(h engine.Header, columns []Column) []int {
	columns = c.Expand(h, columns)
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = c.Column(h, column)
	}
	return positions
}

// DistinctColumns is [Context.Columns] for a list that may name each column only once. It leaves out wrong ones.
func (c *Context) DistinctColumns(h engine.Header, columns []Column) []int {
	positions, seen := make([]int, 0, len(columns)), make([]bool, len(h))
	for _, column := range c.Expand(h, columns) {
		switch position, ok := c.Find(h, column); {
		case !ok:
		case seen[position]:
			c.Errorf(column.At, "column %s is listed twice; remove one", phrase.Quote(h[position].Name))
		default:
			positions, seen[position] = append(positions, position), true
		}
	}
	return positions
}

// NewColumn returns the header with one more column, and records an error if the name is not free.
func (c *Context) NewColumn(h engine.Header, at Position, field engine.Field) engine.Header {
	if field.Name == "" {
		c.Errorf(at, "a column's name cannot be empty; give it one")
		return h.With(field)
	}
	longer, ok := c.WithColumn(h, field)
	if !ok {
		c.Errorf(at, "column %s exists already; choose another name for the new one", phrase.Quote(field.Name))
	}
	return longer
}

// NewColumns is [Context.NewColumn] for an option that lists the names of untyped columns.
func (c *Context) NewColumns(h engine.Header, names []string) engine.Header {
	for i, name := range names {
		h = c.NewColumn(h, c.At(&names[i]), engine.Field{Name: name})
	}
	return h
}

// WithColumn is [Context.NewColumn] that records no error. If the name is taken, it returns h and false.
func (c *Context) WithColumn(h engine.Header, field engine.Field) (engine.Header, bool) {
	g := &c.binding.grown
	if len(h) == 0 || len(h) != len(g.fields) || &h[0] != &g.fields[0] {
		g.fields, g.names = slices.Clone(h), make(map[string]bool, len(h))
		for _, field := range h {
			g.names[field.Name] = true
		}
	}
	if g.names[field.Name] {
		return h, false
	}
	g.fields, g.names[field.Name] = append(g.fields, field), true
	return slices.Clip(g.fields), true
}

// growingHeader is the header that got a column last. If it gets the next one too, the two share their memory, so
// that adding n columns takes n steps and not n².
type growingHeader struct {
	fields engine.Header
	names  map[string]bool
}
