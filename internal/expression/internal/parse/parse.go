// Package parse turns the source of an expression into a tree, with expr-lang/expr's parser.
//
// That parser knows neither {Column} nor Python, reads numbers as float64 and takes // for a comment. So it never
// sees the source. The scanner splits the source into tokens; the rewriter spells them in expr's grammar, with a
// placeholder for every name and literal; and expr's tree is then filled in from the tokens that its nodes lie on.
package parse

import (
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// MaxOperations is the most that an expression may have, since the results of each stay until its batch is done.
const MaxOperations = 10_000

// Error is a fault in an expression, at a byte offset into its source.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

func errorAt(offset int, format string, args ...any) *Error {
	return &Error{offset, fmt.Sprintf(format, args...)}
}

// Kind says what a node is, and so what its Text and Args are.
type Kind uint8

// The kinds of node.
const (
	Name     Kind = iota // Text is the name
	Number               // Text is the number, in base 10
	Text                 // Text has its escapes worked out
	Column               // Text is the column's name
	List                 // Args are the items
	Operator             // Text is the operator; Args are its one or two operands
	Choice               // Args are the condition, the value if it holds, and the value if not
	Call                 // Text is the function; Args are its arguments
	Method               // Text is the method; Args are the receiver and the arguments
	Field                // Text is the field of Args[0]
	Index                // Args[0][Args[1]]
	Slice                // Args[0][Args[1]:Args[2]]; a missing bound is nil
	Let                  // Text stands for Args[0] in Args[1]
	Broken               // stands in for an expression that could not be parsed
)

// Node is a part of an expression.
type Node struct {
	Text string
	Args []*Node
	// At is the byte offset of the node's own token.
	At   int
	Kind Kind
	// Shared says that it is part of two nodes, as b is in a < b < c.
	Shared bool
}

// Parse returns the tree of source. Its error is an [*Error], or several joined.
func Parse(source string) (*Node, error) {
	tokens, err := scan(source)
	if err != nil {
		return nil, err
	}
	rewritten, err := rewrite(tokens)
	if err != nil {
		return nil, err
	}
	// The empty configuration lifts expr's limit on nodes, which a long list would pass.
	tree, err := parser.ParseWithConfig(string(rewritten.text), &conf.Config{})
	if refusal, ok := errors.AsType[*file.Error](err); ok {
		return nil, explain(refusal, rewritten.tokenAt(refusal.From))
	}
	if err != nil {
		return nil, err
	}
	f := filler{text: rewritten, filled: map[ast.Node]*Node{}}
	root := f.fill(tree.Node)
	return root, f.err
}

// explain rewords expr's message, which speaks of the placeholders.
func explain(refusal *file.Error, at token) error {
	switch {
	case strings.Contains(refusal.Message, "??) cannot be mixed"):
		return errorAt(at.at, "it is unclear what ?? applies to; add brackets, as in (a ?? b) %s c", at.text)
	case strings.Contains(refusal.Message, "nesting"):
		return tooDeep(at)
	}
	return unexpected(at)
}

// filler builds the tree from expr's.
type filler struct {
	text   *rewritten
	filled map[ast.Node]*Node // so that a < b < c has b once
	depth  int
	err    error
}

func (f *filler) fill(n ast.Node) *Node {
	switch _, isLeaf := n.(*ast.IdentifierNode); {
	case n == nil || f.err != nil:
		return nil
	case isLeaf:
		t := f.token(n)
		return f.node(t.kind, t)
	case f.depth == MaxOperations:
		f.err = TooLarge(f.token(n).at)
	case f.filled[n] != nil:
		f.filled[n].Shared = true
	default:
		f.depth++
		f.filled[n] = f.convert(n)
		f.depth--
	}
	return f.filled[n]
}

func (f *filler) token(n ast.Node) token { return f.text.tokenAt(n.Location().From) }

func (f *filler) node(kind Kind, t token, args ...ast.Node) *Node {
	node := &Node{Kind: kind, Text: t.text, At: t.at, Args: make([]*Node, len(args))}
	for i, arg := range args {
		node.Args[i] = f.fill(arg)
	}
	return node
}

func (f *filler) convert(n ast.Node) *Node {
	t := f.token(n)
	switch n := n.(type) {
	case *ast.ArrayNode:
		return f.node(List, t, n.Nodes...)
	case *ast.UnaryNode:
		t.text = strings.Replace(n.Operator, "!", "not", 1)
		return f.node(Operator, t, n.Node)
	case *ast.BinaryNode:
		if n.Operator == "&&" { // a chain of comparisons
			t.text = "and"
		}
		return f.node(Operator, t, n.Left, n.Right)
	case *ast.ConditionalNode:
		return f.choice(n)
	case *ast.CallNode:
		return f.call(n, t)
	case *ast.MemberNode:
		if t.is("[") {
			return f.node(Index, t, n.Node, n.Property)
		}
		return f.node(Field, t, n.Node)
	case *ast.SliceNode:
		return f.node(Slice, t, n.Node, n.From, n.To)
	case *ast.VariableDeclaratorNode:
		return f.node(Let, t, n.Value, n.Expr)
	}
	f.err = errorAt(t.at, "an expression is one value; remove the semicolon")
	return nil
}

// choice also undoes the rewriting of `a if c else b` as `a ? if(c) : b`.
func (f *filler) choice(n *ast.ConditionalNode) *Node {
	parts := []ast.Node{n.Cond, n.Exp1, n.Exp2}
	if call, ok := n.Exp1.(*ast.CallNode); ok && f.token(call).is("if") {
		parts = []ast.Node{call.Arguments[0], n.Cond, n.Exp2}
	}
	node := f.node(Choice, token{}, parts...)
	if condition := node.Args[0]; condition != nil {
		node.At = condition.At
	}
	return node
}

func (f *filler) call(n *ast.CallNode, t token) *Node {
	if len(n.Arguments) > MaxOperations {
		f.err = TooLarge(t.at)
	}
	if member, ok := n.Callee.(*ast.MemberNode); ok {
		return f.node(Method, t, append([]ast.Node{member.Node}, n.Arguments...)...)
	}
	if t.is("not") {
		return f.node(Operator, t, n.Arguments...)
	}
	return f.node(Call, t, n.Arguments...)
}
