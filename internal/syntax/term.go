package syntax

import "github.com/alecthomas/participle/v2/lexer"

// term is what the formatter lays out: one token, or a group of items in brackets.
type term struct {
	tokens []lexer.Token
	items  []item
}

// item is an argument, or an element of a list.
type item struct {
	terms []term
	comma bool // one follows it
}

func (t term) isGroup() bool      { return len(t.tokens) > 1 }
func (t term) first() lexer.Token { return t.tokens[0] }
func (t term) last() lexer.Token  { return t.tokens[len(t.tokens)-1] }

// cutTerm takes the first term off code that has no syntax error.
func cutTerm(code []lexer.Token) (first term, rest []lexer.Token) {
	if rest = code[1:]; !isOpen(code[0]) {
		return term{tokens: code[:1]}, rest
	}
	for !isClose(rest[0]) {
		var next item
		next, rest = cutItem(rest)
		first.items = append(first.items, next)
	}
	first.tokens = code[:len(code)-len(rest)+1]
	return first, rest[1:]
}

func cutItem(code []lexer.Token) (first item, rest []lexer.Token) {
	for rest = code; !isClose(rest[0]); {
		if first.comma = rest[0].Value == ","; first.comma {
			return first, rest[1:]
		}
		var next term
		next, rest = cutTerm(rest)
		first.terms = append(first.terms, next)
	}
	return first, rest
}
