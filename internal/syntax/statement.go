package syntax

import (
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/weft/weft/internal/phrase"
)

var closers = map[string]string{"(": ")", "[": "]", "{": "}", `"`: `"`, "'": "'", "`": "`"}

// measure returns how many tokens the first statement has. After an error it is as many as should be skipped.
func measure(tokens []lexer.Token) (int, *Error) {
	n, err := 0, checkStart(tokens)
	if err == nil {
		n, err = balance(tokens)
	}
	if err == nil && n < len(tokens) && !startsLine(tokens, n) {
		err = strayError(tokens[n])
	}
	if err != nil {
		n = nextCall(tokens)
	}
	return n, err
}

func startsLine(tokens []lexer.Token, i int) bool { return tokens[i].Pos.Line > lastLine(tokens[i-1]) }

// nextCall guesses where the statement after a faulty one starts: at a call that starts a line, and is indented no
// further than the faulty one.
func nextCall(tokens []lexer.Token) int {
	for i := 1; i+1 < len(tokens); i++ {
		t := tokens[i]
		if t.Type == name && endsOperand(t) && tokens[i+1].Value == "(" && t.Pos.Column <= tokens[0].Pos.Column &&
			startsLine(tokens, i) {
			return i
		}
	}
	return len(tokens)
}

func checkStart(tokens []lexer.Token) *Error {
	first, second := tokens[0], ""
	if len(tokens) > 1 && !startsLine(tokens, 1) {
		second = tokens[1].Value
	}
	if hint := foreignStart(first.Value); hint != "" && (second != "(" || first.Type != name) {
		return errorAt(first, "%s", hint)
	}
	switch {
	case first.Type == name && second == "(":
		return nil
	case isClose(first):
		return strayError(first)
	case first.Type == column && second == "=":
		return errorAt(first, "a column is set by an instruction; write addfield(%s = ...) for a new one, "+
			"or convert(%[1]s = ...) for one that exists", first.Value)
	case first.Type == name && second == "=":
		return errorAt(first, "a script has no variables; call an instruction on its own, "+
			"and keep its result aside with subtable = %q", first.Value)
	case first.Type == name && (second == "." || second == "["):
		return errorAt(first, "instructions work on the current extract, not on a variable; "+
			"write a plain call such as select({Clicks} > 0)")
	case first.Type == name && second == ",":
		return errorAt(first, "this looks like data, not a script; give data after the script, or for check with --input")
	case first.Type == name:
		return errorAt(first, "an instruction needs brackets; write %s(...)", first.Value)
	}
	return errorAt(first, "a statement cannot start with %s; write a call such as select({Clicks} > 0)",
		phrase.Quote(first.Value))
}

// foreignStart explains a statement that starts as one in another language does.
func foreignStart(word string) string {
	switch word {
	case "//", "/", "-":
		return "a comment starts with #"
	case ".", "|":
		return "instructions are not chained; put each on a line of its own, with nothing before it"
	case "import", "from":
		return "a script imports nothing, since every instruction is built in; remove this line"
	case "if", "else", "elif", "for", "while", "def":
		return "a script has no control flow; keep rows with select(condition), or choose a value with a if condition else b"
	case "SELECT", "WITH":
		return "SQL goes inside an instruction; write sql(`SELECT ... FROM main`)"
	}
	return ""
}

// balance returns the length of a call up to the bracket that closes it.
func balance(tokens []lexer.Token) (int, *Error) {
	var open []lexer.Token
	for i, t := range tokens {
		switch {
		case t.Type == unclosed:
			return 0, errorAt(t, "this %s is never closed; add %s where it ends", t.Value[:1], closers[t.Value[:1]])
		case isOpen(t) && len(open) == MaxDepth:
			if i >= nextCall(tokens) {
				return 0, unclosedError(open[0])
			}
			return 0, errorAt(t, "brackets may nest %d deep at most; work in steps, with a column for each", MaxDepth)
		case isOpen(t):
			open = append(open, t)
		case isClose(t):
			inner := open[len(open)-1]
			if want := closers[inner.Value]; t.Value != want {
				return 0, errorAt(t, "the %s at %d:%d is still open; close it with %s before this %s",
					inner.Value, inner.Pos.Line, inner.Pos.Column, want, t.Value)
			}
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1, nil
			}
		}
	}
	return 0, unclosedError(open[0])
}

func unclosedError(open lexer.Token) *Error {
	return errorAt(open, "this ( is never closed; add ) at the end of the statement")
}

// strayError explains a token that follows a whole statement.
func strayError(t lexer.Token) *Error {
	switch {
	case isClose(t):
		return errorAt(t, "this %s closes nothing; remove it, or add the bracket that opens it", t.Value)
	case t.Value == ";" || t.Value == ",":
		return errorAt(t, "a statement ends with its line; remove the %q", t.Value)
	case foreignStart(t.Value) != "" && t.Type == operator:
		return errorAt(t, "%s", foreignStart(t.Value))
	}
	return errorAt(t, "the statement has ended before %s; check its brackets, and give each instruction its own line",
		phrase.Quote(t.Value))
}

// checkCommas finds values that are missing, and commas that are missing between arguments.
func checkCommas(tokens []lexer.Token) *Error {
	for i := 1; i < len(tokens); i++ {
		before, t := tokens[i-1], tokens[i]
		switch {
		case before.Value == "=" && (t.Value == "," || isClose(t)):
			return errorAt(t, "a value is missing after =; write one")
		case t.Value == "," && (before.Value == "," || isOpen(before)):
			return errorAt(t, "there is no value before this comma; write one, or remove the comma")
		case endsOperand(before) && before.Value != "let" && (t.Type == name || t.Type == column) && tokens[i+1].Value == "=":
			return &Error{endOf(before), "a comma is missing before " + t.Value + "; add one"}
		case before.Type == text && t.Type == text:
			return &Error{endOf(before), "nothing joins these two texts; put a comma between them, or + to make them one"}
		}
	}
	return nil
}
