package lsp

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/authoring"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

func (d *document) hover(offset int) *hoverResult {
	c := d.cursorAt(offset)
	text := d.describe(c)
	if text == "" {
		return nil
	}
	result := &hoverResult{Range: d.tokenRange(c.token)}
	// An indented block shows cells and help as they are. Nothing in it is read as Markdown.
	result.Contents.Kind, result.Contents.Value = "markdown", "    "+strings.NewReplacer("\n", "\n    ", "\r", "").Replace(strings.TrimSpace(text))
	return result
}

func (d *document) describe(c cursor) string {
	switch name := nameOf(c.token); {
	case c.token.Kind == syntax.Column, c.token.Kind == syntax.Text && strings.Contains(c.currentOption().Takes, "column"):
		return d.describeColumn(c, name)
	case c.token.Kind != syntax.Name:
	case c.follows("params", "."):
		if value, ok := d.inputs.env.Params[name]; ok {
			return fmt.Sprintf("params.%s = %s", name, phrase.Quote(value))
		}
	case c.precedes("("):
		if defined := d.findDefinition(name); defined != nil {
			return defined.Text
		}
		var help strings.Builder
		authoring.Help(&terminal.Output{Writer: &help}, name)
		return help.String()
	case c.startsArgument() && c.precedes("="):
		c.option = name
		if o := c.currentOption(); o.Name != "" {
			return fmt.Sprintf("%s: %s\n%s", o.Name, o.Takes, o.Help)
		}
	}
	return ""
}

func (d *document) describeColumn(c cursor, name string) string {
	columns := d.columnsAt(c)
	at := slices.IndexFunc(columns, func(other column) bool { return other.Name == name })
	line := c.statement.Span.Place().Line
	var found column
	madeHere := slices.ContainsFunc(assigned(c.before), func(t syntax.Token) bool { return nameOf(t) == name && t.Text != c.option })
	if at >= 0 && !c.precedes("=") && !madeHere {
		found, line = columns[at], line-1
	} else if after := d.columnsAfter(c.statement); after.Exact(name) >= 0 {
		found.Field = after[after.Exact(name)]
	} else {
		return ""
	}
	text := fmt.Sprintf("%s: %s", terminal.Escape(name), found.describe())
	if values := d.samples.of(name, line); len(values) > 0 {
		text += fmt.Sprintf("\n%s\nwhen last saved, from the first %d rows of %s", phrase.QuoteAll(values, "and"), sampleRows, d.inputs.stream)
	}
	return text
}

func (d *document) findDefinition(name string) *dsl.Definition {
	for _, defined := range d.script(d.text).Definitions() {
		if defined.Name == name {
			return &defined
		}
	}
	return nil
}

// definition returns where a function, an instruction, a column or a subtable was made, or the file of an import.
func (d *document) definition(offset int) *location {
	c := d.cursorAt(offset)
	name := nameOf(c.token)
	if c.token.Kind == syntax.Name {
		defined := d.findDefinition(name)
		if defined == nil {
			return nil
		}
		return &location{uriOf(defined.Script), textRange{positionOf(defined.Place), positionOf(defined.Place)}}
	}
	if c.statement.Form == syntax.Import && c.token.Kind == syntax.Text {
		return &location{URI: uriOf(path.Join(path.Dir(d.path), name))}
	}
	earlier := d.tokensUpTo(c.token.Start - 1)
	for _, t := range slices.Backward(append(valuesOf(earlier, "into"), assigned(earlier)...)) {
		if nameOf(t) == name && (t.Start < c.statement.Span.Start || t.Text != c.option) {
			return &location{d.uri, d.tokenRange(t)}
		}
	}
	return nil
}
