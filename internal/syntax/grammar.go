package syntax

import (
	"errors"
	"io"
	"sync"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// callRule is the grammar of a statement.
type callRule struct {
	Name      []lexer.Token  `parser:"@Name '('"`
	Arguments []argumentRule `parser:"@@* ')'"`
}

type argumentRule struct {
	Target []lexer.Token `parser:"( (?= ('col':Name Brackets? | Name | Column) '=') @( ~'=' Brackets? '=' ) )?"`
	Value  valueRule     `parser:"@@ ','?"`
}

// valueRule is the range of tokens that goes to expr's parser.
type valueRule struct{ from, to int }

// Parse implements [participle.Parseable].
func (v *valueRule) Parse(tokens *lexer.PeekingLexer) error {
	v.from = tokens.Peek().Pos.Offset
	for !tokens.Peek().EOF() && tokens.Peek().Type != afterValue {
		tokens.Next()
	}
	if v.to = tokens.Peek().Pos.Offset; v.to == v.from {
		return participle.NextMatch
	}
	return nil
}

// Without lookahead the grammar never backs up, so its error is at the first token that does not fit.
var grammar = sync.OnceValue(func() *participle.Parser[callRule] {
	return participle.MustBuild[callRule](participle.Lexer(&feed{}), participle.UseLookahead(0))
})

// The grammar's types of token, beside those that are a [Kind].
const (
	brackets   = lexer.TokenType(Comment) + 1 + iota // a pair within a value, with all that it holds
	afterValue                                       // a comma, the call's closing bracket, or a token that lacks the comma before it
)

// feed hands a statement's tokens to participle. The offset of each is its index among them.
type feed struct {
	tokens []Token
	next   int
}

func (*feed) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF": lexer.EOF, "Name": lexer.TokenType(Name), "Column": lexer.TokenType(Column),
		"Brackets": brackets,
	}
}

func (f *feed) Lex(string, io.Reader) (lexer.Lexer, error) { return f, nil }

func (f *feed) Next() (lexer.Token, error) {
	i := f.next
	if i == len(f.tokens) {
		return lexer.EOFToken(lexer.Position{Offset: i}), nil
	}
	t := f.tokens[i]
	next := lexer.Token{Type: lexer.TokenType(t.Kind), Value: t.Text, Pos: lexer.Position{Offset: i}}
	switch f.next++; {
	case i > 1 && t.opens():
		next.Type, f.next = brackets, i+len(group(f.tokens[i:]))
	case t.is(",", ")"), i > 1 && missingComma(f.tokens, i) != "":
		next.Type = afterValue
	}
	return next, nil
}

// parseCall fills in a statement's name and arguments from these of its tokens, as far as they fit the grammar.
func (f *File) parseCall(s *Statement, tokens []Token) {
	fed, _ := lexer.Upgrade(&feed{tokens: tokens}) // a feed never fails
	call, err := grammar().ParseFromLexer(fed)
	if tokens[0].Kind == Name {
		s.Name = f.node(Name, tokens[0])
	}
	s.Arguments = make([]Argument, len(call.Arguments))
	for i, rule := range call.Arguments {
		a := &s.Arguments[i]
		if n := len(rule.Target); n > 0 {
			first, equals := rule.Target[0].Pos.Offset, rule.Target[n-1].Pos.Offset
			if equals == first+1 && tokens[first].Kind == Name {
				a.Option = f.node(Name, tokens[first])
			} else {
				a.Column, a.Errors = f.expression(tokens[first:equals])
			}
			if rule.Value == (valueRule{}) { // name = )
				a.Value = f.node(Broken, Token{Start: tokens[equals].End()})
				continue
			}
		}
		value, errs := f.expression(tokens[rule.Value.from:rule.Value.to])
		a.Value, a.Errors = value, append(a.Errors, errs...)
	}
	if refusal, ok := errors.AsType[participle.Error](err); ok && s.Err == nil {
		s.Err = f.explain(tokens, refusal)
	}
}
