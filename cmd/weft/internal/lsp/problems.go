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

// finding is an error of the script, with the bytes of the document that show it.
type finding struct {
	start, end int
	message    string
}

func (d *document) check() (found []finding) {
	_, err := d.script(d.text).Check(d.inputs.columns, d.inputs.env)
	if stopped, ok := errors.AsType[*dsl.RunError](err); ok {
		at := 0
		if stopped.Script == d.path {
			at = d.offset(positionOf(stopped.Place))
		}
		return []finding{d.newFinding(at, at, stopped.Err.Error())}
	}
	all, _ := errors.AsType[dsl.Errors](err)
	for _, e := range all {
		found = append(found, d.locate(e))
	}
	return found
}

// locate shows an error within a definition at the script's own call, and one of an imported file at the top.
func (d *document) locate(e *diagnostic.Diagnostic) finding {
	at, message := e.Span, e.Message
	for at.Source != nil && at.Source.Call.Source != nil {
		at = at.Source.Call
	}
	if at.Source == nil || at.Source.Name != d.path {
		at = diagnostic.Span{}
	}
	if at != e.Span {
		message = fmt.Sprintf("%s: %s", e.Place, message)
	}
	return d.newFinding(int(at.Start), int(at.End), message)
}

// newFinding widens an empty span to the token that starts there, so that the editor has something to underline.
func (d *document) newFinding(start, end int, message string) finding {
	return finding{start, max(end, int(d.cursorAt(start).token.End())), message}
}

func (d *document) problems() []problem {
	problems := []problem{}
	for _, f := range d.check() {
		problems = append(problems, problem{d.rangeOf(f.start, f.end), severityError, "weft", f.message})
	}
	return problems
}

// quickFixes offers the names that errors on these lines suggest.
func (d *document) quickFixes(lines textRange) []codeAction {
	actions := []codeAction{}
	for _, f := range d.check() {
		name, ok := phrase.Suggested(f.message)
		if line := d.position(f.start).Line; !ok || line < lines.Start.Line || line > lines.End.Line {
			continue
		}
		// An error may point at the start of params.name.
		tokens := statementAt(d.file.Statements, f.start).Tokens
		i := slices.IndexFunc(tokens, func(t syntax.Token) bool {
			_, near := phrase.Nearest(nameOf(t), []string{name})
			return near && int(t.Start) >= f.start && int(t.Start) <= f.end+1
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
