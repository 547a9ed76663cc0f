package syntax

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
)

// translator spells the tokens of an expression in expr's grammar, as expr's parser takes only text, and knows neither
// {Column} nor Python nor exact numbers. It walks the tokens once, and at each knows whether a value must start or
// has just ended. Whatever it writes leads back to a token, so no name or literal is ever read twice:
//
//	{a} // 2         _ / _           every name and literal is a placeholder
//	a if c else b    _ ? _(_) : _    the call holds the condition
//	not a == b       _(_ == _)       the call gives `not` Python's precedence
//	(a), (a, b)      _(_), _(_, _)   as a call, round brackets stay in the tree
//	.a               _ . _           the dot also stands for the name `it`
//	[1, 2, a + b]    [_ + _]         an item of one token needs no parser, which keeps a long list cheap
//
// On the way it gives each token its role, and refuses the spellings of other languages with what to write instead.
type translator struct {
	*File
	tokens []Token
	at     int // the index of the current token; len(tokens) stands for the end

	text []byte
	from []int32 // for each byte of text, the index of its token

	levels     []level
	afterValue bool
	signs      int // in a row
	errors     diagnostic.List
}

// level is an open bracket, or the operand of `not` or `if`.
type level struct {
	opener     int
	comparison string // the last one since the last and, or or comma
	questions  int    // how many ? wait for their colon
	operators  int    // since the last comma
	sliced     bool
}

const placeholder = "_"

var (
	reserved  = []string{"and", "or", "not", "in", "is", "if", "else", "let", "lambda", "for"}
	negatable = []string{"in", "matches", "contains", "startsWith", "endsWith"}
	orderings = []string{"<", "<=", ">", ">="}
)

func (r *translator) translate() {
	for r.levels = []level{{opener: -1}}; r.at <= len(r.tokens); r.at++ {
		// A word is an operator only where one can stand, so that contains(a, b) is a call.
		if t := r.peek(0); t.Kind == Name && !r.peek(-1).is(".", "?.") && (r.afterValue || slices.Contains(reserved, t.Text)) {
			r.tokens[r.at].Kind = Operator
		}
		step := r.operand
		if r.afterValue {
			step = r.operator
		}
		err := step(r.peek(0))
		if len(r.levels)+r.signs > MaxDepth+1 {
			err = r.tooDeep(r.peek(0))
		}
		if err != nil {
			r.report(err)
			return
		}
	}
}

func (r *translator) report(err *diagnostic.Diagnostic) { r.errors = append(r.errors, err) }

// tokenAt returns an operator without text for an index before the start or past the end.
func tokenAt(tokens []Token, i int) Token {
	switch {
	case i < 0 || len(tokens) == 0:
		return Token{Kind: Operator}
	case i >= len(tokens):
		return Token{Kind: Operator, Start: tokens[len(tokens)-1].End()}
	}
	return tokens[i]
}

func (r *translator) peek(ahead int) Token { return tokenAt(r.tokens, r.at+ahead) }

func (r *translator) comes(words ...string) bool { return slices.Contains(words, r.peek(1).Text) }

func (r *translator) top() *level { return &r.levels[len(r.levels)-1] }

func (r *translator) opener() Token { return tokenAt(r.tokens, r.top().opener) }

func (r *translator) write(word string) {
	r.text = append(append(r.text, word...), ' ')
	for len(r.from) < len(r.text) {
		r.from = append(r.from, int32(r.at))
	}
}

func (r *translator) open(word string, as role) {
	r.write(word)
	r.levels, r.tokens[r.at].role, r.afterValue = append(r.levels, level{opener: r.at}), as, false
}

// operand takes a token where a value must start.
func (r *translator) operand(t Token) *diagnostic.Diagnostic {
	previous := r.peek(-1)
	if t.Kind == Broken || t.Kind != Name && previous.is(".", "?.") {
		return r.unexpected(r.tokens, r.at)
	}
	if _, err := r.meaning(t); err != nil {
		return err
	}
	if t.is("-", "+", "!") {
		r.signs, r.tokens[r.at].role = r.signs+1, sign
		r.write(t.Text)
		return nil
	}
	r.signs = 0
	switch {
	case t.Kind != Operator && r.comes(",") && previous.is("(", "[", ",") && r.opener().opens() && r.opener().role != postfix:
		r.at++
	case t.Kind != Operator:
		r.write(placeholder)
		r.afterValue = true
	case t.is(".") && r.peek(1).Kind == Name:
		r.write(placeholder + " .")
		r.tokens[r.at].role = itemDot
	case t.is("["):
		r.open("[", listing)
	case t.is("(", "not"):
		r.open("_(", plain)
	case t.is("let") && r.peek(1).Kind == Name && r.peek(2).is("="):
		r.write("let")
		r.at++
		r.write("_ =")
		r.at++
	case t.closes() && previous.is("(", "[", ",", ":"):
		return r.close(t)
	case t.is(":") && previous.is("?"):
		return r.errorAt(previous, "for a fallback, write a ?? b")
	case t.is(":") && previous.is("[", ":"):
		return r.colon(t)
	default:
		return r.unexpected(r.tokens, r.at)
	}
	return nil
}

// operator takes a token that follows a value.
func (r *translator) operator(t Token) *diagnostic.Diagnostic {
	previous := r.peek(-1)
	switch {
	case t.is("(") && previous.Kind == Name, t.is("["):
		r.open(t.Text, postfix)
		return nil
	case t.is("?.") && r.comes("["): // an index passes an empty value on, too
		return nil
	case t.is(")", "]", "", "else"):
		return r.close(t)
	}
	r.afterValue, r.tokens[r.at].role = false, infix
	switch r.top().operators++; {
	case r.top().operators > MaxOperations && !t.is(","):
		return r.errorAt(t, "%v", ErrTooLarge)
	case t.is("+", "-", "*", "/", "%", "**", "??", "..", "."):
		r.write(t.Text)
	case t.is("//", "?."): // every field and method passes an empty value on, so ?. is a plain dot
		r.write(t.Text[1:])
	case t.is("==", "!="), t.is(orderings...), t.is(negatable...):
		r.compare(t.Text)
	case t.is("not") && r.comes(negatable...):
		r.write("not")
		r.afterValue = true
	case t.is("is"):
		r.identity(t)
	case t.is("and", "or", "&&", "||", "?", ":", "if", ",", ";"),
		t.is("|") && r.peek(1).Kind == Name && !r.comes(reserved...) && r.peek(2).is("("): // not pandas's a | b
		return r.separate(t)
	case t.is("=") && r.opener().role == postfix && previous.Kind == Name:
		return r.errorAt(previous, "a function takes its arguments by position; remove %s =", previous.Text)
	case t.is("=", "&", "|", "^", "<>", "===", "!=="):
		r.report(r.unexpected(r.tokens, r.at))
	case strings.EqualFold(previous.Text, "distinct"):
		return r.errorAt(t, "to count different values, write count_distinct(x)")
	default:
		return r.unexpected(r.tokens, r.at)
	}
	return nil
}

// compare refuses the chains that expr and Python read differently.
func (r *translator) compare(operator string) {
	last := r.top().comparison
	if last != "" && (!slices.Contains(orderings, last) || !slices.Contains(orderings, operator)) && r.errors == nil {
		r.report(r.errorAt(r.peek(0), "only <, <=, > and >= can be chained; write a %s b and b %s c", last, operator))
	}
	r.top().comparison = operator
	r.write(operator)
}

// identity takes `is` and `is not`.
func (r *translator) identity(t Token) {
	operator, words := "==", 1
	if r.comes("not") {
		operator, words = "!=", 2
	}
	switch r.peek(words).Text {
	case "None", "nil", "True", "true", "False", "false":
	case "null", "NULL":
		r.report(r.errorAt(t, "%s", isNull))
	default:
		r.report(r.errorAt(t, "`is` goes only with None, True and False; write %s", operator))
	}
	r.compare(operator)
	r.at += words - 1
	r.tokens[r.at].Kind = Operator
}

// separate takes an operator that binds less tightly than `not`.
func (r *translator) separate(t Token) *diagnostic.Diagnostic {
	r.closeNots()
	r.top().comparison = ""
	switch t.Text {
	case "&&", "||": // in expr's tree, && is left to mean a chain of comparisons
		t.Text = operatorNames[t.Text]
	case "?":
		r.top().questions++
	case ":":
		return r.colon(t)
	case "if":
		r.open("? _(", infix)
		return nil
	case ",":
		r.top().operators = 0
		if r.opener().is("if") {
			return r.unclosed(r.opener())
		}
	}
	r.write(t.Text)
	return nil
}

func (r *translator) colon(t Token) *diagnostic.Diagnostic {
	switch l := r.top(); {
	case l.questions > 0:
		l.questions--
	case l.sliced:
		return r.errorAt(t, "a slice has no step; to turn text round, write reverse(text)")
	default:
		l.sliced, r.tokens[r.at].role = r.opener().is("["), sliceColon
	}
	r.write(":")
	return nil
}

func (r *translator) closeNots() {
	for r.opener().is("not") {
		r.write(")")
		r.levels = r.levels[:len(r.levels)-1]
	}
}

// close takes a closing bracket, an `else` or the end.
func (r *translator) close(t Token) *diagnostic.Diagnostic {
	r.closeNots()
	switch matches := t.Text == closers[r.opener().Text]; {
	case r.top().questions > 0:
		return r.errorAt(t, "a ? lacks its colon; write condition ? a : b")
	case !matches && len(r.levels) > 1:
		return r.unclosed(r.opener())
	case !matches:
		return r.unexpected(r.tokens, r.at)
	case t.is("else"):
		r.write(") :")
	case t.closes():
		r.tokens[r.top().opener].size = int32(r.at - r.top().opener)
		fallthrough
	default:
		r.write(t.Text)
	}
	r.levels, r.afterValue = r.levels[:len(r.levels)-1], !t.is("else")
	return nil
}
