// Package dsl compiles and runs weft scripts. It is the API for programs that embed weft.
//
// [Script.RunFiles] goes from file to file. [Script.Run] takes and gives streams, and [Script.Check] finds a
// script's errors without reading a row.
//
// [WithFunction] and [WithInstruction] add to the language, and importing package instructions/sql adds sql.
// [WithImports] says where a script's imports come from.
package dsl

import (
	"slices"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/syntax"
)

// Script is a parsed script. It may run any number of times, also at once.
type Script struct {
	Name, Source string

	// What its options add.
	functions    map[string]expression.Function
	instructions map[string]*spec.Spec
	load         func(name string) (string, error)

	calls  []*spec.Call // nil for a statement that cannot be read
	errors Errors       // those that show without parameters or columns

	imports []extracts.Script
	defined definitions
	scopes  spec.Scopes
	// sources has each statement by the place of its name, as the call that it is in sees that.
	sources map[diagnostic.Span]*syntax.Statement
	length  int // of its text, with the definitions written out
}

// Compile parses a script and checks its syntax and the names of its instructions and options. The error is [Errors].
func Compile(name, source string, options ...Option) (*Script, error) {
	s := Parse(name, source, options...)
	return s, s.Err()
}

// Parse is [Compile] for a caller that goes on to check or run the script. These then report the errors that Compile
// would, together with all others, so that a user sees them at once.
func Parse(name, source string, options ...Option) *Script {
	s := &Script{
		Name: name, Source: source, functions: map[string]expression.Function{}, instructions: map[string]*spec.Spec{},
		scopes: spec.Scopes{}, sources: map[diagnostic.Span]*syntax.Statement{},
	}
	for _, option := range options {
		option(s)
	}
	compile(s)
	return s
}

// ReadFile is [Parse] for a file, with the files that it imports. It fails only if the script itself cannot be read.
func ReadFile(path string, options ...Option) (*Script, error) {
	source, err := ReadSource(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, source, append([]Option{WithImports(ReadSource)}, options...)...), nil
}

// Err returns the error that [Compile] would.
func (s *Script) Err() error { return s.errors.Err() }

// Streams returns the streams that the script reads with these parameters, each once, in the order of their use.
// Those of load and append may be patterns, such as "*_google".
func (s *Script) Streams(params map[string]string) []string {
	binding := &spec.Binding{Scope: s.scope(Env{Params: params})}
	var names []string
	for _, call := range s.calls {
		if call == nil {
			continue
		}
		for _, name := range binding.Context(call, nil).Streams {
			names = append(names, name)
		}
	}
	return unique(names)
}

// Uses reports whether the script calls an instruction.
func (s *Script) Uses(instruction string) bool {
	return slices.ContainsFunc(s.calls, func(c *spec.Call) bool { return c != nil && c.Spec.Name == instruction })
}
