package syntax

import (
	"slices"
	"sync"

	"github.com/alecthomas/participle/v2/lexer"
)

// The first rule that matches wins. The last takes any character, so that lexing never fails.
var rules = []lexer.SimpleRule{
	{Name: "Space", Pattern: `[\s\p{Z}\x{FEFF}]+`},
	{Name: "Comment", Pattern: `#[^\r\n]*`},
	{Name: "Bracket", Pattern: `[()\[\],]`},
	{Name: "Name", Pattern: `[\pL_$][\pL\pN_$]*`},
	{Name: "Number", Pattern: `(?:\d[\d_]*(?:\.\d[\d_]*)?|\.\d[\d_]*)(?:[eE][-+]\d)?\w*`},
	{Name: "Column", Pattern: `\{[^}\r\n]*\}`},
	{Name: "Text", Pattern: `"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "(?:`[^`]*`)+"},
	{Name: "Unclosed", Pattern: "[{\"'`][^\n]*"},
	{Name: "Operator", Pattern: `[=!<>]=|\*\*|//|\?\?|\?\.|\.\.|&&|\|\||(?s:.)`},
}

// The lexer numbers its rules downwards from the end-of-file token.
const (
	space = lexer.EOF - 1 - iota
	comment
	bracket
	name
	number
	column
	text
	unclosed
	operator
)

var definition = sync.OnceValue(func() *lexer.StatefulDefinition { return lexer.MustSimple(rules) })

// tokens is a script cut into tokens.
type tokens struct {
	code, comments []lexer.Token
	reader         *lexer.PeekingLexer // of the code
}

func tokenize(source string) *tokens {
	// Neither can fail, since some rule matches any text.
	all, _ := definition().LexString("", source)
	code := &codeLexer{Lexer: all}
	reader, _ := lexer.Upgrade(code)
	return &tokens{reader.Range(0, code.count), code.comments, reader}
}

// codeLexer drops spaces, and sets comments aside.
type codeLexer struct {
	lexer.Lexer
	count    lexer.RawCursor
	comments []lexer.Token
}

func (l *codeLexer) Next() (lexer.Token, error) {
	for {
		t, err := l.Lexer.Next()
		switch {
		case err != nil || t.EOF():
			return t, err
		case t.Type == comment:
			l.comments = append(l.comments, t)
		case t.Type != space:
			l.count++
			return t, nil
		}
	}
}

// The operators that are words.
var (
	logicWords = []string{"and", "or", "not", "in", "is", "if", "else"}
	textWords  = []string{"matches", "contains", "startsWith", "endsWith"}
)

func isOpen(t lexer.Token) bool  { return t.Value == "(" || t.Value == "[" }
func isClose(t lexer.Token) bool { return t.Value == ")" || t.Value == "]" }

// endsOperand reports whether a value could end with the token.
func endsOperand(t lexer.Token) bool {
	if t.Type == name {
		return !slices.Contains(logicWords, t.Value) && !slices.Contains(textWords, t.Value)
	}
	return t.Type == number || t.Type == column || t.Type == text || isClose(t)
}

// lastLine returns the line on which a token ends.
func lastLine(t lexer.Token) int {
	end := t.Pos
	end.Advance(t.Value)
	return end.Line
}

func endOf(t lexer.Token) int { return t.Pos.Offset + len(t.Value) }
