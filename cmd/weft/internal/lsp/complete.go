package lsp

import (
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/instructions"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/syntax"
)

// completion gathers the items that may replace what has been typed of a token.
type completion struct {
	*document
	cursor
	replaced textRange
	items    []completionItem
}

func (d *document) complete(offset int) []completionItem {
	c := &completion{document: d, cursor: d.cursorAt(offset), items: []completionItem{}}
	end := int(c.token.End())
	// A token that is not closed runs on into what follows, which must stay.
	if c.token.Kind == syntax.Broken || strings.ContainsAny(d.text[offset:end], "{,)") {
		end = offset
	}
	c.replaced = d.rangeOf(int(c.token.Start), end)
	inComment := slices.ContainsFunc(d.file.Comments, func(t syntax.Token) bool { return int(t.Start) < offset && offset <= int(t.End()) })
	isQuoted := isColumn(c.token) || isText(c.token)
	switch {
	case inComment, c.token.Kind == syntax.Number, isQuoted && c.token.Kind != syntax.Broken && offset == int(c.token.End()):
	case c.follows("params", "."), c.follows("params", "[") && isText(c.token):
		c.addNames(variableItem, slices.Sorted(maps.Keys(d.inputs.env.Params)))
	case isColumn(c.token):
		c.addColumns()
	case isText(c.token):
		c.addValues()
	case c.startsStatement():
		c.addInstructions()
	default:
		c.addOptions()
		c.addFunctions()
	}
	return c.items
}

func (c *completion) add(kind itemKind, label, text, detail, help string) {
	c.items = append(c.items, completionItem{label, kind, detail, help, text, textEdit{c.replaced, text}})
}

func (c *completion) addNames(kind itemKind, names []string) {
	for _, name := range names {
		c.add(kind, name, spell(name, c.token), "", "")
	}
}

func (c *completion) addColumns() {
	for _, column := range c.columnsAt(c.cursor) {
		c.add(fieldItem, column.Name, spell(column.Name, c.token), column.describe(), "")
	}
}

// addValues adds what a text can be as the value of an option.
func (c *completion) addValues() {
	switch option := c.currentOption(); {
	case len(option.Choices) > 0:
		c.addNames(valueItem, option.Choices)
	case option.NamesStreams:
		c.addNames(moduleItem, c.inputs.streams)
	case strings.HasPrefix(option.Name, "subtable") || option.Name == "into":
		var names []string
		for _, t := range valuesOf(c.tokensUpTo(c.statement.Span.Start), "subtable", "into") {
			names = append(names, nameOf(t))
		}
		c.addNames(moduleItem, slices.Compact(slices.Sorted(slices.Values(names))))
	case strings.Contains(option.Takes, "column"), c.follows("col", "("):
		c.addColumns()
	}
}

func (c *completion) addInstructions() {
	for _, s := range instructions.All() {
		c.add(methodItem, s.Name, s.Name, s.Usage(), s.Summary)
	}
	c.addDefinitions(methodItem)
}

func (c *completion) addOptions() {
	for _, o := range c.options() {
		given := slices.ContainsFunc(c.before, func(t syntax.Token) bool { return t.Text == o.Name })
		if c.startsArgument() && !given && !o.IsAssignments() {
			c.add(propertyItem, o.Name, o.Name+" = ", o.Takes, o.Help)
		}
	}
}

func (c *completion) addFunctions() {
	for _, f := range expression.Functions() {
		c.add(functionItem, f.Name, f.Name, f.Usage, f.Summary)
	}
	c.addDefinitions(functionItem)
}

func (c *completion) addDefinitions(kind itemKind) {
	for _, defined := range c.script(c.text).Definitions() {
		if defined.IsFunction == (kind == functionItem) {
			c.add(kind, defined.Name, defined.Name, defined.Usage, defined.Text)
		}
	}
}
