// Package pattern is the regular expressions of scripts: RE2's syntax, with errors that say what to do.
package pattern

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode/utf8"

	"github.com/weft/weft/internal/phrase"
)

// Pattern is a regular expression that skips text where no match can start. Package regexp does that only for a
// literal prefix, and otherwise tries every position in full.
type Pattern struct {
	*regexp.Regexp
	// starts has the bytes that a match can start with. It is nil if a match can be empty or depends on what is before.
	starts *[256]bool
}

// Compile returns the pattern that text spells.
func Compile(text string) (*Pattern, error) {
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, explain(err)
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(text)
	return &Pattern{compiled, firstBytes(program)}, err
}

func explain(err error) error {
	parseErr, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	fix := "correct it, or put a backslash before a character that stands for itself"
	switch parseErr.Code {
	case syntax.ErrInvalidPerlOp, syntax.ErrInvalidEscape, syntax.ErrInvalidNamedCapture:
		fix = "use RE2's syntax, which has no lookahead, lookbehind or back-references"
	}
	return fmt.Errorf("the pattern has an error at %s: %s; %s", phrase.Quote(parseErr.Expr), parseErr.Code, fix)
}

func firstBytes(program *syntax.Prog) *[256]bool {
	// Every character past ASCII counts as a start, so that skipping never stops inside one.
	starts := (*[256]bool)(slices.Repeat([]bool{true}, 256))
	clear(starts[:utf8.RuneSelf])
	seen := make([]bool, len(program.Inst))
	for next := []uint32{uint32(program.Start)}; len(next) > 0; next = next[1:] {
		if seen[next[0]] {
			continue
		}
		seen[next[0]] = true
		switch inst := &program.Inst[next[0]]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			next = append(next, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			next = append(next, inst.Out)
		case syntax.InstRune, syntax.InstRune1:
			for c := range rune(utf8.RuneSelf) {
				starts[c] = starts[c] || inst.MatchRune(c)
			}
		default:
			return nil
		}
	}
	return starts
}

// skip returns text from the first place where a match could start, and false if there is none.
func (p *Pattern) skip(text string) (string, bool) {
	if p.starts == nil {
		return text, true
	}
	for i := range len(text) {
		if p.starts[text[i]] {
			return text[i:], true
		}
	}
	return "", false
}

// Matches reports whether the pattern occurs anywhere in text.
func (p *Pattern) Matches(text string) bool {
	text, ok := p.skip(text)
	return ok && p.MatchString(text)
}

// Match is where a pattern and its groups lie in a text. The zero value is no match.
type Match struct {
	text    string // what was searched: the end of the whole text
	offsets []int
}

// Group returns the text of a group, or none if that is negative or took no part.
func (m Match) Group(group int) string {
	if m.offsets == nil || group < 0 || m.offsets[2*group] < 0 {
		return ""
	}
	return m.text[m.offsets[2*group]:m.offsets[2*group+1]]
}

// from and after return the rest of the text, from the start and from the end of the match.
func (m Match) from() string  { return m.text[m.offsets[0]:] }
func (m Match) after() string { return m.text[m.offsets[1]:] }

// First returns the leftmost match.
func (p *Pattern) First(text string) Match {
	if text, ok := p.skip(text); ok {
		return Match{text, p.FindStringSubmatchIndex(text)}
	}
	return Match{}
}

func (p *Pattern) all(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if p.starts != nil {
			for m := p.First(text); m.offsets != nil && yield(m); {
				m = p.First(m.after())
			}
			return
		}
		for _, offsets := range p.FindAllStringSubmatchIndex(text, -1) {
			if !yield(Match{text, offsets}) {
				return
			}
		}
	}
}
