// Package rules finds the first of many rules that a row's cells match, for map. A rule has a regular expression for
// each cell.
//
// Trying every rule on every row would take time in proportion to the rules. But nearly every pattern needs some
// literal text, as "^brand_.*_(de|at)$" needs "brand_" and one of "de" and "at". One walk over a cell finds all the
// literals that it has, and only the rules whose needs these meet are tried.
package rules

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/expression/pattern"
)

// None is what [Matcher.First] returns if no rule matches.
const None = -1

// Set is rules in order. Add them all, and then call Index.
type Set struct {
	rules    []rule
	literals trie
	// byLiteral lists each rule under the literals of its rarest need, and always has those without a need.
	byLiteral map[literal][]int32
	always    []int32
}

type rule struct {
	patterns []func() *pattern.Pattern // by cell; compiled when first tried, or nil if any cell will do
	needs    [][]literal               // of each, the cells must have one
}

// Add adds a rule. If a pattern is wrong, it also returns which.
func (s *Set) Add(patterns []string) (cell int, err error) {
	r := rule{patterns: make([]func() *pattern.Pattern, len(patterns))}
	for cell, text := range patterns {
		tree, err := syntax.Parse(text, syntax.Perl)
		if err != nil {
			_, err = pattern.Compile(text) // for its message
			return cell, err
		}
		if tree.Op != syntax.OpEmptyMatch {
			r.patterns[cell] = sync.OnceValue(func() *pattern.Pattern {
				compiled, _ := pattern.Compile(text) // It has parsed.
				return compiled
			})
		}
		for _, texts := range needsOf(tree) {
			need := make([]literal, len(texts))
			for i, text := range texts {
				need[i] = s.literals.add(cell, text)
			}
			r.needs = append(r.needs, need)
		}
	}
	s.rules = append(s.rules, r)
	return 0, nil
}

// Index follows the last Add.
func (s *Set) Index() {
	uses := make([]int, s.literals.len())
	for _, r := range s.rules {
		for _, l := range slices.Concat(r.needs...) {
			uses[l]++
		}
	}
	shared := func(need []literal) (n int) {
		for _, l := range need {
			n += uses[l]
		}
		return n
	}
	s.byLiteral = map[literal][]int32{}
	for i, r := range s.rules {
		if len(r.needs) == 0 {
			s.always = append(s.always, int32(i))
			continue
		}
		slices.SortStableFunc(r.needs, func(a, b []literal) int { return shared(a) - shared(b) })
		for _, l := range r.needs[0] {
			s.byLiteral[l] = append(s.byLiteral[l], int32(i))
		}
	}
}

// Matcher is the scratch memory with which one core tries the rules of a set.
type Matcher struct {
	set        *Set
	folded     []byte
	found      []literal
	has        []bool // by literal
	candidates []int32
}

// Matcher returns a new matcher.
func (s *Set) Matcher() *Matcher { return &Matcher{set: s, has: make([]bool, s.literals.len())} }

// First returns the position of the first rule that the cells match.
func (m *Matcher) First(cells []string) int32 {
	for _, l := range m.found {
		m.has[l] = false
	}
	m.found, m.candidates = m.found[:0], append(m.candidates[:0], m.set.always...)
	for cell, text := range cells {
		m.folded = appendFolded(m.folded[:0], text)
		for l := range m.set.literals.within(cell, m.folded) {
			if !m.has[l] {
				m.has[l], m.found = true, append(m.found, l)
			}
		}
	}
	unmet := func(need []literal) bool { return !slices.ContainsFunc(need, func(l literal) bool { return m.has[l] }) }
	for _, l := range m.found {
		for _, i := range m.set.byLiteral[l] {
			if !slices.ContainsFunc(m.set.rules[i].needs[1:], unmet) {
				m.candidates = append(m.candidates, i)
			}
		}
	}
	slices.Sort(m.candidates)
	for _, i := range slices.Compact(m.candidates) {
		if m.set.rules[i].matches(cells) {
			return i
		}
	}
	return None
}

func (r *rule) matches(cells []string) bool {
	for cell, p := range r.patterns {
		if p != nil && !p().Matches(cells[cell]) {
			return false
		}
	}
	return true
}

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// FromWildcards returns the regular expression for a whole cell in which * is any text and ? any one character.
func FromWildcards(text string) string {
	inner := strings.Trim(text, "*")
	if inner == "" && text != "" {
		return ""
	}
	start, end := "^", "$"
	if strings.HasPrefix(text, "*") {
		start = ""
	}
	if strings.HasSuffix(text, "*") {
		end = ""
	}
	return "(?s)" + start + wildcards.Replace(regexp.QuoteMeta(inner)) + end
}
