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

func tokenize(source string) (code, comments []lexer.Token) {
	stream, _ := definition().LexString("", source)
	all, _ := lexer.ConsumeAll(stream)
	for _, t := range all {
		switch t.Type {
		case space, lexer.EOF:
		case comment:
			comments = append(comments, t)
		default:
			code = append(code, t)
		}
	}
	return code, comments
}

// replay is a lexer that hands out tokens which are already cut.
type replay struct{ tokens []lexer.Token }

func (r *replay) Next() (lexer.Token, error) {
	if len(r.tokens) == 0 {
		return lexer.Token{Type: lexer.EOF}, nil
	}
	next := r.tokens[0]
	r.tokens = r.tokens[1:]
	return next, nil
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
