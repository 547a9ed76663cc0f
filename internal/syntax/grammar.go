package syntax

import (
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Call is one statement.
type Call struct {
	Name      lexer.Token `parser:"@Name '('"`
	Arguments []Argument  `parser:"@@* ')'"`
}

// Argument is a value, with the option or column that it is for, if any.
type Argument struct {
	Option Target `parser:"( (?= Name '=') @@ '='"`
	Column Target `parser:"| (?= Column '=' | 'col' '(' Text ')' '=') @@ '=' )?"`
	Value  Value  `parser:"@@ ','?"`
}

var parser = sync.OnceValue(func() *participle.Parser[Call] {
	return participle.MustBuild[Call](participle.Lexer(definition()))
})

// Span is the byte offsets at which a piece of the source starts and ends. It is zero for a piece that is left out.
type Span struct{ Start, End int }

// Target is what stands before an argument's equals sign.
type Target struct{ Span }

// Parse implements [participle.Parseable].
func (t *Target) Parse(code *lexer.PeekingLexer) error { return t.takeUntil("=", code) }

// Value is the tokens of an expression. It has no tree here, so that a long list costs no more than its tokens.
type Value struct{ Span }

// Parse implements [participle.Parseable].
func (v *Value) Parse(code *lexer.PeekingLexer) error { return v.takeUntil(",", code) }

// takeUntil takes the tokens up to the next stop that is outside brackets, or to the end of the call.
func (s *Span) takeUntil(stop string, code *lexer.PeekingLexer) error {
	s.Start = code.Peek().Pos.Offset
	for depth := 0; depth > 0 || code.Peek().Value != stop && !isClose(*code.Peek()); {
		t := *code.Next()
		s.End = endOf(t)
		if isOpen(t) {
			depth++
		} else if isClose(t) {
			depth--
		}
	}
	if s.End == 0 {
		return participle.NextMatch
	}
	return nil
}
