package syntax

import (
	"cmp"
	"slices"

	"github.com/alecthomas/participle/v2"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
)

var closers = map[string]string{"(": ")", "[": "]", "{": "}", "if": "else"}

// statement reads the statement that the tokens start with. A call ends with its closing bracket, which must end its
// line too; a broken one goes on up to the next statement.
func (f *File) statement(tokens []Token) *Statement {
	switch {
	case startsDefinition(tokens):
		return f.definition(tokens)
	case startsImport(tokens):
		return f.importLine(tokens)
	}
	s := &Statement{}
	n, isCall := 1, len(tokens) > 1 && tokens[0].Kind == Name && tokens[1].Text == "(" && tokens[1].breaks == 0
	if isCall {
		n, s.Err = f.matchBrackets(tokens)
		tokens[1].role = listing
	}
	if !isCall || s.Err != nil || n < len(tokens) && tokens[n].breaks == 0 {
		n = f.nextCall(tokens, n)
	}
	s.Tokens, s.Span = tokens[:n], f.span(tokens[0], tokens[n-1])
	if n > 1 && tokens[1].breaks > 0 {
		n = 1 // a bracket on a later line does not make a call
	}
	f.parseCall(s, tokens[:n])
	return s
}

// matchBrackets sets the size of each opening bracket of a call, and returns the call's length, or 1 with an error.
func (f *File) matchBrackets(tokens []Token) (int, *diagnostic.Diagnostic) {
	var open []int
	for i, t := range tokens {
		if t.opens() && len(open) == MaxDepth && i >= f.nextCall(tokens, 1) {
			break
		}
		switch {
		case t.Kind == Broken:
			return 1, f.unclosed(t)
		case t.opens() && len(open) == MaxDepth:
			return 1, f.errorAt(t, "brackets may nest %d deep at most; work in steps, with a column for each", MaxDepth)
		case t.opens():
			open = append(open, i)
		case t.closes():
			inner := &tokens[open[len(open)-1]]
			if want := closers[inner.Text]; t.Text != want {
				place := f.span(*inner, *inner).Place()
				return 1, f.errorAt(t, "the %s at %d:%d is still open; close it with %s before this %s",
					inner.Text, place.Line, place.Column, want, t.Text)
			}
			inner.size, open = int32(i-open[len(open)-1]), open[:len(open)-1]
			if len(open) == 0 {
				return i + 1, nil
			}
		}
	}
	return 1, f.errorAt(tokens[1], "this ( is never closed; add ) at the end of the statement")
}

// nextCall guesses where the statement after a broken one starts, from an index on: at one that starts a line, and
// is indented no further than the broken one.
func (f *File) nextCall(tokens []Token, from int) int {
	indent := func(t Token) int { return f.span(t, t).Place().Column }
	for i := from; i < len(tokens); i++ {
		t, rest := tokens[i], tokens[i:]
		if t.breaks > 0 && t.Kind == Name && endsValue(t) && indent(t) <= indent(tokens[0]) &&
			(tokenAt(rest, 1).Text == "(" || startsDefinition(rest) || startsImport(rest) || startsEnd(rest)) {
			return i
		}
	}
	return len(tokens)
}

func endsValue(t Token) bool {
	if t.isWord() {
		return !slices.Contains(reserved, t.Text) && !slices.Contains(negatable, t.Text)
	}
	return t.Kind != Operator || t.closes()
}

// missingComma returns the message if tokens[i] can only start a new argument, and yet follows a value.
func missingComma(tokens []Token, i int) string {
	switch before, t := tokens[i-1], tokens[i]; {
	case (t.isWord() || t.Kind == Column) && i+1 < len(tokens) && tokens[i+1].Text == "=" && endsValue(before):
		return "a comma is missing before " + t.Text + "; add one"
	case before.Kind == Text && t.Kind == Text:
		return "nothing joins these two texts; put a comma between them, or + to make them one"
	}
	return ""
}

// explain says what to do about the token at which the grammar stopped.
func (f *File) explain(tokens []Token, err participle.Error) *diagnostic.Diagnostic {
	i := err.Position().Offset
	if i <= 1 {
		return f.badStart(tokens)
	}
	switch t := tokens[min(i, len(tokens)-1)]; {
	case i > len(group(tokens[1:])):
		return f.stray(t)
	case tokens[i-1].Text == "=":
		return f.errorAt(t, "a value is missing after =; write one")
	case t.Text == ",", missingComma(tokens, i) != "":
		return f.unexpected(tokens, i)
	default:
		return f.errorAt(t, "%s; write the statement as name(value, option = value)", err.Message())
	}
}

// badStart explains a statement that does not start with a name and a bracket.
func (f *File) badStart(tokens []Token) *diagnostic.Diagnostic {
	first, second := tokens[0], tokenAt(tokens, 1).Text
	switch {
	case first.closes(), startHints.For(first.Text) != "":
		return f.stray(first)
	case first.Kind == Column && second == "=":
		return f.errorAt(first, "a column is set by an instruction; write addfield(%s = ...) for a new one, "+
			"or convert(%[1]s = ...) for one that exists", first.Text)
	case first.Kind != Name:
		return f.errorAt(first, "a statement cannot start with %s; write a call such as select({Clicks} > 0)",
			phrase.Quote(first.Text))
	case second == "=":
		return f.errorAt(first, "a script has no variables; call an instruction on its own, "+
			"and keep its result aside with subtable = %q", first.Text)
	case second == ".", second == "[":
		return f.errorAt(first, "instructions work on the current extract, not on a variable; "+
			"write a plain call such as select({Clicks} > 0)")
	case second == ",":
		return f.errorAt(first, "this looks like data, not a script%s",
			phrase.Advice("; give data after the script, or for check with --input", ""))
	}
	return f.errorAt(first, "an instruction needs brackets; write %s(...)", first.Text)
}

// stray explains a token that stands outside any call.
func (f *File) stray(t Token) *diagnostic.Diagnostic {
	switch {
	case t.closes():
		return f.errorAt(t, "this %s closes nothing; remove it, or add the bracket that opens it", t.Text)
	case t.is(";", ","):
		return f.errorAt(t, "a statement ends with its line; remove the %q", t.Text)
	case startHints.For(t.Text) != "" && (t.Kind == Operator || t.breaks > 0):
		return f.errorAt(t, "%s", startHints.For(t.Text))
	}
	return f.errorAt(t, "the statement has ended before %s; check its brackets, and give each instruction its own line",
		phrase.Quote(t.Text))
}

// unclosed explains a bracket, an `if`, a text or a column that has no end.
func (f *File) unclosed(t Token) *diagnostic.Diagnostic {
	switch opener := t.Text[:1]; {
	case t.is("if"):
		return f.errorAt(t, "this `if` has no `else`; write a if condition else b")
	case t.Kind == Broken:
		return f.errorAt(t, "this %s is never closed; add %s where it ends", opener, cmp.Or(closers[opener], opener))
	}
	return f.errorAt(t, "this %s is never closed; add the %s", t.Text, closers[t.Text])
}
