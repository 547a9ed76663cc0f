// Package dsl compiles and runs weft scripts. It is the API for programs that embed weft.
//
// [Script.RunFiles] goes from file to file. [Script.Run] takes and gives streams, and [Script.Check] finds a
// script's errors without reading a row.
//
// [WithFunction] and [WithInstruction] add to the language, and importing package instructions/sql adds sql.
package dsl

import (
	"fmt"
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
	statements []statement
	source     *diagnostic.Source
	errors     Errors // those that show without parameters or columns
}

type statement struct {
	call *spec.Call // nil if the statement could not be read
	line int
}

// Compile parses a script and checks its syntax and the names of its instructions and options. The error is [Errors].
func Compile(name, source string, options ...Option) (*Script, error) {
	s := Parse(name, source, options...)
	return s, s.errors.Err()
}

// Parse is [Compile] for a caller that goes on to check or run the script. These then report the errors that Compile
// would, together with all others, so that a user sees them at once.
func Parse(name, source string, options ...Option) *Script {
	s := &Script{Name: name, Source: source, extensions: extend(options), source: &diagnostic.Source{Name: name, Text: source}}
	file := syntax.Parse(source)
	s.errors = s.syntaxErrors(file.Errors)
	for _, call := range file.Statements {
		if len(s.errors)-len(file.Errors) >= diagnostic.Max {
			break
		}
		s.statements = append(s.statements, s.compile(call))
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

func (s *Script) span(start, end int) diagnostic.Span {
	return diagnostic.Span{Source: s.source, Start: int32(start), End: int32(end)}
}

func (s *Script) syntaxErrors(errs []syntax.Error) Errors {
	var all Errors
	for _, err := range errs {
		all = append(all, diagnostic.Errorf(s.span(err.Offset, err.Offset), "%s", err.Message))
	}
	return all
}

func (s *Script) compile(call *syntax.Call) statement {
	if call == nil {
		return statement{}
	}
	name, at := call.Name.Value, s.span(call.Name.Pos.Offset, call.Name.Pos.Offset)
	instruction, hint := s.instruction(name)
	if instruction == nil {
		message := fmt.Sprintf("there is no instruction %s; %s", phrase.Quote(name), hint)
		s.errors = append(s.errors, diagnostic.Errorf(at, "%s", message))
		return statement{}
	}
	arguments := make([]spec.Argument, len(call.Arguments))
	for i, a := range call.Arguments {
		arguments[i] = spec.Argument{
			Option: s.text(a.Option.Span), Column: s.text(a.Column.Span), Value: s.text(a.Value.Span),
		}
	}
	matched := instruction.Match(at, arguments)
	s.errors = append(s.errors, matched.Errors...)
	return statement{matched, call.Name.Pos.Line}
}

func (s *Script) text(span syntax.Span) spec.Text {
	return spec.Text{Source: s.Source[span.Start:span.End], At: s.span(span.Start, span.End)}
}

// Streams returns the streams that the script reads with these parameters, each once, in the order of their use.
func (s *Script) Streams(params map[string]string) []string {
	binding := &spec.Binding{Scope: s.scope(Env{Params: params})}
	var names []string
	seen := map[string]bool{}
	for _, st := range s.statements {
		if st.call == nil {
			continue
		}
		for _, name := range binding.Context(st.call, nil).Streams() {
			if !seen[name.Source] {
				names, seen[name.Source] = append(names, name.Source), true
			}
		}
	}
	return names
}

// Uses reports whether the script calls an instruction.
func (s *Script) Uses(instruction string) bool {
	return slices.ContainsFunc(s.statements, func(st statement) bool {
		return st.call != nil && st.call.Spec.Name == instruction
	})
}
