package dsl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"github.com/weft/weft/instructions/spec"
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
}

func (p Place) String() string { return fmt.Sprintf("%s:%d:%d", p.Script, p.Line, p.Column) }

// Error is one fault of a script.
type Error struct {
	Place
	Message string `json:"message"`
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s\n%s", e.Place, e.Message, e.excerpt()) }

// Errors is the faults of a script, in the order of their places. Of more than 100, the first are kept.
type Errors []*Error

func (e Errors) Error() string {
	texts := make([]string, len(e))
	for i, err := range e {
		texts[i] = err.Error()
	}
	return strings.Join(texts, "\n")
}

// RunError is an error that a statement met while it ran, most often a [engine.DataError].
type RunError struct {
	Place
	Err error
}

func (e *RunError) Error() string { return fmt.Sprintf("%s: %v\n%s", e.Place, e.Err, e.excerpt()) }

func (e *RunError) Unwrap() error { return e.Err }

func (s *Script) runError(at spec.Position, err error) error { return &RunError{s.place(at), err} }

// errors returns the faults as [Errors], or nil if there are none.
func (s *Script) errors(faults []spec.Fault) error {
	if len(faults) == 0 {
		return nil
	}
	byPlace := func(a, b spec.Fault) int { return cmp.Compare(a.At, b.At) }
	faults = slices.Compact(slices.SortedStableFunc(slices.Values(faults), byPlace))
	errs := make(Errors, min(len(faults), spec.MaxFaults))
	for i := range errs {
		errs[i] = &Error{s.place(faults[i].At), faults[i].Message}
	}
	return errs
}

func (s *Script) place(at spec.Position) Place {
	before := s.Source[:min(int(at), len(s.Source))]
	start := strings.LastIndexByte(before, '\n') + 1
	if start == 0 && strings.HasPrefix(before, "\uFEFF") {
		start = len("\uFEFF")
	}
	text, _, _ := strings.Cut(s.Source[start:], "\n")
	return Place{
		Script: s.Name,
		Line:   strings.Count(before, "\n") + 1,
		Column: utf8.RuneCountInString(before[start:]) + 1,
		Text:   strings.TrimSuffix(text, "\r"),
	}
}

// excerpt returns the line and a caret below the place.
func (p Place) excerpt() string {
	line := []rune(strings.Map(visible, p.Text))
	caret := min(max(p.Column-1, 0), len(line))
	before, after := line[:caret], line[caret:]
	if len(before) > excerptSide {
		before = append([]rune("…"), before[len(before)-excerptSide:]...)
	}
	if len(after) > excerptSide {
		after = append(after[:excerptSide], '…')
	}
	indent := 0
	for _, r := range before {
		indent += cellsOf(r)
	}
	return fmt.Sprintf("    %s%s\n    %*s^", string(before), string(after), indent, "")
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

// cellsOf returns how wide a character is on a terminal.
func cellsOf(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.Is(unicode.Mn, r):
		return 0
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}
