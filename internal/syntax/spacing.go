package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// flat returns terms on one line. inIndex says that they stand in the brackets of an index or slice.
func flat(terms []term, inIndex bool) string {
	var line strings.Builder
	for i, space := range spacing(terms, inIndex) {
		if space {
			line.WriteByte(' ')
		}
		if g := terms[i]; g.isGroup() {
			line.WriteString(flatGroup(g, g.first().Value == "[" && !isList(terms, i)))
		} else {
			line.WriteString(g.first().Value)
		}
	}
	return line.String()
}

func flatGroup(g term, index bool) string {
	items := make([]string, len(g.items))
	for i, item := range g.items {
		if items[i] = flat(item.terms, index); item.comma {
			items[i] += ","
		}
	}
	return g.first().Value + strings.Join(items, " ") + g.last().Value
}

// followsOperand reports whether a value could end just before a term.
func followsOperand(terms []term, i int) bool {
	if i == 0 {
		return false
	}
	// After a dot, a keyword is the name of a method.
	return endsOperand(terms[i-1].last()) || terms[i-1].last().Type == name && i > 1 && isDot(terms[i-2].last())
}

func isList(terms []term, i int) bool {
	return terms[i].first().Value == "[" && !followsOperand(terms, i)
}

func isDot(t lexer.Token) bool  { return t.Value == "." || t.Value == "?." || t.Value == ".." }
func isSign(t lexer.Token) bool { return t.Value == "-" || t.Value == "+" || t.Value == "!" }

// spacing returns for each term whether a space goes before it. Where a space could change how a value is read, as in
// r"text" or 1.e3, it is left as it was written.
func spacing(terms []term, inIndex bool) []bool {
	slice := inIndex && !slices.ContainsFunc(terms, func(t term) bool { return t.first().Value == "?" })
	spaces := make([]bool, len(terms))
	for i := 1; i < len(terms); i++ {
		left, right := terms[i-1].last(), terms[i].first()
		switch asWritten := endOf(left) < right.Pos.Offset; {
		case isDot(right) && left.Type != number && left.Type != operator,
			isDot(left) && right.Type == name && followsOperand(terms, i-1) && terms[i-2].last().Type != number:
			spaces[i] = !followsOperand(terms, i) && isDot(right)
		case isDot(left), isDot(right), left.Type == name && right.Type == text && endsOperand(left),
			left.Type == operator && right.Type == operator && !isSign(right):
			spaces[i] = asWritten
		case isOpen(right) && followsOperand(terms, i), slice && (left.Value == ":" || right.Value == ":"):
		case isSign(left) && !followsOperand(terms, i-1):
			spaces[i] = right.Type == operator
		case right.Value == "(" && left.Type == name && !slices.Contains(logicWords, left.Value):
			// The same word is an operator after a value, and else a function.
			spaces[i] = followsOperand(terms, i-1) || i > 1 && terms[i-2].last().Value == "not" && followsOperand(terms, i-2)
		default:
			spaces[i] = true
		}
	}
	return spaces
}
