package lsp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/syntax"
)

func (d *document) problems() []problem {
	_, err := d.script(d.text).Check(d.inputs.columns, d.inputs.env)
	if stopped, ok := errors.AsType[*dsl.RunError](err); ok {
		at := 0
		if stopped.Script == d.path {
			at = d.offset(positionOf(stopped.Place))
		}
		return []problem{d.newProblem(at, at, stopped.Err.Error())}
	}
	all, _ := errors.AsType[dsl.Errors](err)
	found := []problem{}
	for _, e := range all {
		found = append(found, d.locate(e))
	}
	return found
}

// locate shows an error within a definition at the script's own call, and one of an imported file at the top.
func (d *document) locate(e *diagnostic.Diagnostic) problem {
	at, message := e.Span.Outermost(), e.Message
	if at.Source == nil || at.Source.Name != d.path {
		at = diagnostic.Span{}
	}
	if at != e.Span {
		message = fmt.Sprintf("%s: %s", e.Place, message)
	}
	return d.newProblem(int(at.Start), int(at.End), message)
}

// newProblem widens an empty span to the token that starts there, so that the editor has something to underline.
func (d *document) newProblem(start, end int, message string) problem {
	return problem{d.rangeOf(start, max(end, int(d.cursorAt(start).token.End()))), severityError, "weft", message}
}

// quickFixes offers the names that errors on these lines suggest.
func (d *document) quickFixes(lines textRange) []codeAction {
	actions := []codeAction{}
	for _, p := range d.problems() {
		name, ok := phrase.Suggested(p.Message)
		if line := p.Range.Start.Line; !ok || line < lines.Start.Line || line > lines.End.Line {
			continue
		}
		// An error may point at the start of params.name.
		start, end := d.offset(p.Range.Start), d.offset(p.Range.End)
		tokens := statementAt(d.file.Statements, start).Tokens
		i := slices.IndexFunc(tokens, func(t syntax.Token) bool {
			_, near := phrase.Nearest(nameOf(t), []string{name})
			return near && int(t.Start) >= start && int(t.Start) <= end+1
		})
		if i >= 0 {
			edit := textEdit{d.tokenRange(tokens[i]), spell(name, tokens[i])}
			action := codeAction{Title: "Change to " + edit.NewText, Kind: "quickfix"}
			action.Edit.Changes = map[string][]textEdit{d.uri: {edit}}
			actions = append(actions, action)
		}
	}
	return actions
}
