package spec

import (
	"fmt"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/subtable"
)

// Binding is what the statements of a script share while they are bound, one after another.
type Binding struct {
	Scope *expression.Scope
	// Catalog may be nil: then the script has no streams to read.
	Catalog extracts.Catalog
	// Input is what the first script started from, or nil if its columns are not known.
	Input  *Node
	Tables *subtable.Set
	Scopes Scopes
	// Lost says that a statement could not be read, so that tables may exist which Tables lacks.
	Lost bool

	Errors diagnostic.List
	// Unavailable is the streams that are named rightly and cannot be read.
	Unavailable []Unavailable
	// Tags is true for a tag that the extract gets, and false for one that it loses.
	Tags map[string]bool
	// Extracts has the extract whose rows a node stands for.
	Extracts map[*Node]extracts.Used

	grown growingHeader
}

// Full reports whether there are as many errors as will be reported.
func (b *Binding) Full() bool { return len(b.Errors) >= diagnostic.Max }

// Unavailable is the reason why a stream cannot be read.
type Unavailable struct {
	At  Position
	Err error
}

// Context is what an instruction is bound with. It gathers errors, so that all are reported at once.
type Context struct {
	Scope *expression.Scope
	// Report is the step's part of the run's report.
	Report *Report
	// Unmatched is set if a join of this step is asked for its unmatched keys.
	Unmatched *UnmatchedKeys

	binding *Binding
	call    *Call
	places  map[any]Position // by pointer to an option's field or list element
	failed  bool
}

// Context returns the context for one statement.
func (b *Binding) Context(call *Call, report *Report) *Context {
	return &Context{
		Scope: b.Scope, Report: report,
		binding: b, call: call, places: map[any]Position{}, failed: len(call.Errors) > 0,
	}
}

// Errorf records an error of the script. The message should end with what to do.
func (c *Context) Errorf(at Position, format string, args ...any) {
	c.record(diagnostic.Errorf(at, format, args...))
}

func (c *Context) record(errs ...*diagnostic.Diagnostic) {
	c.failed = true
	for _, err := range errs {
		if !c.call.broken[startOf(err.Span)] && !c.binding.Full() {
			c.binding.Errors = append(c.binding.Errors, err)
		}
	}
}

// Notef adds a line to the step's report.
func (c *Context) Notef(format string, args ...any) {
	c.Report.Notes = append(c.Report.Notes, fmt.Sprintf(format, args...))
}

// Failed reports whether the statement has an error so far.
func (c *Context) Failed() bool { return c.failed }

// At returns where an option's value was written, given a pointer to its field or to an element of its list. For
// nil, or an option that was left out, it returns the place of the call.
func (c *Context) At(field any) Position {
	if at, ok := c.places[field]; ok {
		return at
	}
	return c.call.At
}

// SetTag has the extract get or lose a tag when it is committed.
func (c *Context) SetTag(name string, present bool) { c.binding.Tags[name] = present }
