// Package syntax reads and formats scripts.
//
// The grammar knows calls and arguments. It knows no instruction, and leaves what is within a value to the
// expression package. Reading has three phases: the source is cut into tokens, the tokens into statements with
// balanced brackets, and each statement is parsed alone, so that one error does not hide the next.
package syntax

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The limits of a script.
const (
	MaxBytes = 1 << 20
	MaxDepth = 100
	// MaxErrors is how many errors are worth finding at once.
	MaxErrors = 100
)

// File is a parsed script.
type File struct {
	// Statements has nil for each one that could not be parsed.
	Statements []*Call
	Errors     []Error

	source string
}

// Error is a syntax error at a byte offset of the source.
type Error struct {
	Offset  int
	Message string
}

func errorAt(t lexer.Token, format string, args ...any) *Error {
	return &Error{t.Pos.Offset, fmt.Sprintf(format, args...)}
}

// Parse reads a script. The result holds the syntax errors, and every statement that has none.
func Parse(source string) *File {
	file := &File{source: source}
	if err := checkText(source); err != nil {
		file.add(nil, err)
		return file
	}
	script := tokenize(source)
	for start := 0; start < len(script.code) && len(file.Errors) < MaxErrors; {
		n, err := measure(script.code[start:])
		if err != nil {
			file.add(nil, err)
		} else {
			file.add(script.parseCall(start, n))
		}
		start += n
	}
	return file
}

func (f *File) add(call *Call, err *Error) {
	f.Statements = append(f.Statements, call)
	if err != nil {
		f.Errors = append(f.Errors, *err)
	}
}

func checkText(source string) *Error {
	if len(source) > MaxBytes {
		return &Error{0, "a script may have at most 1 MiB; if this is one, split it or move its data into a stream"}
	}
	for offset, r := range source {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(source[offset:], string(utf8.RuneError)) {
			return &Error{offset, "this is not UTF-8 text; if the file is a script, save it as UTF-8"}
		}
	}
	return nil
}

// parseCall reads the statement of n tokens from start on. Its brackets are balanced.
func (s *tokens) parseCall(start, n int) (*Call, *Error) {
	if err := checkCommas(s.code[start : start+n]); err != nil {
		return nil, err
	}
	for s.reader.Cursor() < start {
		s.reader.Next()
	}
	call, err := parser().ParseFromLexer(s.reader, participle.AllowTrailing(true))
	if err != nil {
		// The checks before name every fault that is known; participle's own words are those of its Go types.
		return nil, errorAt(s.code[start], "this statement cannot be read; write it as name(value, option = value)")
	}
	return call, nil
}
