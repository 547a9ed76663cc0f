// Package diagnostic is how every part of weft says that a script is wrong: a [Span] of its text, and a message that
// ends with what to do.
package diagnostic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Max is how many diagnostics are reported at once. Nothing looks for more, since each may take a search for a
// suggestion.
const Max = 100

// Diagnostic is one error in a script.
type Diagnostic struct {
	Place
	Message string `json:"message"`
	Span    Span   `json:"-"`
}

// Errorf returns a diagnostic about a piece of a script.
func Errorf(at Span, format string, args ...any) *Diagnostic {
	return &Diagnostic{at.Place(), fmt.Sprintf(format, args...), at}
}

func (d *Diagnostic) Error() string { return Show(d.Place, d.Message) }

// List is the errors of a script.
type List []*Diagnostic

// Err returns the first [Max] diagnostics as a [List], in the order of their places and each once, or nil if there
// are none.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	l = slices.SortedStableFunc(slices.Values(l), func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Script, b.Script), cmp.Compare(a.Span.Start, b.Span.Start))
	})
	l = slices.CompactFunc(l, func(a, b *Diagnostic) bool { return a.String() == b.String() && a.Message == b.Message })
	return l[:min(len(l), Max)]
}

func (l List) Error() string {
	texts := make([]string, len(l))
	for i, d := range l {
		texts[i] = d.Error()
	}
	return strings.Join(texts, "\n")
}
