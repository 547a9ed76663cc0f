package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/diagnostic"
)

// prefixHints answers the letters that Python puts before a quote.
var prefixHints = diagnostic.Hints{
	{"f rf fr", `there are no f-strings; join the parts with +, as in "Total: " + str({Clicks})`},
	{"r", "raw text goes in backticks; write `\\d+` for r\"\\d+\""},
	{"b", "there are no bytes, only text; remove the b"},
	{"u", "all text is Unicode; remove the u"},
}

const isNull = "to test for an empty value, write x is None or x is not None"

// operatorHints answers an operator or keyword of another language.
var operatorHints = diagnostic.Hints{
	{"= ===", "to compare, write =="},
	{"<> !==", "to compare, write !="},
	{"&", "to require both conditions, write `and`; to join text, write +"},
	{"|", "to require either condition, write `or`; to pass a value on, write value | f()"},
	{"~", "to negate a condition, write `not`"},
	{"^ << >>", "there are no bit operators; for a power, write **"},
	{":=", "to name a value, write let x = value; followed by the expression"},
	{"lambda", "an expression already runs once per row, so write it alone, as in {Cost} * 2"},
	{"for", "there are no comprehensions; write map(list, value) or filter(list, condition), where the item is it"},
	{"if elif when then", "write a if condition else b"},
	{"like ilike", "write \"text\" in {Name}, or {Name} matches `pattern`"},
	{"as", "to convert, write num(x), str(x) or date(x); to name a column, write {Name} = value"},
	{"*", "add the value that is missing; to count rows, write count()"},
	{";", "an expression is one value; a semicolon only ends let x = value"},
	{"is", isNull},
	{"between", "write low <= {Name} <= high"},
	{"“ ” ‘ ’ „", `use straight quotes: "text"`},
}

const importHint = `every instruction is built in, so remove this line; for your own definitions, write import "lib/naming.weft"`

// startHints explains a statement that starts as one in another language does.
var startHints = diagnostic.Hints{
	{"// / -", "a comment starts with #"},
	{". |", "instructions are not chained; put each on a line of its own, with nothing before it"},
	{"from", importHint},
	{"def", "write def name(parameters) = value for a function, or def name(parameters), statements and end for an instruction"},
	{"end", "this end closes no def, or shares its line; remove it, or give it a line of its own"},
	{"return", "a function is one value; write def name(parameters) = value"},
	{"if else elif for while",
		"a script has no control flow; keep rows with select(condition), or choose a value with a if condition else b"},
	{"SELECT WITH", "SQL goes inside an instruction; write sql(`SELECT ... FROM main`)"},
}

// unexpected explains a token that cannot stand where it does in a value.
func (f *File) unexpected(tokens []Token, i int) *diagnostic.Diagnostic {
	before, t := tokenAt(tokens, i-1), tokenAt(tokens, i)
	lower := strings.ToLower(t.Text)
	switch prefix := prefixHints.For(strings.ToLower(before.Text)); {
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
	case lower != t.Text && slices.Contains([]string{"and", "or", "not", "in"}, lower):
		return f.errorAt(t, "unexpected %q; write %s in lower case", t.Text, lower)
	case operatorHints.For(lower) != "":
		return f.errorAt(t, "unexpected %q; %s", t.Text, operatorHints.For(lower))
	case t.isWord():
		return f.errorAt(t, "unexpected %q; check the operator, and write a column as {Name} and text in quotes", t.Text)
	}
	return f.errorAt(t, "unexpected %q; remove it, or add the value that is missing", t.Text)
}

func (f *File) tooDeep(t Token) *diagnostic.Diagnostic {
	return f.errorAt(t, "the expression nests more than %d levels deep; split it over several columns", MaxDepth)
}

// ErrTooLarge is the error of an expression that is past [MaxOperations].
var ErrTooLarge = fmt.Errorf("the expression has more than %d operations; split it, or use the map instruction", MaxOperations)
