// Package syntax reads and formats scripts.
//
// The grammar knows calls, arguments and brackets. It knows no instruction, and leaves what a value means to the
// expression package. Reading has three phases: the source is cut into tokens, the tokens into statements with
// balanced brackets, and each statement is parsed alone, so that one error does not hide the next.
package syntax

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The limits of a script.
const (
	MaxBytes = 1 << 20
	MaxDepth = 100
)

// File is a parsed script.
type File struct {
	// Statements has nil for each one that could not be parsed.
	Statements []*Call
	Comments   []lexer.Token
	Errors     []Error
}

// Error is a syntax error at a byte offset of the source.
type Error struct {
	Offset  int
	Message string
}

func errorAt(t lexer.Token, format string, args ...any) *Error {
	return &Error{t.Pos.Offset, fmt.Sprintf(format, args...)}
}

// Call is one statement.
type Call struct {
	Name      lexer.Token `parser:"@Name"`
	Arguments Group       `parser:"@@"`
}

// Group is arguments or list items in brackets.
type Group struct {
	Open  lexer.Token `parser:"@('(' | '[')"`
	Items []*Argument `parser:"@@*"`
	Close lexer.Token `parser:"@(')' | ']')"`
}

// Argument is a value, with the option or column that it is for, if any.
type Argument struct {
	Option *lexer.Token `parser:"( ( (?= Name '=') @Name"`
	Column []*Term      `parser:"  | (?= Column '=') @@ | (?= 'col' '(' Text ')' '=') @@ @@ )"`
	Equals *lexer.Token `parser:"  @'=' )?"`
	Value  []*Term      `parser:"@@+"`
	Comma  *lexer.Token `parser:"@','?"`
}

// terms returns all of the argument but its comma.
func (a *Argument) terms() []*Term {
	switch {
	case a.Option != nil:
		return slices.Concat([]*Term{{Token: a.Option}, {Token: a.Equals}}, a.Value)
	case a.Column != nil:
		return slices.Concat(a.Column, []*Term{{Token: a.Equals}}, a.Value)
	}
	return a.Value
}

// Term is a piece of a value: a token or a group.
type Term struct {
	Token *lexer.Token `parser:"  @(Name | Column | Text | Number | Operator)"`
	Group *Group       `parser:"| @@"`
}

func (t *Term) first() lexer.Token {
	if t.Group != nil {
		return t.Group.Open
	}
	return *t.Token
}

func (t *Term) last() lexer.Token {
	if t.Group != nil {
		return t.Group.Close
	}
	return *t.Token
}

// Span returns the byte offsets at which some terms start and end.
func Span(terms []*Term) (start, end int) {
	return terms[0].first().Pos.Offset, endOf(terms[len(terms)-1].last())
}

func endOf(t lexer.Token) int { return t.Pos.Offset + len(t.Value) }

var parser = sync.OnceValue(func() *participle.Parser[Call] {
	return participle.MustBuild[Call](participle.Lexer(definition()))
})

// Parse reads a script. The result holds every syntax error, and every statement that has none.
func Parse(source string) *File {
	file := &File{}
	if err := checkText(source); err != nil {
		file.Statements, file.Errors = []*Call{nil}, []Error{*err}
		return file
	}
	var tokens []lexer.Token
	tokens, file.Comments = tokenize(source)
	for len(tokens) > 0 {
		var call *Call
		n, err := measure(tokens)
		if err == nil {
			call, err = parseCall(tokens[:n])
		}
		if err != nil {
			call, file.Errors = nil, append(file.Errors, *err)
		}
		file.Statements, tokens = append(file.Statements, call), tokens[n:]
	}
	return file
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

func parseCall(tokens []lexer.Token) (*Call, *Error) {
	if err := checkCommas(tokens); err != nil {
		return nil, err
	}
	peeking, _ := lexer.Upgrade(&replay{tokens}) // replay never fails
	call, err := parser().ParseFromLexer(peeking)
	if err != nil {
		// The checks before name every fault that is known; participle's own words are those of its Go types.
		return nil, errorAt(tokens[0], "this statement cannot be read; write it as name(value, option = value)")
	}
	return call, nil
}
