package syntax

import (
	"strings"

	"github.com/weft/weft/internal/diagnostic"
)

// prefixHints answers the letters that Python puts before a quote.
var prefixHints = map[string]string{
	"f":  fString,
	"rf": fString,
	"fr": fString,
	"r":  "raw text goes in backticks; write `\\d+` for r\"\\d+\"",
	"b":  "there are no bytes, only text; remove the b",
	"u":  "all text is Unicode; remove the u",
}

const fString = `there are no f-strings; join the parts with +, as in "Total: " + str({Clicks})`

const isNull = "to test for an empty value, write x is None or x is not None"

// operatorHint answers an operator or keyword of another language.
func operatorHint(operator string) string {
	switch strings.ToLower(operator) {
	case "=", "===":
		return "to compare, write =="
	case "<>", "!==":
		return "to compare, write !="
	case "&":
		return "to require both conditions, write `and`; to join text, write +"
	case "|":
		return "to require either condition, write `or`; to pass a value on, write value | f()"
	case "~":
		return "to negate a condition, write `not`"
	case "^", "<<", ">>":
		return "there are no bit operators; for a power, write **"
	case ":=":
		return "to name a value, write let x = value; followed by the expression"
	case "lambda":
		return "an expression already runs once per row, so write it alone, as in {Cost} * 2"
	case "for":
		return "there are no comprehensions; write x in [a, b], or make one row per part with splitdown"
	case "if", "elif", "when", "then":
		return "write a if condition else b"
	case "like", "ilike":
		return "write \"text\" in {Name}, or {Name} matches `pattern`"
	case "as":
		return "to convert, write num(x), str(x) or date(x); to name a column, write {Name} = value"
	case "*":
		return "add the value that is missing; to count rows, write count()"
	case ";":
		return "an expression is one value; a semicolon only ends let x = value"
	case "is":
		return isNull
	case "between":
		return "write low <= {Name} <= high"
	case "“", "”", "‘", "’", "„":
		return `use straight quotes: "text"`
	case "and", "or", "not", "in":
		if lower := strings.ToLower(operator); lower != operator {
			return "write " + lower + " in lower case"
		}
	}
	return ""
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

// unexpected explains a token that cannot stand where it does in a value.
func (f *File) unexpected(tokens []Token, i int) *diagnostic.Diagnostic {
	before, t := tokenAt(tokens, i-1), tokenAt(tokens, i)
	switch prefix := prefixHints[strings.ToLower(before.Text)]; {
	case t.Kind == Broken:
		return f.unclosed(t)
	case t.is(""):
		return f.errorAt(t, "the expression ends too early; add the missing value")
	case t.is(",") && before.is(",", "(", "["):
		return f.errorAt(t, "there is no value before this comma; write one, or remove the comma")
	case t.Kind == Text && prefix != "" && before.End() == t.Start:
		return f.errorAt(before, "%s", prefix)
	case i > 0 && missingComma(tokens, i) != "":
		return f.errorAt(Token{Start: before.End()}, "%s", missingComma(tokens, i))
	case t.Kind != Operator:
		return f.errorAt(t, "this value cannot stand here; put an operator or a comma before it")
	case operatorHint(t.Text) != "":
		return f.errorAt(t, "unexpected %q; %s", t.Text, operatorHint(t.Text))
	case t.isWord():
		return f.errorAt(t, "unexpected %q; check the operator, and write a column as {Name} and text in quotes", t.Text)
	}
	return f.errorAt(t, "unexpected %q; remove it, or add the value that is missing", t.Text)
}

func (f *File) tooDeep(t Token) *diagnostic.Diagnostic {
	return f.errorAt(t, "the expression nests more than %d levels deep; split it over several columns", MaxDepth)
}

// TooLarge is the error of an expression that is past [MaxOperations].
func TooLarge(at diagnostic.Span) *diagnostic.Diagnostic {
	return diagnostic.Errorf(at, "the expression has more than %d operations; split it, or use the map instruction",
		MaxOperations)
}
