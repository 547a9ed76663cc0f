// Package syntax reads a script into one tree, which the checker and the formatter share.
//
// Reading takes time and memory in proportion to the script, and goes in four steps:
//
//  1. The lexer (lexer.go) cuts the text into tokens, and sets the comments aside. It never fails.
//  2. The tokens are cut into statements by matching brackets (statement.go). After an error, reading starts again at
//     the next line that looks like a statement, so that one error does not hide the next. An import and a definition
//     are told by their first word (definition.go).
//  3. participle's grammar finds each statement's name and arguments (grammar.go).
//  4. expr's parser builds each argument's expression (translate.go and expression.go).
//
// Every token belongs to one statement, and nothing is dropped: a statement that cannot be read stays in the tree with
// its error, and a value that cannot be read is a [Broken] node. The package knows no instruction and no function.
package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/diagnostic"
)

// The limits of a script.
const (
	MaxBytes = 1 << 20
	MaxDepth = 100
	// MaxOperations is the most that an expression may have, since the results of each stay until its batch is done.
	MaxOperations = 10_000
)

// File is a parsed script.
type File struct {
	Source     *diagnostic.Source
	Statements []*Statement
	Comments   []Token
	// Errors has the Err of each broken statement, also within definitions. Reading stops at [diagnostic.Max] of them.
	Errors diagnostic.List
}

// Statement is a call of an instruction, an import or a definition. If Err is set, its other parts are what could be
// read, and may be nil.
type Statement struct {
	Form   Form
	Span   diagnostic.Span
	Tokens []Token
	Name   *Node
	// Arguments are those of a call, or the parameters of a definition: `name`, or `name = default`.
	Arguments []Argument
	// Value is the path of an import, or what a function gives. ValueErrors says why it is [Broken].
	Value       *Node
	ValueErrors diagnostic.List
	// Body is the statements of an instruction's definition.
	Body []*Statement
	Err  *diagnostic.Diagnostic
}

// Form says what a statement is.
type Form uint8

// The forms of statement.
const (
	Invocation  Form = iota // name(arguments)
	Import                  // import "path"
	Function                // def name(parameters) = value
	Instruction             // def name(parameters), statements, end
)

// Item is the name of the current item in a function such as filter. A leading .field is short for it.field.
const Item = "it"

// Argument is `value`, `option = value` or `{Column} = value`.
type Argument struct {
	// Option and Column are nil unless the argument has that form.
	Option, Column, Value *Node
	// Errors says why Column or Value is [Broken].
	Errors diagnostic.List
	// Written is set if Value has replaced a call of a defined function, and is where that call is.
	Written diagnostic.Span
}

// Node is a name, or a part of an expression.
type Node struct {
	Text string
	Args []*Node
	// At is the node's own token, such as its operator, which is where an error about it points.
	At         diagnostic.Span
	start, end int32
	Kind       Kind
	// Shared says that it is part of two nodes, as b is in a < b < c.
	Shared bool
}

// Span returns all of the node's text, with any round brackets around it.
func (n *Node) Span() diagnostic.Span {
	return diagnostic.Span{Source: n.At.Source, Start: n.start, End: n.end}
}

// ColumnName returns the name if the node is just {Name} or col("Name").
func (n *Node) ColumnName() (string, bool) {
	if n.Kind == Call && n.Text == "col" && len(n.Args) == 1 && n.Args[0].Kind == Text {
		return n.Args[0].Text, true
	}
	if n.Kind == Column {
		return n.Text, true
	}
	return "", false
}

// Kind says what a token or a node is, and so what a node's Text and Args are.
type Kind uint8

// The kinds of node. The first five are also kinds of token.
const (
	Name     Kind = iota // Text is the name
	Number               // Text is the number, in base 10
	Text                 // Text has its escapes worked out
	Column               // Text is the column's name
	Operator             // Text is the operator; Args are its one or two operands
	List                 // Args are the items
	Choice               // Args are the condition, the value if it holds, and the value if not
	Call                 // Text is the function; Args are its arguments
	Method               // Text is the method; Args are the receiver and the arguments
	Field                // Text is the field of Args[0]
	Index                // Args[0][Args[1]]
	Slice                // Args[0][Args[1]:Args[2]]; a missing bound is nil
	Let                  // Text stands for Args[0] in Args[1]
	Broken               // a value that cannot be read; as a token, a text or column that is never closed
	Comment              // only a token
)

// Parse reads a script.
func Parse(name, text string) *File {
	f := &File{Source: &diagnostic.Source{Name: name, Text: text}}
	if err := f.checkText(); err != nil {
		f.Statements, f.Errors = []*Statement{{Span: err.Span, Err: err}}, diagnostic.List{err}
		return f
	}
	for tokens := f.lex(); len(tokens) > 0 && !f.full(); {
		s := f.statement(tokens)
		f.keepError(s)
		f.Statements, tokens = append(f.Statements, s), tokens[len(s.Tokens):]
	}
	return f
}

func (f *File) full() bool { return len(f.Errors) >= diagnostic.Max }

func (f *File) keepError(s *Statement) {
	if s.Err != nil {
		f.Errors = append(f.Errors, s.Err)
	}
}

// ParseExpression reads a text that is one expression. With errors, the node is [Broken].
func ParseExpression(name, text string) (*Node, diagnostic.List) {
	f := &File{Source: &diagnostic.Source{Name: name, Text: text}}
	if err := f.checkText(); err != nil {
		return f.node(Broken, Token{}), diagnostic.List{err}
	}
	return f.expression(f.lex())
}

func (f *File) checkText() *diagnostic.Diagnostic {
	text := f.Source.Text
	if len(text) > MaxBytes {
		return f.errorAt(Token{}, "a script may have at most 1 MiB; if this is one, split it or move its data into a stream")
	}
	for offset, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			return f.errorAt(Token{Start: int32(offset)}, "this is not UTF-8 text; if the file is a script, save it as UTF-8")
		}
	}
	return nil
}

func (f *File) span(first, last Token) diagnostic.Span {
	return diagnostic.Span{Source: f.Source, Start: first.Start, End: last.End()}
}

func (f *File) node(kind Kind, t Token) *Node {
	return &Node{Kind: kind, Text: t.Text, At: f.span(t, t), start: t.Start, end: t.End()}
}

func (f *File) errorAt(t Token, format string, args ...any) *diagnostic.Diagnostic {
	return diagnostic.Errorf(f.span(t, t), format, args...)
}
