package syntax

import (
	"cmp"
	"errors"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/operator"

	"github.com/weft/weft/internal/diagnostic"
)

// expression reads one value. The [translator] spells its tokens for expr's parser; each node of expr's tree then
// leads back to the token that it was spelled for, and so to its name, literal and place.
func (f *File) expression(tokens []Token) (*Node, diagnostic.List) {
	b := &builder{translator: translator{File: f, tokens: tokens}}
	if b.translate(); b.errors == nil {
		if root := b.parse(); b.errors == nil {
			return root, nil
		}
	}
	broken := f.node(Broken, tokenAt(tokens, 0))
	if len(tokens) > 0 {
		broken.end, tokens[0].role, tokens[0].size = tokens[len(tokens)-1].End(), unread, int32(len(tokens)-1)
	}
	return broken, b.errors
}

type builder struct {
	translator
	depth int
}

func (b *builder) parse() *Node {
	if len(b.tokens) == 1 { // as most options are
		return b.leaf(b.tokens[0])
	}
	// The empty configuration lifts expr's limit on nodes, which a long list would pass.
	tree, err := parser.ParseWithConfig(string(b.text), &conf.Config{})
	if refusal, ok := errors.AsType[*file.Error](err); ok {
		return b.fail(b.explainRefusal(b.index(refusal.Location)))
	}
	return b.build(tree.Node)
}

// index returns that of the token which a place in expr's text was spelled for.
func (b *builder) index(at file.Location) int { return int(b.from[min(at.From, len(b.from)-1)]) }

// explainRefusal tells from the token why expr stopped there. As the translator has seen that values and operators
// take turns, expr refuses a binary operator only after ??, and the start of a value only past its limit on nesting.
func (b *builder) explainRefusal(i int) *diagnostic.Diagnostic {
	t := tokenAt(b.tokens, i)
	switch _, binary := operator.Binary[t.Text]; {
	case t.role == infix && (binary || t.is("//", "is")):
		return b.errorAt(t, "it is unclear what ?? applies to; add brackets, as in (a ?? b) %s c", t.Text)
	case t.role != infix && i > parser.MaxNesting:
		return b.tooDeep(t)
	}
	return b.unexpected(b.tokens, i)
}

func (b *builder) build(n ast.Node) *Node {
	if n == nil {
		return nil
	}
	i := min(b.index(n.Location()), len(b.tokens)-1)
	t := b.tokens[i]
	b.depth++
	defer func() { b.depth-- }()
	if b.depth > MaxOperations+1 {
		return b.fail(b.errorAt(t, "%v", ErrTooLarge))
	}
	switch n := n.(type) {
	case *ast.IdentifierNode:
		if t.role == itemDot {
			item := b.node(Name, t)
			item.Text = Item
			return item
		}
		return b.leaf(t)
	case *ast.ArrayNode:
		return b.list(i, n.Nodes)
	case *ast.UnaryNode:
		return b.operation(t, n.Operator, b.build(n.Node))
	case *ast.BinaryNode:
		return b.binary(t, n)
	case *ast.ConditionalNode:
		return b.choice(n)
	case *ast.CallNode:
		return b.call(i, n)
	case *ast.MemberNode:
		if t.is("[") {
			return b.closed(i, b.join(Index, t, b.build(n.Node), b.build(n.Property)))
		}
		return b.join(Field, t, b.build(n.Node))
	case *ast.SliceNode:
		return b.closed(i, b.join(Slice, t, b.build(n.Node), b.build(n.From), b.build(n.To)))
	case *ast.VariableDeclaratorNode:
		let := b.join(Let, t, b.build(n.Value), b.build(n.Expr))
		let.start = b.tokens[i-1].Start
		return let
	}
	return b.fail(b.errorAt(t, "an expression is one value; remove the semicolon"))
}

// fail keeps the first error.
func (b *builder) fail(err *diagnostic.Diagnostic) *Node {
	if b.errors == nil {
		b.report(err)
	}
	return b.node(Broken, b.tokens[0])
}

func (b *builder) leaf(t Token) *Node {
	node := b.node(t.Kind, t)
	node.Text, _ = b.meaning(t) // the translator has refused a literal that has none
	return node
}

// join returns a node that spans its token and its arguments.
func (b *builder) join(kind Kind, t Token, args ...*Node) *Node {
	node := b.node(kind, t)
	node.Args = args
	for _, arg := range args {
		if arg != nil {
			node.start, node.end = min(node.start, arg.start), max(node.end, arg.end)
		}
	}
	return node
}

// closed extends a node over the bracket at an index, and the one that closes it.
func (b *builder) closed(opener int, node *Node) *Node {
	pair := group(b.tokens[opener:])
	node.start, node.end = min(node.start, pair[0].Start), pair[len(pair)-1].End()
	return node
}

var operatorNames = map[string]string{"!": "not", "&&": "and", "||": "or", "//": "//"}

func (b *builder) operation(t Token, name string, operands ...*Node) *Node {
	node := b.join(Operator, t, operands...)
	node.Text = cmp.Or(operatorNames[t.Text], operatorNames[name], name)
	return node
}

func (b *builder) binary(t Token, n *ast.BinaryNode) *Node {
	left := b.build(n.Left)
	if n.Operator != "&&" || b.errors != nil {
		return b.operation(t, n.Operator, left, b.build(n.Right))
	}
	// expr gives a < b < c as a < b && b < c. Here b is built once, so that it is also checked once.
	previous, next := left, n.Right.(*ast.BinaryNode)
	if left.Text == "and" {
		previous = left.Args[1]
	}
	middle := previous.Args[1]
	middle.Shared = true
	return b.operation(t, n.Operator, left, b.operation(t, next.Operator, middle, b.build(next.Right)))
}

func (b *builder) choice(n *ast.ConditionalNode) *Node {
	parts := []ast.Node{n.Cond, n.Exp1, n.Exp2}
	if call, ok := n.Exp1.(*ast.CallNode); ok && b.tokens[b.index(call.Location())].is("if") {
		parts = []ast.Node{call.Arguments[0], n.Cond, n.Exp2}
	}
	args := b.buildAll(parts)
	node := b.join(Choice, Token{Start: args[0].start}, args...)
	node.At = args[0].At
	return node
}

func (b *builder) buildAll(nodes []ast.Node) []*Node {
	built := make([]*Node, len(nodes))
	for i, n := range nodes {
		built[i] = b.build(n)
	}
	return built
}

func (b *builder) call(i int, n *ast.CallNode) *Node {
	t := b.tokens[i]
	switch member, isMethod := n.Callee.(*ast.MemberNode); {
	case t.is("("):
		return b.list(i, n.Arguments)
	case t.is("not"):
		return b.operation(t, "not", b.build(n.Arguments[0]))
	case len(n.Arguments) > MaxOperations:
		return b.fail(b.errorAt(t, "%v", ErrTooLarge))
	case isMethod:
		return b.closed(i+1, b.join(Method, t, b.buildAll(slices.Insert(n.Arguments, 0, member.Node))...))
	}
	return b.closed(i+1, b.join(Call, t, b.buildAll(n.Arguments)...))
}

// list builds [a, b] or (a, b), with the items that expr never saw, or else the one value in round brackets.
func (b *builder) list(opener int, parsed []ast.Node) *Node {
	t := b.tokens[opener]
	nodes := make([]*Node, 0, (t.size+1)/2)
	for item, comma := range items(group(b.tokens[opener:])) {
		switch {
		case t.is("(") && len(nodes) == 0 && !comma:
			return b.closed(opener, b.build(parsed[0]))
		case len(item) == 1 && comma:
			nodes = append(nodes, b.leaf(item[0]))
		default:
			nodes, parsed = append(nodes, b.build(parsed[0])), parsed[1:]
		}
	}
	return b.closed(opener, b.join(List, t, nodes...))
}
