// Package dsl compiles and runs weft scripts. It is the API for programs that embed weft.
//
// [Script.RunFiles] goes from file to file. [Script.Run] takes and gives streams, and [Script.Check] finds a
// script's errors without reading a row.
//
// [WithFunction] and [WithInstruction] add to the language, and importing package instructions/sql adds sql.
package dsl

import (
	"io"
	"os"
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

// Script is a parsed script. It may run any number of times, also at once.
type Script struct {
	Name, Source string

	extensions
	calls  []*spec.Call // nil for a statement that cannot be read
	errors Errors       // those that show without parameters or columns
}

// Compile parses a script and checks its syntax and the names of its instructions and options. The error is [Errors].
func Compile(name, source string, options ...Option) (*Script, error) {
	s := Parse(name, source, options...)
	return s, s.errors.Err()
}

// Parse is [Compile] for a caller that goes on to check or run the script. These then report the errors that Compile
// would, together with all others, so that a user sees them at once.
func Parse(name, source string, options ...Option) *Script {
	file := syntax.Parse(name, source)
	s := &Script{Name: name, Source: source, extensions: extend(options), errors: file.Errors}
	for _, written := range file.Statements {
		if len(s.errors)-len(file.Errors) >= diagnostic.Max {
			break
		}
		s.calls = append(s.calls, s.compile(written))
	}
	return s
}

// ReadFile is [Parse] for a file. It fails only if the file cannot be read.
func ReadFile(path string, options ...Option) (*Script, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	source, err := io.ReadAll(io.LimitReader(file, syntax.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, string(source), options...), nil
}

func (s *Script) compile(written *syntax.Statement) *spec.Call {
	if written.Err != nil {
		return nil
	}
	name := written.Name
	instruction, hint := s.instruction(name.Text)
	if instruction == nil {
		s.errors = append(s.errors, diagnostic.Errorf(name.At, "there is no instruction %s; %s", phrase.Quote(name.Text), hint))
		return nil
	}
	call := instruction.Match(written)
	s.errors = append(s.errors, call.Errors...)
	return call
}

// Streams returns the streams that the script reads with these parameters, each once, in the order of their use.
func (s *Script) Streams(params map[string]string) []string {
	binding := &spec.Binding{Scope: s.scope(Env{Params: params})}
	var names []string
	seen := map[string]bool{}
	for _, call := range s.calls {
		if call == nil {
			continue
		}
		for _, name := range binding.Context(call, nil).Streams() {
			if !seen[name.Source] {
				names, seen[name.Source] = append(names, name.Source), true
			}
		}
	}
	return names
}

// Uses reports whether the script calls an instruction.
func (s *Script) Uses(instruction string) bool {
	return slices.ContainsFunc(s.calls, func(c *spec.Call) bool { return c != nil && c.Spec.Name == instruction })
}
