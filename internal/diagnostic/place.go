package diagnostic

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// excerptSide is how many characters of a long line are shown on each side of the caret.
const excerptSide = 100

// Place is a spot in a script. Line and Column count from 1, the column in characters.
type Place struct {
	Script string `json:"script"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	// Text is the whole line.
	Text string `json:"-"`

	call Span // of the definition that the spot is in
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.Script, p.Line, p.Column) }

// Show returns the place and a message, then the line with a caret below the place. For a place in a definition, the
// calls that led there follow: the nearest few, and the script's own.
func Show(p Place, message string) string {
	const nearest = 3
	text := showLine(p, message)
	for call, n := p.call, 0; call.Source != nil; call, n = call.Source.Call, n+1 {
		if n < nearest || call.Source.Call.Source == nil {
			text += "\n" + showLine(call.Place(), "in this call of "+call.Text())
		}
	}
	return text
}

func showLine(p Place, message string) string {
	line := []rune(strings.Map(visible, p.Text))
	caret := min(max(p.Column-1, 0), len(line))
	before, after := line[:caret], line[caret:]
	if len(before) > excerptSide {
		before = append([]rune("…"), before[len(before)-excerptSide:]...)
	}
	if len(after) > excerptSide {
		after = append(after[:excerptSide], '…')
	}
	indent := uniseg.StringWidth(string(before))
	return fmt.Sprintf("%s: %s\n    %s%s\n    %*s^", p, message, string(before), string(after), indent, "")
}

// visible keeps a script from sending control codes to a terminal.
func visible(r rune) rune {
	switch {
	case r == '\t':
		return ' '
	case !unicode.IsGraphic(r):
		return utf8.RuneError
	}
	return r
}
