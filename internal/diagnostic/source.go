package diagnostic

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// Source is the text of one script.
type Source struct {
	Name, Text string
	// Call is set if this is the text as one call of a definition sees it, and is the name in that call.
	Call Span

	original *Source // the one whose index it shares
	indexed  sync.Once
	// The offsets at which lines start, and those of the bytes that start no character. With them a place is found
	// by binary search, however long its line is.
	lines, continuations []int32
}

// CalledAt returns the text as one call of a definition in it sees it. Each call gets a Source of its own, so that a
// span tells which call it is part of: for an error, and for what a name in it means.
func (s *Source) CalledAt(call Span) *Source {
	return &Source{Name: s.Name, Text: s.Text, Call: call, original: s}
}

// Span is a piece of a script, in byte offsets. The zero value is nowhere.
type Span struct {
	Source     *Source
	Start, End int32
}

// Text returns the piece as it is written.
func (s Span) Text() string {
	if s.Source == nil {
		return ""
	}
	return s.Source.Text[s.Start:s.End]
}

// Outermost returns, for a span in a definition, the script's own call that led to it. Any other span is returned as it is.
func (s Span) Outermost() Span {
	for s.Source != nil && s.Source.Call.Source != nil {
		s = s.Source.Call
	}
	return s
}

// Place returns the line and column at which the span starts. A line ends with LF, CR or both.
func (s Span) Place() Place {
	if s.Source == nil {
		return Place{}
	}
	source := cmp.Or(s.Source.original, s.Source)
	source.indexed.Do(source.index)
	line := max(countBelow(source.lines, s.Start+1), 1)
	start, end := source.lines[line-1], int32(len(source.Text))
	if line < len(source.lines) {
		end = source.lines[line]
	}
	at := max(s.Start, start)
	column := int(at-start) - countBelow(source.continuations, at) + countBelow(source.continuations, start) + 1
	return Place{source.Name, line, column, strings.TrimRight(source.Text[start:end], "\r\n"), s.Source.Call}
}

func (s *Source) index() {
	s.lines = []int32{int32(len(s.Text) - len(strings.TrimPrefix(s.Text, "\uFEFF")))}
	for i, b := range []byte(s.Text) {
		if b == '\n' || b == '\r' && !strings.HasPrefix(s.Text[i:], "\r\n") {
			s.lines = append(s.lines, int32(i+1))
		} else if !utf8.RuneStart(b) {
			s.continuations = append(s.continuations, int32(i))
		}
	}
}

func countBelow(sorted []int32, offset int32) int {
	n, _ := slices.BinarySearch(sorted, offset)
	return n
}
