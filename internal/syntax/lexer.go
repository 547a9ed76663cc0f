package syntax

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a word, literal, operator or comment, as it is written. Brackets and commas count as operators, and so
// does a word such as `and` once the parser has met it in that place.
type Token struct {
	Text  string
	Start int32
	// size is how many of the tokens that follow belong to this one: for an opening bracket, all up to its closing one.
	size   int32
	Kind   Kind
	role   role
	breaks uint8 // the line breaks before it, 2 at most
}

// role is what the parser has found a token to be, where its spelling does not say.
type role uint8

const (
	plain      role = iota
	sign            // the - of -x
	infix           // an operator between two values
	itemDot         // the . of a leading .field
	sliceColon      // the : of x[1:2]
	postfix         // opens a function's arguments, an index or a slice
	listing         // opens a [list] or a statement's arguments, where a last comma changes nothing
	unread          // starts a value that cannot be read; its size covers the rest
)

// End returns the offset of the byte after the token.
func (t Token) End() int32 { return t.Start + int32(len(t.Text)) }

func (t Token) is(operators ...string) bool {
	return t.Kind == Operator && slices.Contains(operators, t.Text)
}

func (t Token) isWord() bool { return t.Kind == Name || t.Kind == Operator && wordLength(t.Text) > 0 }
func (t Token) opens() bool  { return t.Text == "(" || t.Text == "[" }
func (t Token) closes() bool { return t.Text == ")" || t.Text == "]" }

// group returns the first token and those that belong to it.
func group(tokens []Token) []Token { return tokens[:min(int(tokens[0].size)+1, len(tokens))] }

// items yields the runs of tokens between a pair of brackets, and whether a comma follows each.
func items(brackets []Token) iter.Seq2[[]Token, bool] {
	return func(yield func([]Token, bool) bool) {
		for rest := brackets[1 : len(brackets)-1]; len(rest) > 0; {
			n := 0
			for n < len(rest) && rest[n].Text != "," {
				n += len(group(rest[n:]))
			}
			if !yield(rest[:n], n < len(rest)) {
				return
			}
			rest = rest[min(n+1, len(rest)):]
		}
	}
}

// lex returns the tokens of the code, and keeps the comments in the file.
func (f *File) lex() []Token {
	text := f.Source.Text
	tokens := make([]Token, 0, len(text)) // room for the most that there can be costs less than growing
	for rest, breaks := text, uint8(1); rest != ""; {
		r, n := utf8.DecodeRuneInString(rest)
		switch {
		case r == '\n', r == '\r' && !strings.HasPrefix(rest, "\r\n"):
			breaks = min(breaks+1, 2)
		case !unicode.IsSpace(r) && r != '\uFEFF':
			t := Token{Start: int32(len(text) - len(rest)), breaks: breaks}
			t.Kind, n = scan(rest)
			t.Text, breaks = rest[:n], 0
			if t.Kind == Comment {
				f.Comments = append(f.Comments, t)
			} else {
				tokens = append(tokens, t)
			}
		}
		rest = rest[n:]
	}
	return tokens
}

// longOperators includes some of other languages, so that they can be refused by name.
var longOperators = []string{
	"===", "!==", "==", "!=", "<=", ">=", "**", "//", "&&", "||", "??", "?.", "..", "<>", "<<", ">>", ":=",
}

// scan returns the kind and the length of the token that s starts with.
func scan(s string) (Kind, int) {
	switch r, size := utf8.DecodeRuneInString(s); {
	case r == '#':
		return Comment, lengthBefore(s, "\r\n")
	case r == '{':
		n := lengthBefore(s, "}\r\n")
		if !strings.HasPrefix(s[n:], "}") {
			return Broken, n
		}
		return Column, n + 1
	case r == '"', r == '\'', r == '`':
		if n := textLength(s); n > 0 {
			return Text, n
		}
		return Broken, lengthBefore(s, "\n")
	case startsNumber(s):
		return Number, numberLength(s)
	case isWordRune(r):
		return Name, wordLength(s)
	case r == ',', r == '?' && startsNumber(s[1:]): // c ?.5 : 1
		return Operator, 1
	default:
		for _, operator := range longOperators {
			if strings.HasPrefix(s, operator) {
				return Operator, len(operator)
			}
		}
		return Operator, size
	}
}

func lengthBefore(s, stops string) int {
	if n := strings.IndexAny(s, stops); n >= 0 {
		return n
	}
	return len(s)
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func wordLength(s string) int { return len(s) - len(strings.TrimLeftFunc(s, isWordRune)) }

func startsNumber(s string) bool {
	s = strings.TrimPrefix(s, ".")
	return s != "" && '0' <= s[0] && s[0] <= '9'
}

// numberLength takes any letters along, so that 12px is refused as a whole.
func numberLength(s string) int {
	n := wordLength(s)
	if strings.HasPrefix(s[n:], ".") && !strings.HasPrefix(s[n:], "..") {
		n += 1 + wordLength(s[n+1:])
	}
	if n < len(s) && (s[n] == '+' || s[n] == '-') && (s[n-1] == 'e' || s[n-1] == 'E') && !hasBase(s) {
		n += 1 + wordLength(s[n+1:])
	}
	return n
}

func hasBase(s string) bool {
	return len(s) > 2 && s[0] == '0' && strings.IndexByte("xXoObB", s[1]) >= 0
}

// textLength returns 0 for a text that is never closed.
func textLength(s string) int {
	quote := s[0]
	if triple := s[:min(3, len(s))]; triple == `"""` || triple == "'''" {
		if n := strings.Index(s[3:], triple); n >= 0 {
			return n + 6
		}
	}
	for i := 1; i < len(s) && (s[i] != '\n' || quote == '`'); i++ {
		switch {
		case quote == '`' && strings.HasPrefix(s[i:], "``"),
			quote != '`' && s[i] == '\\' && !strings.HasPrefix(s[i:], "\\\n"):
			i++
		case s[i] == quote:
			return i + 1
		}
	}
	return 0
}
