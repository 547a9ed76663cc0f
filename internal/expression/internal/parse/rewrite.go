package parse

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	maxNesting  = 100
	placeholder = "_"
	// wordWidth is the room of each word in the text for expr, so that a place there leads straight to its token.
	wordWidth = len("startsWith ")
)

// rewritten is an expression in expr's grammar.
type rewritten struct {
	text []byte
	from []token // for each word of the text
}

func (r *rewritten) tokenAt(place int) token { return r.from[min(place/wordWidth, len(r.from)-1)] }

// group is an open bracket, or the operand of `not` or `if`, which the rewriter puts in brackets to give these
// Python's precedence.
type group struct {
	opener     token
	bracket    int   // where it opens in the text
	postfix    bool  // it holds arguments or an index
	comparison token // the last one since the last and, or or comma
	questions  int   // how many ? wait for their colon
	sliced     bool
}

type rewriter struct {
	rewritten
	tokens       []token // those still to come
	previous     token
	groups       []group
	afterOperand bool
	signs        int     // prefix operators in a row
	slips        []error // faults that do not keep the rest from being read
}

func rewrite(tokens []token) (*rewritten, error) {
	r := rewriter{tokens: tokens, groups: []group{{opener: token{kind: Operator}}}}
	r.text, r.from = make([]byte, 0, wordWidth*len(tokens)), make([]token, 0, len(tokens))
	for len(r.tokens) > 0 {
		t := r.next()
		step := r.operand
		if r.afterOperand {
			step = r.operator
		}
		err := step(t)
		if len(r.groups)+r.signs > maxNesting+1 {
			err = tooDeep(t)
		}
		if err != nil {
			return nil, errors.Join(append(r.slips, err)...)
		}
		r.previous = t
	}
	return &r.rewritten, errors.Join(r.slips...)
}

// next returns the next token. A word is an operator only where one can stand, so that contains(a, b) is a call.
func (r *rewriter) next() token {
	t := r.tokens[0]
	r.tokens = r.tokens[1:]
	if t.kind == Name && !r.previous.is(".") && (r.afterOperand || slices.Contains(reserved, t.text)) {
		t.kind = Operator
	}
	return t
}

var reserved = []string{"and", "or", "not", "in", "is", "if", "else", "let", "lambda", "for"}

func (r *rewriter) comes(name string) bool {
	return r.tokens[0].kind == Name && r.tokens[0].text == name
}

// callComes tells expr's pipe, as in x | lower(), from the | that pandas puts between conditions.
func (r *rewriter) callComes() bool {
	return r.tokens[0].kind == Name && !slices.Contains(reserved, r.tokens[0].text) && r.tokens[1].is("(")
}

func (r *rewriter) top() *group { return &r.groups[len(r.groups)-1] }

func (r *rewriter) emit(t token, words ...string) {
	for _, word := range words {
		r.text, r.from = fmt.Appendf(r.text, "%-*s", wordWidth, word), append(r.from, t)
	}
}

func (r *rewriter) open(t token, words ...string) {
	r.emit(t, words...)
	r.groups = append(r.groups, group{opener: t, bracket: len(r.text) - wordWidth, postfix: r.afterOperand})
	r.afterOperand = false
}

// operand takes a token where a value must start.
func (r *rewriter) operand(t token) error {
	if t.is("-", "+", "!") {
		r.signs++
		r.emit(t, t.text)
		return nil
	}
	r.signs = 0
	switch {
	case t.kind != Name && r.previous.is("."):
		return unexpected(t)
	case t.kind != Operator:
		r.emit(t, placeholder)
		r.afterOperand = true
	case t.is("(", "["):
		r.open(t, t.text)
	case t.is("not"):
		r.open(t, placeholder, "(")
	case t.is("let") && r.tokens[0].kind == Name && r.tokens[1].is("="):
		r.emit(t, "let")
		r.emit(r.next(), placeholder)
		r.emit(r.next(), "=")
	case t.is(")", "]") && r.previous.is("(", "[", ",", ":"):
		if r.previous.is("(") {
			r.makeTuple()
		}
		return r.close(t)
	case t.is(":") && r.previous.is("?"):
		return errorAt(r.previous.at, "for a fallback, write a ?? b")
	case t.is(":") && r.previous.is("[", ":"):
		return r.colon(t)
	default:
		return unexpected(t)
	}
	return nil
}

// operator takes a token that follows a value.
func (r *rewriter) operator(t token) error {
	switch {
	case t.is("(") && r.previous.kind == Name, t.is("["):
		r.open(t, t.text)
		return nil
	case t.is(")", "]", "", "else"):
		return r.close(t)
	}
	r.afterOperand = false
	switch {
	case t.is("+", "-", "*", "/", "%", "**", "??", "..", "."):
		r.emit(t, t.text)
	case t.is("//"):
		r.emit(t, "/")
	case t.is("==", "!=", "<", "<=", ">", ">=", "in", "matches", "contains", "startsWith", "endsWith"):
		r.compare(t)
	case t.is("not") && slices.ContainsFunc([]string{"in", "matches", "contains", "startsWith", "endsWith"}, r.comes):
		r.emit(t, "not")
		r.afterOperand = true
	case t.is("is"):
		r.identity(t)
	case t.is("and", "or", "&&", "||", "?", ":", "if", ",", ";"), t.is("|") && r.callComes():
		return r.separate(t)
	case t.is("=") && r.top().postfix && r.previous.kind == Name:
		return errorAt(r.previous.at, "a function takes its arguments by position; remove %s =", r.previous.text)
	case t.is("=", "&", "|", "^", "<>", "===", "!=="):
		r.slips = append(r.slips, unexpected(t))
	case strings.EqualFold(r.previous.text, "distinct"):
		return errorAt(t.at, "to count different values, write count_distinct(x)")
	default:
		return unexpected(t)
	}
	return nil
}

// compare refuses the chains that expr and Python read differently.
func (r *rewriter) compare(t token) {
	orderings := []string{"<", "<=", ">", ">="}
	if last := r.top().comparison; last.text != "" && (!last.is(orderings...) || !t.is(orderings...)) && r.slips == nil {
		r.slips = append(r.slips, errorAt(t.at,
			"only <, <=, > and >= can be chained; write a %s b and b %s c", last.text, t.text))
	}
	r.top().comparison = t
	r.emit(t, t.text)
}

func (r *rewriter) identity(t token) {
	t.text = "=="
	if r.comes("not") {
		t.text = "!="
		r.next()
	}
	switch {
	case r.comes("null"), r.comes("NULL"):
		r.slips = append(r.slips, errorAt(t.at, "%s", isNull))
	case !slices.ContainsFunc([]string{"None", "nil", "True", "true", "False", "false"}, r.comes):
		r.slips = append(r.slips, errorAt(t.at, "`is` goes only with None, True and False; write %s", t.text))
	}
	r.compare(t)
}

// separate takes an operator that binds less tightly than `not`.
func (r *rewriter) separate(t token) error {
	r.closeNots(t)
	r.top().comparison = token{}
	switch t.text {
	case "&&":
		t.text = "and"
	case "||":
		t.text = "or"
	case "?":
		r.top().questions++
	case ":":
		return r.colon(t)
	case "if":
		r.open(t, "?", placeholder, "(")
		return nil
	case ",":
		if r.top().opener.is("if") {
			return unclosed(r.top().opener)
		}
		r.makeTuple()
	}
	r.emit(t, t.text)
	return nil
}

func (r *rewriter) colon(t token) error {
	switch g := r.top(); {
	case g.questions > 0:
		g.questions--
	case g.sliced:
		return errorAt(t.at, "a slice has no step; to turn text round, write reverse(text)")
	default:
		g.sliced = g.opener.is("[")
	}
	r.emit(t, ":")
	return nil
}

// makeTuple turns the open round bracket into that of a list, unless it is a call's.
func (r *rewriter) makeTuple() {
	if g := r.top(); g.opener.is("(") && !g.postfix {
		r.text[g.bracket] = '['
	}
}

func (r *rewriter) closeNots(t token) {
	for r.top().opener.is("not") {
		r.emit(t, ")")
		r.groups = r.groups[:len(r.groups)-1]
	}
}

var closers = map[string]string{"(": ")", "[": "]", "if": "else"}

func (r *rewriter) close(t token) error {
	r.closeNots(t)
	g := *r.top()
	switch {
	case g.questions > 0:
		return errorAt(t.at, "a ? lacks its colon; write condition ? a : b")
	case t.text != closers[g.opener.text] && len(r.groups) > 1:
		return unclosed(g.opener)
	case t.text != closers[g.opener.text]:
		return unexpected(t)
	case t.is(""):
		r.emit(t, "")
	case t.is("else"):
		r.emit(t, ")", ":")
	default:
		r.emit(t, closers[string(r.text[g.bracket])])
	}
	r.groups, r.afterOperand = r.groups[:len(r.groups)-1], !t.is("else")
	return nil
}
