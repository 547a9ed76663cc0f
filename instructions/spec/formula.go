package spec

import (
	"errors"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
)

// Value binds a formula of any type. After an error it returns a stand-in, never nil.
func (c *Context) Value(h engine.Header, f Formula) *expression.Program {
	program, err := f.Expression.Bind(h, c.Scope)
	c.Check(f, err)
	return program
}

// Condition is [Context.Value] for a formula that is read as true or false.
func (c *Context) Condition(h engine.Header, f Formula) *expression.Program {
	program, err := f.Expression.BindCondition(h, c.Scope)
	c.Check(f, err)
	return program
}

// Number is [Context.Value] for a formula that is read as a number.
func (c *Context) Number(h engine.Header, f Formula) *expression.Program {
	program, err := f.Expression.BindNumber(h, c.Scope)
	c.Check(f, err)
	return program
}

// Check records the errors of a formula, if there are any, at their places.
func (c *Context) Check(f Formula, err error) {
	if list, ok := errors.AsType[diagnostic.List](err); ok {
		c.record(list...)
	} else if err != nil {
		c.Errorf(f.At, "%v", err)
	}
}

// CheckUnbound records what errors it can of a call that cannot be bound, for lack of columns or of sound options.
func (c *Context) CheckUnbound() {
	c.checkStreams()
	c.CheckFormulas()
}

// CheckFormulas records the errors that the call's formulas have with any columns.
func (c *Context) CheckFormulas() {
	for _, o := range c.call.Spec.Options() {
		if f := c.call.given[o.Name]; f.IsSet() && o.kind == formulaType {
			c.Check(f, f.Expression.Check(c.Scope))
		}
	}
	for _, a := range c.call.assignments {
		c.Check(a.Value, a.Value.Expression.Check(c.Scope))
	}
}
