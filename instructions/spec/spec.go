// Package spec is what an instruction is declared with.
//
// An instruction is a [Spec] and a struct of options. Argument binding, the check, the help text and the reference
// page all come from these two. A field becomes an option through its tags:
//
//	Keys []spec.Column `option:"keys,required" help:"The columns to sort by."`
//	Keep string        `option:"keep" choices:"first|last" help:"Which row of a key stays."`
//
// After the name may come "required", and "stream" for an option that names streams, by which a project orders its
// fetches. The types are string kinds, bool, int, int64, time.Duration and [Column], pointers to and slices of
// these, [Formula], and a slice of [Assignment]. Embedded structs are flattened.
package spec

import (
	"sync"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/syntax"
)

// Spec declares an instruction.
type Spec struct {
	Name string
	// Summary is one sentence. Details, which may be empty, is Markdown.
	Summary, Details string
	// Leading is how many options may be given without their names. Assignments do not count.
	Leading int
	Example Example
	// New returns a pointer to the options struct, with the defaults set.
	New func() Options

	// NoRows marks an instruction that leaves every table alone, and so takes neither subtable nor into.
	NoRows bool
	// Source marks an instruction that reads no table and needs into.
	Source bool

	declare sync.Once
	options []Option
}

// Example shows an instruction at work, and runs as a test. The tables are CSV.
type Example struct {
	Script, Input string
	Streams       map[string]string
	// Earlier is an earlier extract of the same stream.
	Earlier string
	Want    string
}

// Options are the arguments of one call.
type Options interface {
	// Bind returns the node that makes the result of the call, or nil if its columns are not known. It reads no
	// row. Errors go to the context; then the node never runs, and only its header is used, to check the
	// statements that follow.
	Bind(c *Context, in *Node) *Node
}

// Checker is [Options] that can find errors while the input's columns are not known.
// Check is then called in place of Bind.
type Checker interface{ Check(c *Context) }

// Position is the piece of a script that an error is about.
type Position = diagnostic.Span

// Node is a table of a plan. Its Header has the columns.
type Node = plan.Node

// Column is a column as a script refers to it.
type Column struct {
	Name string
	// Index counts if ByIndex is set: 0 is the first column and -1 the last.
	Index   int
	ByIndex bool
	// Pattern is set if the script wrote matching(Name). Only a list has such a column; see [Context.Expand].
	Pattern bool
	At      Position
}

// IsSet reports whether the script gave the column.
func (c Column) IsSet() bool { return c != Column{} }

// Formula is a value that is worked out for each row.
type Formula struct {
	Expression *syntax.Node
	At         Position
}

// IsSet reports whether the script gave the formula.
func (f Formula) IsSet() bool { return f.Expression != nil }

// Assignment is an argument of the form {Name} = value.
type Assignment struct {
	Name  string
	At    Position
	Value Formula
}

// Routing is the options that say which tables an instruction reads and replaces.
type Routing struct {
	Subtable string `option:"subtable" help:"Work on this subtable. If it does not exist yet, read the extract and make it."`
	Into     string `option:"into" help:"Send the result to this subtable, or to \"main\", and leave the input as it was."`
}

// Extracts is the options that narrow which extracts of a stream are read. Embed it.
type Extracts struct {
	IncludeTags    []string `option:"include_tags" help:"Use every extract that has any of these tags, whatever its date."`
	ExcludeTags    []string `option:"exclude_tags" help:"Never use an extract that has any of these tags."`
	IgnoreJoinDate bool     `option:"ignore_join_date" help:"Also consider extracts dated after the current one."`
	History        *bool    `option:"history" help:"Set it to false to read a stream with a history as its pulls came."`
	MissingColumns string   `option:"missing_columns" choices:"fail|empty" help:"What to do if a later one of several extracts lacks a column, and one that some lack is used."`
}

// Choice returns the options as the store takes them.
func (e Extracts) Choice(all bool) extracts.Choice {
	return extracts.Choice{
		All: all, IncludeTags: e.IncludeTags, ExcludeTags: e.ExcludeTags, IgnoreDate: e.IgnoreJoinDate,
		Pull: e.History != nil && !*e.History, EmptyIfMissing: e.MissingColumns == "empty",
	}
}
