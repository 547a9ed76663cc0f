package spec

import (
	"errors"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
)

// Value binds a formula of any type. After an error it returns a stand-in, never nil.
func (c *Context) Value(h engine.Header, f Formula) *expression.Program {
	program, err := expression.Bind(f.Expression, h, c.Scope)
	c.Check(f.At, err)
	return program
}

// Condition is [Context.Value] for a formula that is read as true or false.
func (c *Context) Condition(h engine.Header, f Formula) *expression.Program {
	program, err := expression.BindCondition(f.Expression, h, c.Scope)
	c.Check(f.At, err)
	return program
}

// Number is [Context.Value] for a formula that is read as a number.
func (c *Context) Number(h engine.Header, f Formula) *expression.Program {
	program, err := expression.BindNumber(f.Expression, h, c.Scope)
	c.Check(f.At, err)
	return program
}

// Constant works out a formula that must be the same for all rows, and reports whether it could. A parameter comes as text.
func (c *Context) Constant(f Formula) (value any, ok bool) {
	value, err := expression.Constant(f.Expression, c.Scope)
	if text, isText := asText(value); isText {
		value = text
	}
	return value, c.Check(f.At, err)
}

// Check reports whether err is nil, and records it if not. The errors of a formula have places of their own.
func (c *Context) Check(at Position, err error) bool {
	if list, ok := errors.AsType[diagnostic.List](err); ok {
		c.record(list...)
	} else if err != nil {
		c.Errorf(at, "%v", err)
	}
	return err == nil
}

// CheckUnbound records what errors it can of a call that cannot be bound, for lack of columns or of sound options.
func (c *Context) CheckUnbound() {
	for at, name := range c.Streams {
		// Errors other than an unknown name depend on the options, and so wait until the call is bound.
		if !extracts.IsPattern(name) {
			_, _ = c.choose(at, name, extracts.Choice{})
		}
	}
	c.CheckFormulas()
}

// CheckFormulas records the errors that the call's formulas have with any columns.
func (c *Context) CheckFormulas() {
	for _, o := range c.call.Spec.Options() {
		if f := c.call.given[o.Name]; f.IsSet() && o.kind == formulaType {
			c.Check(f.At, expression.Check(f.Expression, c.Scope))
		}
	}
	for _, a := range c.call.assignments {
		c.Check(a.At, expression.Check(a.Value.Expression, c.Scope))
	}
}
