package parse

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/internal/scalar"
)

// token is a Name, Number, Text, Column or Operator. The last of a source is an Operator without text.
type token struct {
	kind Kind
	text string
	at   int
}

func (t token) is(operators ...string) bool {
	return t.kind == Operator && slices.Contains(operators, t.text)
}

// longOperators includes some of other languages, so that they can be refused by name.
var longOperators = []string{
	"===", "!==", "==", "!=", "<=", ">=", "**", "//", "&&", "||", "??", "..", "<>", "<<", ">>", ":=",
}

type scanner struct {
	source string
	at     int
}

func scan(source string) ([]token, error) {
	if !utf8.ValidString(source) {
		return nil, errorAt(0, "the expression is not valid UTF-8; save the script as UTF-8")
	}
	s := scanner{source: source}
	var tokens []token
	for end := 0; ; end = s.at {
		if s.skipSpace(); s.rest() == "" {
			return append(tokens, token{kind: Operator, at: end}), nil
		}
		t := token{at: s.at}
		var err *Error
		if t.kind, t.text, err = s.next(); err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
	}
}

func (s *scanner) rest() string { return s.source[s.at:] }

func (s *scanner) take(n int) string {
	s.at += n
	return s.source[s.at-n : s.at]
}

func (s *scanner) takeWhile(wanted func(rune) bool) string {
	return s.take(len(s.rest()) - len(strings.TrimLeftFunc(s.rest(), wanted)))
}

func (s *scanner) startsWithAny(characters string) bool {
	return s.rest() != "" && strings.IndexByte(characters, s.rest()[0]) >= 0
}

func (s *scanner) skipSpace() {
	for s.takeWhile(unicode.IsSpace); s.startsWithAny("#"); s.takeWhile(unicode.IsSpace) {
		s.takeWhile(func(r rune) bool { return r != '\n' })
	}
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func startsNumber(text string) bool {
	text = strings.TrimPrefix(text, ".")
	return text != "" && '0' <= text[0] && text[0] <= '9'
}

func (s *scanner) next() (kind Kind, text string, err *Error) {
	start := s.at
	first, size := utf8.DecodeRuneInString(s.rest())
	switch {
	case first == '{':
		text, err = s.column()
		return Column, text, err
	case first == '`':
		text, err = s.rawText()
		return Text, text, err
	case first == '"' || first == '\'':
		text, err = s.quotedText()
		return Text, text, err
	case startsNumber(s.rest()):
		text, err = s.number()
		return Number, text, err
	case isWordRune(first):
		word := s.takeWhile(isWordRune)
		if hint, ok := prefixHints[strings.ToLower(word)]; ok && s.startsWithAny(`"'`) {
			return Name, word, errorAt(start, "%s", hint)
		}
		return Name, word, nil
	case strings.HasPrefix(s.rest(), "?.") && !startsNumber(s.rest()[1:]):
		// Every method passes an empty value on, so expr's ?. is a plain dot.
		return Operator, s.take(2)[1:], nil
	}
	for _, operator := range longOperators {
		if strings.HasPrefix(s.rest(), operator) {
			return Operator, s.take(len(operator)), nil
		}
	}
	return Operator, s.take(size), nil
}

func (s *scanner) column() (string, *Error) {
	end := strings.IndexAny(s.rest(), "}\n")
	if end < 0 || s.rest()[end] != '}' {
		return "", errorAt(s.at, "this { is never closed; write a column as {Name}")
	}
	return s.take(end + 1)[1:end], nil
}

// rawText reads `text`, in which two backticks stand for one.
func (s *scanner) rawText() (string, *Error) {
	start := s.at
	for s.startsWithAny("`") {
		end := strings.IndexByte(s.rest()[1:], '`')
		if end < 0 {
			return "", errorAt(start, "this text is never closed; add a backtick at its end")
		}
		s.take(end + 2)
	}
	text := strings.ReplaceAll(s.source[start+1:s.at-1], "``", "`")
	return strings.ReplaceAll(text, "\r\n", "\n"), nil
}

func (s *scanner) quotedText() (string, *Error) {
	start := s.at
	quote := s.take(1)
	if strings.HasPrefix(s.rest(), quote+quote) {
		return "", errorAt(start, "there are no triple quotes; put text of several lines in `backticks`")
	}
	var text strings.Builder
	for !s.startsWithAny(quote) {
		if s.rest() == "" || s.startsWithAny("\n") {
			return "", errorAt(start, "this text is not closed on its line; add the %s, or use `backticks`", quote)
		}
		escaped := quote[0]
		if strings.HasPrefix(s.rest(), `\"`) || strings.HasPrefix(s.rest(), `\'`) {
			escaped = s.rest()[1]
		}
		// As in Python, \xe9 is a character and not a byte.
		r, _, tail, err := strconv.UnquoteChar(s.rest(), escaped)
		if err != nil {
			return "", errorAt(s.at, "unknown escape %.2s; double the backslash, or put the text in `backticks`", s.rest())
		}
		text.WriteRune(r)
		s.at = len(s.source) - len(tail)
	}
	s.take(1)
	return text.String(), nil
}

// leadingDay returns the 2026-10-31 that text starts with, if any. As a subtraction it would quietly be 1985.
func leadingDay(text string) string {
	text = text[:min(len(text), len(time.DateOnly))]
	if !scalar.HasDayShape(text) {
		return ""
	}
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		return ""
	}
	return text
}

func (s *scanner) number() (string, *Error) {
	start := s.at
	if day := leadingDay(s.rest()); day != "" {
		return "", errorAt(start, "a date goes in quotes; write %q, or to subtract put spaces around the signs", day)
	}
	s.takeWhile(isWordRune)
	if s.startsWithAny(".") && !strings.HasPrefix(s.rest(), "..") {
		s.take(1)
		s.takeWhile(isWordRune)
	}
	written := strings.ToLower(s.source[start:s.at])
	if len(written) > 2 && written[0] == '0' && strings.IndexByte("xob", written[1]) >= 0 {
		if n, ok := new(big.Int).SetString(written, 0); ok {
			return n.String(), nil
		}
	}
	if strings.HasSuffix(written, "e") && s.startsWithAny("+-") {
		written += s.take(1) + s.takeWhile(isWordRune)
	}
	mantissa, exponent, scaled := strings.Cut(strings.ReplaceAll(written, "_", ""), "e")
	_, badExponent := strconv.Atoi(exponent)
	switch {
	case strings.Trim(mantissa, "0123456789.") != "" || scaled && badExponent != nil:
		return "", errorAt(start, "%s is not a number; if it is text, put it in quotes", s.source[start:s.at])
	case len(mantissa) > 1 && mantissa[0] == '0' && mantissa[1] != '.':
		return "", errorAt(start, "a number has no leading zeros; drop them, or write the text %q", written)
	case scaled:
		return strings.TrimSuffix(mantissa, ".") + "e" + exponent, nil
	}
	return strings.TrimSuffix(mantissa, "."), nil
}
