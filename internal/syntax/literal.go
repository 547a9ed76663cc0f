package syntax

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/scalar"
)

// meaning returns the Text of the node for a name or a literal.
func (f *File) meaning(t Token) (string, *diagnostic.Diagnostic) {
	switch t.Kind {
	case Number:
		return f.number(t)
	case Text:
		return f.unquote(t)
	case Column:
		return t.Text[1 : len(t.Text)-1], nil
	}
	return t.Text, nil
}

func (f *File) unquote(t Token) (string, *diagnostic.Diagnostic) {
	quote, rest := t.Text[0], t.Text[1:len(t.Text)-1]
	switch {
	case quote == '`':
		return strings.ReplaceAll(strings.ReplaceAll(rest, "``", "`"), "\r\n", "\n"), nil
	case rest != "" && rest[0] == quote:
		return "", f.errorAt(t, "there are no triple quotes; put text of several lines in `backticks`")
	case !strings.Contains(rest, `\`):
		return rest, nil
	}
	var text strings.Builder
	for rest != "" {
		escaped := quote
		if strings.HasPrefix(rest, `\"`) || strings.HasPrefix(rest, `\'`) {
			escaped = rest[1]
		}
		// As in Python, \xe9 is a character and not a byte.
		r, _, tail, err := strconv.UnquoteChar(rest, escaped)
		if err != nil {
			return "", f.errorAt(Token{Text: `\`, Start: t.End() - 1 - int32(len(rest))},
				"unknown escape %.2s; double the backslash, or put the text in `backticks`", rest)
		}
		text.WriteRune(r)
		rest = tail
	}
	return text.String(), nil
}

func (f *File) number(t Token) (string, *diagnostic.Diagnostic) {
	// As a subtraction, 2026-10-31 would quietly be 1985.
	if day := f.Source.Text[t.Start:min(int(t.Start)+len(time.DateOnly), len(f.Source.Text))]; scalar.HasDayShape(day) {
		if _, err := time.Parse(time.DateOnly, day); err == nil {
			return "", f.errorAt(t, "a date goes in quotes; write %q, or to subtract put spaces around the signs", day)
		}
	}
	written := strings.ToLower(t.Text)
	if hasBase(written) {
		if n, ok := new(big.Int).SetString(written, 0); ok {
			return n.String(), nil
		}
	}
	mantissa, exponent, scaled := strings.Cut(strings.ReplaceAll(written, "_", ""), "e")
	switch _, badExponent := strconv.Atoi(cmp.Or(exponent, "0")); {
	case strings.Trim(mantissa, "0123456789.") != "" || badExponent != nil || scaled && exponent == "":
		return "", f.errorAt(t, "%s is not a number; if it is text, put it in quotes", t.Text)
	case len(mantissa) > 1 && mantissa[0] == '0' && mantissa[1] != '.':
		return "", f.errorAt(t, "a number has no leading zeros; drop them, or write the text %q", written)
	case scaled:
		return strings.TrimSuffix(mantissa, ".") + "e" + exponent, nil
	}
	return strings.TrimSuffix(mantissa, "."), nil
}
