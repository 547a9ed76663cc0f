package spec

import (
	"strings"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/expression"
)

// Value binds a formula of any type. After a fault it returns a stand-in, never nil.
func (c *Context) Value(h table.Header, f Formula) *expression.Program {
	return c.bind(h, f, (*expression.Expression).Bind)
}

// Condition is [Context.Value] for a formula that is read as true or false.
func (c *Context) Condition(h table.Header, f Formula) *expression.Program {
	return c.bind(h, f, (*expression.Expression).BindCondition)
}

// Number is [Context.Value] for a formula that is read as a number.
func (c *Context) Number(h table.Header, f Formula) *expression.Program {
	return c.bind(h, f, (*expression.Expression).BindNumber)
}

type binder func(*expression.Expression, table.Header, *expression.Scope) (*expression.Program, error)

func (c *Context) bind(h table.Header, f Formula, bind binder) *expression.Program {
	if c.call.isBroken(f.At) {
		c.guess(f)
	}
	program, err := bind(f.Expression, h, c.Scope)
	if err != nil {
		c.Fail(f, err)
	}
	return program
}

// CheckUnbound records what faults it can of a call that cannot be bound, for lack of columns or of sound options.
func (c *Context) CheckUnbound() {
	c.checkStreams()
	var formulas []Formula
	for _, o := range c.call.options {
		if a := c.call.given[o.Name]; a != nil && o.kind == formulaType {
			formulas = append(formulas, a.formula())
		}
	}
	for _, assignment := range c.call.assignments {
		formulas = append(formulas, assignment.Value)
	}
	for _, f := range formulas {
		if err := f.Expression.Check(c.Scope); err != nil {
			c.Fail(f, err)
		}
	}
}

// Fail records the errors of a formula at their places. Those of a formula that reads a column made by a faulty
// one are left out, since they may only follow from that column's type being unknown.
func (c *Context) Fail(f Formula, err error) {
	defer c.guess(f)
	for _, rest := range strings.Split(f.Source, "{")[1:] {
		if name, _, _ := strings.Cut(rest, "}"); c.binding.guessed[name] {
			c.failed = true
			return
		}
	}
	c.record(faultsOf(f.At, err)...)
}

func (c *Context) guess(f Formula) {
	if f.target == "" {
		return
	}
	if c.binding.guessed == nil {
		c.binding.guessed = map[string]bool{}
	}
	c.binding.guessed[f.target] = true
}
