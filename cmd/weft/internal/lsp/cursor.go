package lsp

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/syntax"
)

// cursor is a place in a script. It goes by tokens, since the statement that is being typed has no tree yet.
type cursor struct {
	// statement is the innermost one that starts at or before the place, or an empty one.
	statement *syntax.Statement
	// token is the word, text or column at the place, or an empty one.
	token syntax.Token
	// before and after are the statement's other tokens.
	before, after []syntax.Token
	// depth is the number of open brackets, and argument that of the statement's arguments before the place.
	depth, argument int
	// option is the name that the argument starts with, if any.
	option string
}

func (d *document) cursorAt(offset int) cursor {
	c := cursor{statement: statementAt(d.file.Statements, offset), token: syntax.Token{Start: int32(offset)}}
	tokens := c.statement.Tokens
	n := 0
	for n < len(tokens) && (int(tokens[n].End()) < offset || int(tokens[n].End()) == offset && tokens[n].Kind == syntax.Operator) {
		n++
	}
	c.before, c.after = tokens[:n], tokens[n:]
	if n < len(tokens) && int(tokens[n].Start) <= offset && tokens[n].Kind != syntax.Operator {
		c.token, c.after = tokens[n], tokens[n+1:]
	}
	for i, t := range c.before {
		switch {
		case t.Text == "(" || t.Text == "[":
			c.depth++
		case t.Text == ")" || t.Text == "]":
			c.depth--
		case c.depth == 1 && t.Text == ",":
			c.option, c.argument = "", c.argument+1
		case c.depth == 1 && t.Text == "=":
			c.option = c.before[i-1].Text
		}
	}
	return c
}

func statementAt(statements []*syntax.Statement, offset int) *syntax.Statement {
	found := new(syntax.Statement)
	for _, s := range statements {
		if int(s.Span.Start) <= offset {
			found = s
		}
	}
	if len(found.Body) > 0 && int(found.Body[0].Span.Start) <= offset && offset <= int(found.Span.End) {
		return statementAt(found.Body, offset)
	}
	return found
}

// follows reports whether the tokens right before the place have these texts.
func (c cursor) follows(texts ...string) bool {
	n := len(c.before) - len(texts)
	return n >= 0 && slices.EqualFunc(c.before[n:], texts, func(t syntax.Token, text string) bool { return t.Text == text })
}

func (c cursor) precedes(text string) bool { return len(c.after) > 0 && c.after[0].Text == text }

// startsStatement reports whether an instruction's name would stand at the place.
func (c cursor) startsStatement() bool {
	return c.depth <= 0 && (c.statement.Form != syntax.Function || c.token.Start > c.statement.Span.End+1)
}

func (c cursor) startsArgument() bool { return c.depth == 1 && (c.follows("(") || c.follows(",")) }

// options returns those of the statement's instruction.
func (c cursor) options() []spec.Option {
	if len(c.statement.Tokens) > 0 {
		if instruction := instructions.Find(c.statement.Tokens[0].Text); instruction != nil {
			return instruction.Options()
		}
	}
	return nil
}

// currentOption returns the option whose value the place is in, named or not, or the zero Option.
func (c cursor) currentOption() spec.Option {
	position := c.argument
	for _, o := range c.options() {
		if o.Leading {
			position--
		}
		if o.Name == c.option || c.option == "" && o.Leading && position == -1 {
			return o
		}
	}
	return spec.Option{}
}

// nameOf returns the name that a word, a text or a column spells.
func nameOf(t syntax.Token) string {
	if t.Kind == syntax.Text || t.Kind == syntax.Column {
		node, _ := syntax.ParseExpression("", t.Text)
		return node.Text
	}
	return t.Text
}

// spell returns a name as a token like this one.
func spell(name string, like syntax.Token) string {
	switch {
	case isText(like):
		return strconv.Quote(name)
	case !isColumn(like):
		return name
	case strings.ContainsAny(name, "}\r\n"):
		return "col(" + strconv.Quote(name) + ")"
	}
	return "{" + name + "}"
}

// isColumn and isText also hold for a token that is not closed yet.
func isColumn(t syntax.Token) bool { return strings.HasPrefix(t.Text, "{") }
func isText(t syntax.Token) bool   { return strings.IndexAny(t.Text, "\"'`") == 0 }

// valuesOf returns the tokens that directly follow `option =`, for any of these options.
func valuesOf(tokens []syntax.Token, options ...string) (values []syntax.Token) {
	for i := 2; i < len(tokens); i++ {
		if tokens[i].Kind == syntax.Text && tokens[i-1].Text == "=" && slices.Contains(options, tokens[i-2].Text) {
			values = append(values, tokens[i])
		}
	}
	return values
}

// assigned returns the columns that stand before an equals sign.
func assigned(tokens []syntax.Token) (columns []syntax.Token) {
	for i := 1; i < len(tokens); i++ {
		if tokens[i-1].Kind == syntax.Column && tokens[i].Text == "=" {
			columns = append(columns, tokens[i-1])
		}
	}
	return columns
}

// tokensUpTo returns the tokens of the script that start at or before an offset.
func (d *document) tokensUpTo(offset int32) (tokens []syntax.Token) {
	for _, s := range d.file.Statements {
		tokens = append(tokens, s.Tokens...)
	}
	return slices.DeleteFunc(tokens, func(t syntax.Token) bool { return t.Start > offset })
}
