package parse

import "strings"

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

func unexpected(t token) error {
	switch {
	case t.is(""):
		return errorAt(t.at, "the expression ends too early; add the missing value")
	case t.kind != Operator:
		return errorAt(t.at, "this value cannot stand here; put an operator or a comma before it")
	case operatorHint(t.text) != "":
		return errorAt(t.at, "unexpected %q; %s", t.text, operatorHint(t.text))
	case isWordRune([]rune(t.text)[0]):
		return errorAt(t.at, "unexpected %q; check the operator, and write a column as {Name} and text in quotes", t.text)
	}
	return errorAt(t.at, "unexpected %q; remove it, or add the value that is missing", t.text)
}

func unclosed(opener token) error {
	if opener.is("if") {
		return errorAt(opener.at, "this `if` has no `else`; write a if condition else b")
	}
	return errorAt(opener.at, "this %s is never closed; add the %s", opener.text, closers[opener.text])
}

func tooDeep(t token) error {
	return errorAt(t.at, "the expression nests more than %d levels deep; split it over several columns", maxNesting)
}

// TooLarge is the error of an expression that is past [MaxOperations].
func TooLarge(at int) *Error {
	return errorAt(at, "the expression has more than %d operations; split it, or use the map instruction", MaxOperations)
}
